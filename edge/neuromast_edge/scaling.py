"""From recorded values, in counts or volts, to the int16 that kernels take."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from neuromast_edge.errors import NeuromastError

# Input whose values are this many times larger or smaller than in training is in another unit.
_OTHER_UNIT = 100
# Adding this to a float rounds it to a whole number, and leaves that in the float's lowest bits.
# It takes one pass over the values where multiplying, rounding and converting take three.
_ROUNDERS: dict[Any, tuple[float, type]] = {
    np.dtype(np.float32): (1.5 * 2**23, np.int32),
    np.dtype(np.float64): (1.5 * 2**52, np.int64),
}


@dataclass(frozen=True)
class Scaling:
    """count = (value - offset) * gain, rounded to the nearest and held within int16."""

    offset: float
    gain: float  # a power of two, so that the product is exact at any float width
    whole: bool  # whether the training values were whole numbers
    magnitude: float  # the largest of them, without its sign

    @property
    def is_identity(self) -> bool:
        return self.offset == 0 and self.gain == 1

    def admit(self, values: NDArray[Any]) -> None:
        """Raise if the values are counts and training had volts, or the other way round."""
        if not len(values) or (self.whole and values.itemsize <= 2):
            return
        # The first rows usually settle it. One empty trigger is too little to call small.
        for part in (values[:16], values):
            largest = max(float(part.max()), -float(part.min()))
            small = self.whole and len(values) > 1 and largest < self.magnitude / _OTHER_UNIT
            if not (
                _OTHER_UNIT * self.magnitude < largest < np.inf or (small and (part % 1).any())
            ):
                return
        raise NeuromastError(
            f"values reach {largest:.4g}, but the model was trained on "
            f"{'counts' if self.whole else 'values'} that reach {self.magnitude:.4g}.\n"
            "Convert them to the unit of the training recordings, or train again."
        )

    def counts(self, values: NDArray[Any], first_row: int = 0) -> NDArray[np.int16]:
        """Return rows of values as contiguous counts."""
        if self.is_identity and np.can_cast(values.dtype, np.int16):
            return np.ascontiguousarray(values, np.int16)
        if self.is_identity and values.dtype.kind in "iu":
            low = 0 if values.dtype.kind == "u" else -32768
            return np.ascontiguousarray(values.clip(low, 32767), np.int16)
        if self.offset or values.dtype not in _ROUNDERS:
            values = np.subtract(values, self.offset, dtype=np.float64)
        least, most = -32768 / self.gain, 32767 / self.gain
        if values.size and not least <= values.min() <= values.max() <= most:
            refuse_gaps(values, first_row)
            values = values.clip(least, most)
        rounder, word = _ROUNDERS[values.dtype]
        return np.ascontiguousarray((values + rounder / self.gain).view(word), np.int16)


def refuse_gaps(values: NDArray[Any], first_row: int = 0) -> None:
    """Raise if rows of values hold a NaN or an infinity."""
    if values.dtype.kind == "f" and not np.isfinite(values).all():
        row, column = divmod(int(np.isfinite(values).argmin()), values.shape[1])
        found = "NaN" if np.isnan(values[row, column]) else "infinite"
        raise NeuromastError(
            f"sample {column} of row {first_row + row} is {found} (counting from 0).\n"
            "Remove that row, or fill in the value."
        )
