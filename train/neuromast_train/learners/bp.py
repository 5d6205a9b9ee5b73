"""Back-propagation with gradient descent."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from neuromast_train.learners.backprop import Array, Examples, Net
from neuromast_train.learners.layered import LayeredClassifier

# The customary constants of the adaptive rate.
_SPEED_UP = 1.05
_SLOW_DOWN = 0.7
_TOLERATED_RISE = 1.04


@dataclass(eq=False, repr=False, kw_only=True)
class BPClassifier(LayeredClassifier):
    """`plain` steps through the examples in order, and `shuffled` in a new order each epoch.

    `adaptive` takes one step an epoch with momentum, speeds up while the error falls, and takes
    back a step that raises it.
    """

    mode: str = "adaptive"
    rate: float = 0.05
    momentum: float = 0.9  # adaptive only
    batch_size: int = 1  # plain and shuffled only

    def _epochs(
        self, net: Net, vector: Array, examples: Examples, rng: np.random.RandomState
    ) -> Iterator[float]:
        if self.mode == "adaptive":
            return self._adaptive(net, vector, examples)
        if self.mode in ("plain", "shuffled"):
            return self._stepwise(net, vector, examples, rng)
        raise ValueError(f"mode must be plain, shuffled or adaptive, not {self.mode!r}")

    def _stepwise(
        self, net: Net, vector: Array, examples: Examples, rng: np.random.RandomState
    ) -> Iterator[float]:
        order = np.arange(len(examples.shares))
        while True:
            yield net.error_and_gradient(vector, examples)[0]
            if self.mode == "shuffled":
                rng.shuffle(order)
            for start in range(0, len(order), self.batch_size):
                batch = examples.take(order[start : start + self.batch_size])
                self._move(vector, -self.rate * net.error_and_gradient(vector, batch)[1])

    def _adaptive(self, net: Net, vector: Array, examples: Examples) -> Iterator[float]:
        rate, velocity = self.rate, np.zeros_like(vector)
        error, gradient = net.error_and_gradient(vector, examples)
        while True:
            yield error
            velocity = self.momentum * velocity - (1 - self.momentum) * rate * gradient
            trial = vector.copy()
            self._move(trial, velocity)
            new_error, new_gradient = net.error_and_gradient(trial, examples)
            if new_error > _TOLERATED_RISE * error:
                rate, velocity = rate * _SLOW_DOWN, np.zeros_like(vector)
            else:
                rate = min(rate * _SPEED_UP, 1e4) if new_error < error else rate
                vector[:], error, gradient = trial, new_error, new_gradient
