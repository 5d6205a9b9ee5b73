"""Read a fitted estimator, ours or a user's scikit-learn pipeline, as float layers."""

from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import Pipeline

from neuromast_edge.errors import require
from neuromast_edge.kernels import activations
from neuromast_export.quantiser import Affine, Floats
from neuromast_train.learners import CompetitiveClassifier
from neuromast_train.learners.layered import LayeredClassifier

_ACTIVATIONS = {
    "identity": activations.LINEAR,
    "relu": activations.RELU,
    "sigmoid": activations.SIGMOID,
    "logistic": activations.SIGMOID,
    "tanh": activations.TANH,
}
_LEARNERS = (MLPClassifier, LogisticRegression, LayeredClassifier, CompetitiveClassifier)


def last_step(estimator: Any) -> Any:
    """Return the classifier that a pipeline ends with, or raise if it cannot be exported."""
    last = estimator.steps[-1][1] if isinstance(estimator, Pipeline) else estimator
    require(
        isinstance(last, _LEARNERS),
        f"a {type(last).__name__} cannot be exported.\n"
        "End the pipeline with an MLPClassifier or a LogisticRegression.",
    )
    return last


def seeded_copy(estimator: Any, seed: int) -> Any:
    """Return an unfitted copy, with `seed` wherever it has no random state of its own."""
    copy = clone(estimator)
    unseeded = [k for k, v in copy.get_params().items() if k.endswith("random_state") and v is None]
    return copy.set_params(**dict.fromkeys(unseeded, seed))


def learner_layers(learner: Any) -> list[Affine]:
    """Return a classifier's layers, ending with its scores."""
    if isinstance(learner, CompetitiveClassifier):
        # The nearest prototype has the highest w.x - |w|^2 / 2.
        return [Affine(learner.prototypes_, -(learner.prototypes_**2).sum(1) / 2)]
    if isinstance(learner, LogisticRegression):
        layers = [Affine(learner.coef_, np.zeros(len(learner.coef_)) + learner.intercept_)]
    else:
        layers = [
            Affine(weights.T, biases, _ACTIVATIONS[learner.activation])
            for weights, biases in zip(learner.coefs_, learner.intercepts_, strict=True)
        ]
    last = replace(layers[-1], activation=activations.LINEAR)
    if len(last.biases) == 1 and not isinstance(learner, LayeredClassifier):
        halves = np.array([-0.5, 0.5])  # one logit for two classes becomes a score for each
        last = Affine(halves[:, None] * last.weights, halves * last.biases)
    return [*layers[:-1], last]


def pipeline_layers(estimator: Any, features: Floats) -> list[Affine]:
    """Return a fitted pipeline's layers. The first is linear, and gives the components."""
    front = _transform(estimator, features)
    head, *rest = learner_layers(last_step(estimator))
    if len(front.biases) < features.shape[1]:
        return [front, head, *rest]
    # Nothing reduces the features, so the first layer's sums stand in for components.
    sums = Affine(head.weights @ front.weights, head.weights @ front.biases + head.biases)
    size = len(sums.biases)
    return [sums, Affine(np.eye(size), np.zeros(size), head.activation), *rest]


def _transform(estimator: Any, features: Floats) -> Affine:
    """Measure the steps before the classifier as one linear map, whatever their kinds."""
    mean, size = features.mean(0), features.shape[1]
    if not isinstance(estimator, Pipeline) or len(estimator) == 1:
        return Affine(np.eye(size), np.zeros(size))
    at_mean, *moved = np.asarray(estimator[:-1].transform(mean + np.eye(size + 1, size, -1)))
    weights = (moved - at_mean).T
    front, exact = (
        Affine(weights, at_mean - weights @ mean),
        np.asarray(estimator[:-1].transform(features)),
    )
    require(
        np.abs(front(features) - exact).max() <= 1e-4 * np.abs(exact).max(),
        "a step of the pipeline is not linear, so it cannot be exported.\n"
        "Use only scalers, PCA and feature selection before the classifier.",
    )
    return front
