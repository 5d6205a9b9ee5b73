"""The kernels as CPython runs them. This defines the right answer."""

import numpy as np
from numpy.typing import NDArray

from neuromast_edge.engines.base import Engine


class ReferenceEngine(Engine):
    """Slow, and needs no compiler."""

    def _fill(self, inputs: NDArray[np.int16], results: NDArray[np.int32]) -> None:
        model, state = self.model, self.model.new_state()
        for counts, result in zip(inputs, results, strict=True):
            model.front_end.step(model.pipeline, state, counts.data, result.data)
