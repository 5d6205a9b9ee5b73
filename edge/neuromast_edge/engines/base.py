"""What every engine offers."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from neuromast_edge.errors import NeuromastError
from neuromast_edge.model import Model


class Engine(ABC):
    """Runs one model, from any number of threads. It replays the self-test as it starts."""

    def __init__(self, model: Model) -> None:
        self.model = model
        inputs = np.asarray(model.self_test.inputs).reshape(-1, model.sizes.inputs)
        if self.run(inputs).ravel().tolist() != model.self_test.results.tolist():
            raise NeuromastError(
                f"the model failed its self-test on {type(self).__name__}: the results are not "
                "those it gave in training.\nTrain it again, and do not use it meanwhile."
            )

    def run(self, inputs: NDArray[np.int16]) -> NDArray[np.int32]:
        """Return a row of results for each row of counts."""
        if inputs.dtype != np.int16 or inputs.shape[1:] != (self.model.sizes.inputs,):
            raise TypeError(f"an engine takes rows of {self.model.sizes.inputs} int16")
        results = np.empty((len(inputs), self.model.columns), np.int32)
        self._fill(
            inputs if inputs.flags.aligned and inputs.flags.c_contiguous else inputs.copy(), results
        )
        return results

    def run_one(self, counts: bytes) -> Sequence[int]:
        """Return the result for one input, given as the bytes of its int16."""
        row: list[int] = self.run(np.frombuffer(counts, np.int16)[None])[0].tolist()
        return row

    @abstractmethod
    def _fill(self, inputs: NDArray[np.int16], results: NDArray[np.int32]) -> None: ...
