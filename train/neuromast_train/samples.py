"""A data set as the arrays that training works on."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from neuromast_edge.errors import about
from neuromast_edge.scaling import Scaling, refuse_gaps
from neuromast_train.dataset import Dataset

Indices = NDArray[np.intp]

_FLOAT_SCALE = 8192  # the most counts that training values get: room for echoes 4 times stronger


@dataclass(frozen=True)
class Samples:
    """Inputs in counts, in recorded order, with the index of each one's class and group."""

    counts: NDArray[np.int16]
    labels: Indices
    groups: Indices

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, rows: NDArray[Any]) -> "Samples":
        return Samples(self.counts[rows], self.labels[rows], self.groups[rows])

    def thinned(self, limit: int) -> Indices:
        """Return at most about `limit` evenly spaced rows, sparing the rarer classes."""
        sizes = np.bincount(self.labels)
        quota = limit
        if len(self) > limit:
            quota = next(q for q in range(limit, 0, -1) if np.minimum(sizes, q).sum() <= limit)
        kept = [
            np.flatnonzero(self.labels == label)[
                np.arange(min(size, quota)) * size // min(size, quota)
            ]
            for label, size in enumerate(sizes)
            if size
        ]
        return np.sort(np.concatenate(kept))


def fit_scaling(dataset: Dataset) -> Scaling:
    """Return the scaling that keeps every value, and leaves ADC counts alone where it can."""
    arrays = [entry.recording.values for entry in dataset.entries]
    for entry in dataset.entries:
        with about(entry.recording.name):
            refuse_gaps(entry.recording.values)
    low, high = min(float(a.min()) for a in arrays), max(float(a.max()) for a in arrays)
    magnitude = max(high, -low)
    whole = all(a.dtype.kind != "f" or (a == np.rint(a)).all() for a in arrays)
    signed = low < 0 or all(a.dtype == np.int16 for a in arrays)
    if whole and low >= -32768 and high <= (32767 if signed else 16383):
        return Scaling(0.0, 1.0, whole, magnitude)
    if whole and low >= 0 and high <= 65535:
        return Scaling(32768.0, 1.0, whole, magnitude)
    offset = (low + high) / 2 if magnitude > 4 * (high - low) else 0.0
    reach = max(high - offset, offset - low) or 1.0
    exponent = min(max(math.floor(math.log2(_FLOAT_SCALE / reach)), -100), 100)
    return Scaling(offset, 2.0**exponent, whole, magnitude)


def samples_of(dataset: Dataset, scaling: Scaling) -> Samples:
    """Return every input of a data set."""
    entries, classes = dataset.entries, dataset.classes
    lengths = [len(entry.recording.values) for entry in entries]
    groups = np.unique([entry.group for entry in entries], return_inverse=True)[1]
    return Samples(
        np.concatenate([scaling.counts(entry.recording.values) for entry in entries]),
        np.repeat([classes.index(entry.label) for entry in entries], lengths),
        np.repeat(groups, lengths),
    )
