"""The kernels as a compiled library. Calls release the GIL."""

import ctypes
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from neuromast_edge.engines.base import Engine
from neuromast_edge.errors import NeuromastError, require
from neuromast_edge.model import Model


def load_library(model: Model, path: Path) -> ctypes.CDLL:
    """Return the library, if it was built for `model`: another's would overrun our buffers."""
    remedy = "Export the model again for this board; in the cache, delete the file."
    try:
        library = ctypes.CDLL(str(path))
        digest = (ctypes.c_char * 64).in_dll(library, "neuromast_digest").value.decode()
    except (OSError, ValueError) as error:
        raise NeuromastError(f"{error}.\n{remedy}") from error
    require(digest == model.digest, f"{path} was built for another model.\n{remedy}")
    for name, buffers in ("steps", 2), ("describe", 3), ("decide", 3):
        entry = getattr(library, f"neuromast_{name}")
        entry.argtypes, entry.restype = (*[ctypes.c_void_p] * buffers, ctypes.c_int64), None
    return library


class NativeEngine(Engine):
    """Runs the library that was built for `model`."""

    def __init__(self, model: Model, library: Path) -> None:
        loaded = load_library(model, library)
        # One input is mostly call overhead, and declaring its argument types would double that.
        self._step, self._steps = loaded.neuromast_step, loaded.neuromast_steps
        self._step.restype = None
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
