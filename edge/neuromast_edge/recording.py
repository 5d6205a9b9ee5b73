"""A recording, as every reader returns it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from neuromast_edge.errors import NeuromastError


@dataclass(frozen=True)
class Recording:
    """Values in the units of the file, with what the file says about them."""

    name: str
    values: NDArray[Any]  # a row an input
    sample_interval_s: float | None = None
    range_zero_sample: float | None = None
    on_target: NDArray[np.bool_] | None = None  # rows known to show what their label says


def as_rows(values: ArrayLike) -> tuple[NDArray[Any], bool]:
    """Return one input or rows of inputs as rows, and whether it was one."""
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise NeuromastError("the rows differ in length.\nMake them all one length.") from error
    if array.dtype.kind not in "iuf":
        raise NeuromastError(
            f"the values are of type {array.dtype}, not real numbers.\nGive integers or floats."
        )
    if array.ndim not in (1, 2):
        raise NeuromastError(
            f"the array has shape {array.shape}.\nGive one row of samples, or rows x samples."
        )
    return (array[None], True) if array.ndim == 1 else (array, False)
