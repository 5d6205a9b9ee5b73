"""The kernels as a compiled library. Calls release the GIL."""

import ctypes
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from neuromast_edge.engines.base import Engine
from neuromast_edge.errors import NeuromastError
from neuromast_edge.model import Model


class NativeEngine(Engine):
    """Runs the library that was built for `model`."""

    def __init__(self, model: Model, library: Path) -> None:
        try:
            loaded = ctypes.CDLL(str(library))
        except OSError as error:
            raise NeuromastError(f"{error}.\nDelete that file, and it is built again.") from error
        # One input is mostly call overhead, and declaring its argument types would double that.
        self._step, self._steps = loaded.neuromast_step, loaded.neuromast_steps
        self._step.restype = self._steps.restype = None
        self._steps.argtypes = (ctypes.c_void_p, ctypes.c_void_p, ctypes.c_int64)
        self._row: Any = ctypes.c_int32 * model.columns
        self._input_bytes = 2 * model.sizes.inputs
        super().__init__(model)

    def run_one(self, counts: bytes) -> Sequence[int]:
        if len(counts) != self._input_bytes:
            raise TypeError(f"an input takes {self._input_bytes} bytes")
        row: Sequence[int] = self._row()
        self._step(counts, row)
        return row

    def _fill(self, inputs: NDArray[np.int16], results: NDArray[np.int32]) -> None:
        self._steps(inputs.ctypes.data, results.ctypes.data, len(inputs))
