"""Inputs at the edges of int16, where targets are likeliest to part ways."""

import numpy as np
from numpy.typing import NDArray

_LOW, _HIGH = -32768, 32767


def extreme_inputs(length: int, count: int, rng: np.random.Generator) -> NDArray[np.int16]:
    """Return rails, spikes, steps, combs and noise, then random mixtures of those."""
    at = np.arange(length)
    patterns = [at < 0, at % 2 == 0, at == 0, at == length - 1, at == length // 2, at > length // 8]
    rows = [
        np.where(pattern, a, b) for pattern in patterns for a, b in ((_HIGH, _LOW), (_LOW, _HIGH))
    ]
    rows.append(np.zeros(length, int))
    while len(rows) < count:
        size = 1 << int(rng.integers(1, 17))
        row = rng.integers(-size, size + 1, length) + rng.choice([0, 0, _LOW, _HIGH])
        for _ in range(rng.integers(4)):
            start = int(rng.integers(length) * rng.random())
            level = rng.choice([_LOW, _HIGH, int(rng.integers(-3000, 3000))])
            row[start : start + int(rng.choice([1, 3, 20, length]))] = level
        rows.append(row)
    return np.array(rows[:count]).clip(_LOW, _HIGH).astype(np.int16)
