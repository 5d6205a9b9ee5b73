"""Resilient propagation."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from neuromast_train.learners.backprop import Array, Examples, Net
from neuromast_train.learners.layered import LayeredClassifier


@dataclass(eq=False, repr=False, kw_only=True)
class RpropClassifier(LayeredClassifier):
    """Each weight has its own step, which grows while its gradient keeps its sign."""

    first_step: float = 0.05
    grow: float = 1.15
    shrink: float = 0.55
    max_step: float = 1.0

    def _epochs(
        self, net: Net, vector: Array, examples: Examples, rng: np.random.RandomState
    ) -> Iterator[float]:
        steps = np.full_like(vector, self.first_step)
        factors = np.array([1, self.grow, self.shrink], np.float32)  # at agreement 0, 1 and -1
        before = np.zeros(len(vector), np.int8)
        while True:
            error, gradient = net.error_and_gradient(vector, examples)
            yield error
            signs = np.sign(gradient).astype(np.int8)
            steps *= factors[signs * before]
            steps.clip(1e-7, self.max_step, out=steps)
            self._move(vector, -signs * steps)
            before = signs
