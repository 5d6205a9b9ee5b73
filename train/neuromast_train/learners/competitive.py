"""The self-organising competitive network."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.cluster import kmeans_plusplus
from sklearn.metrics import pairwise_distances_argmin_min
from sklearn.utils import check_random_state
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from neuromast_train.learners.backprop import Array


def self_organise(
    X: Array, neurons: int, rate: float, epochs: int, batch_size: int, rng: np.random.RandomState
) -> Array:
    """Return prototypes, a row a neuron, each of which wins some of `X`. No labels are used.

    The winner of each example moves towards it. There are fewer prototypes than `neurons` only
    if there are fewer distinct examples.
    """
    neurons = min(neurons, len(np.unique(X, axis=0)))
    prototypes: Array = kmeans_plusplus(X, neurons, random_state=rng)[0]
    for epoch in range(epochs):
        step = rate * (1 - epoch / epochs)  # fades, or the last examples would decide
        shuffled, wins = X[rng.permutation(len(X))], np.zeros(neurons)
        for start in range(0, len(X), batch_size):
            wins += _compete(prototypes, shuffled[start : start + batch_size], step)
        if not wins.all():
            _revive(prototypes, X)
    _revive(prototypes, X)
    return prototypes


def _compete(prototypes: Array, batch: Array, rate: float) -> Array:
    """Move each neuron as far as its wins would one by one, and return how many it had."""
    winners = (batch @ prototypes.T - (prototypes**2).sum(1) / 2).argmax(1)
    won = (np.arange(len(prototypes))[:, None] == winners).astype(batch.dtype)
    wins: Array = won.sum(1)
    means = won @ batch / np.maximum(wins, 1)[:, None]
    prototypes += (1 - (1 - rate) ** wins)[:, None] * (means - prototypes)
    return wins


def _revive(prototypes: Array, X: Array) -> None:
    """Put each neuron that wins nothing on the example that is worst served."""
    for _ in prototypes:
        winners, distances = pairwise_distances_argmin_min(X, prototypes)
        dead = np.setdiff1d(np.arange(len(prototypes)), winners)
        if not len(dead):
            return
        prototypes[dead[0]] = X[distances.argmax()]


@dataclass(eq=False, repr=False, kw_only=True)
class CompetitiveClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Neurons cluster the examples without labels; each then takes its commonest class."""

    neurons_per_class: int = 4
    rate: float = 0.1
    max_epochs: int = 50
    batch_size: int = 128  # 1 is the textbook rule
    class_weight: Any = None
    random_state: Any = None

    def fit(self, X: Any, y: Any) -> Self:
        """Set `prototypes_`, and in `owners_` the index of each one's class."""
        X, y = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        neurons = self.neurons_per_class * len(self.classes_)
        rng = check_random_state(self.random_state)
        self.prototypes_ = self_organise(
            X, neurons, self.rate, self.max_epochs, self.batch_size, rng
        )
        winners, distances = pairwise_distances_argmin_min(X, self.prototypes_)
        weights = compute_sample_weight(self.class_weight, y)
        # Each neuron starts with a tenth of a vote, shared out as all the examples would.
        votes = np.tile(np.bincount(labels, weights) / (10 * len(X)), (len(self.prototypes_), 1))
        np.add.at(votes, (winners, labels), weights)
        self.owners_ = votes.argmax(1)
        self.variance_ = float(np.mean(distances**2)) / X.shape[1]  # about a prototype
        return self

    def predict(self, X: Any) -> Array:
        """Return the class of the nearest prototype."""
        check_is_fitted(self)
        X = validate_data(self, X, reset=False, dtype=np.float64)
        classes: Array = self.classes_[
            self.owners_[pairwise_distances_argmin_min(X, self.prototypes_)[0]]
        ]
        return classes
