"""From integer features to an integer classifier: K-L, a learner, the quantiser, the decision."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.decomposition import PCA

from neuromast_edge.kernels.buffers import table
from neuromast_edge.kernels.classifier import Classifier
from neuromast_edge.kernels.decision import CERTAIN, HIGHEST_SCORE, NEAREST_TARGET, Decision
from neuromast_edge.kernels.dense import Layer
from neuromast_edge.validation import MAX_FACTOR_Q12, MAX_OUTPUTS
from neuromast_export.quantiser import (
    MAX_WEIGHT,
    Affine,
    Counts,
    Floats,
    join,
    quantise,
    run_layer,
)
from neuromast_train.learner_layers import last_step, learner_layers, pipeline_layers, seeded_copy
from neuromast_train.learners import BPClassifier, CompetitiveClassifier, RpropClassifier
from neuromast_train.learners.layered import LayeredClassifier
from neuromast_train.samples import Indices

LEARNERS = {"rprop": RpropClassifier, "bp": BPClassifier, "competitive": CompetitiveClassifier}


@dataclass(frozen=True)
class Design:
    """The size of a classifier, and how it is trained."""

    learner: str
    components: int
    hidden: int  # for the competitive learner, neurons a class
    epochs: int
    activation: str = "relu"
    decay: float = 0.0
    standardise: bool = False  # whether weak features count as much as strong ones in K-L
    goal: float = 0.0
    # With targets, a row a class, the loss is squared and classes count by their size.
    targets: tuple[tuple[float, ...], ...] | None = None
    estimator: Any = None  # a user's own, which then replaces all of the above

    def __str__(self) -> str:
        if self.estimator is not None:
            return " ".join(repr(self.estimator).split())
        components = f"{self.components} {'standardised ' * self.standardise}components"
        if self.learner == "competitive":
            return f"{components}, {self.hidden} neurons a class"
        decay = f", decay {self.decay:g}" if self.decay else ""
        return f"{components}, {self.hidden} {self.activation} units{decay}"


@dataclass(frozen=True)
class Fitted:
    """An integer classifier, and the float layers that it came from."""

    classifier: Classifier
    layers: list[Affine]

    def float_best(self, features: Counts) -> Indices:
        """Return the classes that the float network prefers."""
        signals = features.astype(np.float64)
        for layer in self.layers:
            signals = layer(signals)
        decision = self.classifier.decision
        if decision.rule == HIGHEST_SCORE:
            return np.asarray(np.take(decision.owners, signals.argmax(1)), np.intp)
        scores = signals * 2.0 ** self.classifier.network.layers[-1].fraction_bits
        targets = np.reshape(decision.targets, (decision.classes, -1))
        nearest: Indices = np.abs(scores[:, None] - targets).max(2).argmin(1)
        return nearest


def fit_classifier(features: Counts, labels: Indices, design: Design, seed: int) -> Fitted:
    """Return a classifier that finds nothing unknown. `labels` holds every class."""
    if design.estimator is not None:
        return _fit_estimator(features, labels, seeded_copy(design.estimator, seed))
    projection, scales = _karhunen_loeve(features, design)
    (first,) = quantise([projection], features, input_bits=0)
    # The learner sees the kernel's own components, so it learns round their rounding.
    inputs = run_layer(first, features) * (scales * 2.0**-first.fraction_bits)
    learner = _learner(design, int(labels.max()) + 1, seed).fit(inputs, labels)
    return _fitted(
        features, first, [projection, *_rescaled(learner_layers(learner), scales)], learner
    )


def _fit_estimator(features: Counts, labels: Indices, estimator: Any) -> Fitted:
    floats = features.astype(np.float64)
    front, *layers = pipeline_layers(estimator.fit(floats, labels), floats)
    stretch = _stretch(front.weights, front(floats).std(0))
    projection = Affine(front.weights * stretch[:, None], front.biases * stretch)
    (first,) = quantise([projection], features, input_bits=0)
    return _fitted(
        features, first, [projection, *_rescaled(layers, 1 / stretch)], last_step(estimator)
    )


def _fitted(features: Counts, first: Layer, layers: list[Affine], learner: Any) -> Fitted:
    network = join([first, *quantise(layers[1:], run_layer(first, features), first.fraction_bits)])
    return Fitted(Classifier(network, _decision(learner, network.layers[-1])), layers)


def _rescaled(layers: list[Affine], input_scales: Floats) -> list[Affine]:
    return [replace(layers[0], weights=layers[0].weights * input_scales), *layers[1:]]


def _stretch(axes: Floats, spreads: Floats) -> Floats:
    """Return factors by which each row uses the whole grid of weights, and its spread is near 1."""
    filling = MAX_WEIGHT / 128 / np.maximum(np.abs(axes).max(1), 1e-30)
    factors: Floats = filling * 2.0 ** -np.ceil(np.log2(np.maximum(spreads * filling, 1e-3)))
    return factors


def _karhunen_loeve(features: Counts, design: Design) -> tuple[Affine, Floats]:
    """Return the transform, and the factors that bring its outputs to the learner's scale."""
    units = np.ones(features.shape[1])
    if design.standardise:
        units = np.maximum(features.std(0), features.std(0).max() / 32 + 1e-6)
    with np.errstate(invalid="ignore", divide="ignore"):  # features that never vary
        pca = PCA(min(design.components, *features.shape), svd_solver="covariance_eigh")
        pca.fit(features / units)
    axes = pca.components_ / units
    spread = np.sqrt(np.maximum(pca.explained_variance_, 1e-4 * pca.explained_variance_[0]) + 1e-6)
    stretch = _stretch(axes, spread)
    weights = axes * stretch[:, None]
    # Standardised features spread their variance over many components, so they get more in all.
    scales = (7 if design.standardise else 2) / stretch / np.linalg.norm(spread)
    return Affine(weights, -weights @ (pca.mean_ * units)), scales


