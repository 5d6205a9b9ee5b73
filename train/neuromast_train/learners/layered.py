"""What BP and Rprop share as scikit-learn estimators."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, Self

import numpy as np
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from neuromast_train.learners.backprop import Array, Examples, Net


@dataclass(eq=False, repr=False, kw_only=True)
class LayeredClassifier(ClassifierMixin, BaseEstimator, ABC):  # type: ignore[misc]
    """A network with linear outputs. After `fit`, `coefs_` and `intercepts_` are as in sklearn."""

    hidden: Sequence[int] = (16,)
    activation: str = "tanh"  # or "sigmoid" or "relu"
    loss: str = "cross_entropy"  # or "squared"
    targets: Any = None  # for the squared loss: a row of ideal outputs a class; default one-hot
    decay: float = 1e-4
    max_weight: float = 16.0  # larger weights and biases would quantise badly
    max_epochs: int = 200
    goal: float = 0.0  # stop at this error
    class_weight: Any = None
    random_state: Any = None

    @abstractmethod
    def _epochs(
        self, net: Net, vector: Array, examples: Examples, rng: np.random.RandomState
    ) -> Iterator[float]:
        """Yield the error of `vector`, then move it in place by an epoch, for ever."""

    def fit(self, X: Any, y: Any) -> Self:
        """Train from a fresh random start."""
        X, y = validate_data(self, X, y, dtype=np.float32)
        check_classification_targets(y)
        if self.activation not in ("sigmoid", "tanh", "relu"):
            raise ValueError(f"activation must be sigmoid, tanh or relu, not {self.activation!r}")
        if self.loss not in ("cross_entropy", "squared"):
            raise ValueError(f"loss must be cross_entropy or squared, not {self.loss!r}")
        self.classes_, rows = np.unique(y, return_inverse=True)
        one_hot = self.targets is None or self.loss != "squared"
        self.targets_ = np.eye(len(self.classes_)) if one_hot else np.array(self.targets, float)
        shares = compute_sample_weight(self.class_weight, y)
        columns = (X.T, self.targets_[rows].T, shares / shares.sum())
        examples = Examples(*(np.ascontiguousarray(part, np.float32) for part in columns))

        net, rng = self._net(), check_random_state(self.random_state)
        vector = net.start(rng)
        self.loss_curve_ = []
        for error in islice(self._epochs(net, vector, examples, rng), self.max_epochs + 1):
            self.loss_curve_.append(error)
            if error <= self.goal:
                break
        self.n_epochs_ = len(self.loss_curve_) - 1
        layers = net.layers(vector.astype(np.float64))
        self.coefs_ = [weights.T for weights, _ in layers]
        self.intercepts_ = [biases[:, 0] for _, biases in layers]
        return self

    def outputs(self, X: Any) -> Array:
        """Return the last layer's outputs, a row an example."""
        check_is_fitted(self)
        X = validate_data(self, X, reset=False, dtype=np.float64)
        layers = [(w.T, b[:, None]) for w, b in zip(self.coefs_, self.intercepts_, strict=True)]
        return self._net().signals(layers, X.T)[-1].T

    def predict(self, X: Any) -> Array:
        """Return the class with the highest output or, under the squared loss, nearest targets."""
        outputs = self.outputs(X)
        if self.loss == "squared":
            outputs = -np.abs(outputs[:, None] - self.targets_).max(2)
        classes: Array = self.classes_[outputs.argmax(1)]
        return classes

    @available_if(lambda self: self.loss == "cross_entropy")  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Array:
        """Return the softmax of the outputs."""
        chances: Array = softmax(self.outputs(X), axis=1)
        return chances

    def _net(self) -> Net:
        widths = [self.n_features_in_, *self.hidden, self.targets_.shape[1]]
        return Net(widths, self.activation, self.loss, self.decay)

    def _move(self, vector: Array, change: Array) -> None:
        vector += change
        vector.clip(-self.max_weight, self.max_weight, out=vector)
