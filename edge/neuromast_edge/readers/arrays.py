"""NumPy's `.npy` and `.npz`. Nothing is ever unpickled."""

import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.typing import NDArray

from neuromast_edge.errors import NeuromastError, require
from neuromast_edge.recording import Recording, as_rows

MAX_UNPACKED_BYTES = 4 << 30
_DAMAGE = (
    ValueError,
    EOFError,
    MemoryError,
    RuntimeError,
    TokenError,
    zipfile.BadZipFile,
    zlib.error,
)


@contextmanager
def _numpy_errors() -> Iterator[None]:
    try:
        yield
    except NeuromastError:
        raise
    except _DAMAGE as error:
        raise NeuromastError(
            "it is cut short, damaged, or not a NumPy file of plain numbers.\n"
            "Copy it again, or save the shots as one numeric array."
        ) from error


def read_npy(path: Path) -> Recording:
    """Map the array into memory, so that its size does not matter."""
    with _numpy_errors():
        return Recording(str(path), as_rows(np.lib.format.open_memmap(path, mode="r"))[0])


def read_npz(path: Path) -> Recording:
    """Read the array named `shots`, or else the only one that could hold them."""
    with _numpy_errors(), path.open("rb") as file, np.lib.npyio.NpzFile(file) as archive:
        require(
            archive.zip and sum(i.file_size for i in archive.zip.infolist()) <= MAX_UNPACKED_BYTES,
            f"it unpacks to more than {MAX_UNPACKED_BYTES >> 30} GB.\nSplit it, or use .npy.",
        )
        arrays = {name.lower(): np.asarray(archive[name]) for name in archive.files}
    values = as_rows(_shots(arrays))[0]
    on_target = arrays.get("on_target")
    require(
        on_target is None or (on_target.shape == (len(values),) and on_target.dtype == bool),
        "`on_target` must hold one true or false a shot.\nCorrect it, or leave it out.",
    )
    interval_s, zero = _number(arrays, "sample_interval_s"), _number(arrays, "range_zero_sample")
    return Recording(str(path), values, interval_s, zero, on_target)


def _shots(arrays: Mapping[str, NDArray[Any]]) -> NDArray[Any]:
    if "shots" in arrays:
        return arrays["shots"]
    deepest = max((array.ndim for array in arrays.values()), default=0)
    candidates = [name for name, array in arrays.items() if array.ndim == deepest]
    require(
        len(candidates) == 1,
        f"it is not clear which array holds the shots ({', '.join(candidates) or 'it has none'}).\n"
        "Name that array `shots`.",
    )
    return arrays[candidates[0]]


def _number(arrays: Mapping[str, NDArray[Any]], name: str) -> float | None:
    if name not in arrays:
        return None
    array = arrays[name]
    require(
        array.size == 1 and array.dtype.kind in "iuf" and np.isfinite(array).all(),
        f"`{name}` must be one number.\nCorrect it, or leave it out.",
    )
    return float(array.item())