def _learner(design: Design, classes: int, seed: int) -> Any:
    class_weight = "balanced" if design.targets is None else None
    if design.learner == "competitive":
        return CompetitiveClassifier(
            neurons_per_class=min(design.hidden, MAX_OUTPUTS // classes),
            class_weight=class_weight,
            random_state=seed,
        )
    return LEARNERS[design.learner](
        hidden=(design.hidden,),
        activation=design.activation,
        loss="cross_entropy" if design.targets is None else "squared",
        targets=design.targets,
        decay=design.decay,
        max_epochs=design.epochs,
        goal=design.goal,
        class_weight=class_weight,
        random_state=seed,
    )


def _decision(learner: Any, last: Layer) -> Decision:
    classes, unit = len(learner.classes_), 2.0**last.fraction_bits
    owners: NDArray[Any] = np.arange(classes)
    targets: NDArray[Any] = np.empty(0)
    rule, slope = HIGHEST_SCORE, 256 / math.log(2) / unit
    if isinstance(learner, CompetitiveClassifier):
        # Scores over the variance are the log-likelihoods of round Gaussians.
        owners, slope = learner.owners_, slope / max(learner.variance_, 1e-9)
    elif isinstance(learner, LayeredClassifier) and learner.loss == "squared":
        rule, slope, owners, targets = NEAREST_TARGET, CERTAIN / unit, owners[:0], learner.targets_
    return Decision(
        rule=rule,
        classes=classes,
        outputs=last.outputs,
        slope_q12=min(max(round(slope * 4096), 1), MAX_FACTOR_Q12),
        owners=table("h", owners.tolist()),
        targets=table("h", np.rint(targets * unit).astype(int).ravel().tolist()),
        min_confidence=0,
        components=0,
        centres=table("h", []),
        sharpness_q12=table("h", []),
        reach=table("i", [0] * classes),
    )
