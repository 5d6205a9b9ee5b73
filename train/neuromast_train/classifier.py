"""From integer features to an integer classifier: K-L, a learner, the quantiser, the decision."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.decomposition import PCA

from neuromast_edge.kernels import activations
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
from neuromast_train.learners import BPClassifier, CompetitiveClassifier, RpropClassifier
from neuromast_train.samples import Indices

LEARNERS = {"rprop": RpropClassifier, "bp": BPClassifier, "competitive": CompetitiveClassifier}
_ACTIVATIONS = {"relu": activations.RELU, "sigmoid": activations.SIGMOID, "tanh": activations.TANH}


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

    def __str__(self) -> str:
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
    projection, scales = _karhunen_loeve(features, design)
    (first,) = quantise([projection], features, input_bits=0)
    components = run_layer(first, features)
    # The learner sees the kernel's own components, so it learns round their rounding.
    inputs = components * (scales * 2.0**-first.fraction_bits)
    learner = _learner(design, int(labels.max()) + 1, seed).fit(inputs, labels)
    head, *rest = _float_layers(learner)
    layers = [replace(head, weights=head.weights * scales), *rest]
    network = join([first, *quantise(layers, components, first.fraction_bits)])
    decision = _decision(learner, network.layers[-1])
    return Fitted(Classifier(network, decision), [projection, *layers])


def _karhunen_loeve(features: Counts, design: Design) -> tuple[Affine, Floats]:
    """Return the transform, and the factors that bring its outputs to the learner's scale."""
    units = np.ones(features.shape[1])
    if design.standardise:
        units = np.maximum(features.std(0), features.std(0).max() / 32 + 1e-6)
    with np.errstate(invalid="ignore", divide="ignore"):  # features that never vary
        pca = PCA(min(design.components, *features.shape), svd_solver="covariance_eigh")
        pca.fit(features / units)
    axes = pca.components_ / units
    # Any scale of a row will do, so each is stretched to use the whole grid of weights.
    stretch = MAX_WEIGHT / 128 / np.abs(axes).max(1)
    spread = np.sqrt(np.maximum(pca.explained_variance_, 1e-4 * pca.explained_variance_[0]) + 1e-6)
    stretch *= 2.0 ** -np.ceil(np.log2(spread * stretch))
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


def _float_layers(learner: Any) -> list[Affine]:
    if isinstance(learner, CompetitiveClassifier):
        # The nearest prototype has the highest w.x - |w|^2 / 2.
        return [Affine(learner.prototypes_, -(learner.prototypes_**2).sum(1) / 2)]
    layers = [
        Affine(weights.T, biases, _ACTIVATIONS[learner.activation])
        for weights, biases in zip(learner.coefs_, learner.intercepts_, strict=True)
    ]
    return [*layers[:-1], replace(layers[-1], activation=activations.LINEAR)]


def _decision(learner: Any, last: Layer) -> Decision:
    classes, unit = len(learner.classes_), 2.0**last.fraction_bits
    owners: NDArray[Any] = np.arange(classes)
    targets: NDArray[Any] = np.empty(0)
    rule, slope = HIGHEST_SCORE, 256 / math.log(2) / unit
    if isinstance(learner, CompetitiveClassifier):
        # Scores over the variance are the log-likelihoods of round Gaussians.
        owners, slope = learner.owners_, slope / max(learner.variance_, 1e-9)
    elif learner.loss == "squared":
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
