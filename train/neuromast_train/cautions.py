"""Say in plain words when a cross-validated score cannot be trusted."""

import math
from collections.abc import Iterator, Sequence
from hashlib import blake2b

import numpy as np

from neuromast_train.folds import Folds
from neuromast_train.samples import Samples

_FEW = 100


def cautions(samples: Samples, folds: Folds, classes: Sequence[str], item: str) -> Iterator[str]:
    """Yield a sentence or two for each doubt about scoring these samples on these folds."""
    if folds.cut:
        yield (
            f"There is only one recording or group of {', '.join(classes[c] for c in folds.cut)}, "
            "so each was tested on other stretches of itself. New recordings may score much lower. "
            "Record each class several times."
        )
    sizes = np.bincount(samples.labels, minlength=len(classes))
    if sizes.min() < _FEW:
        few = ", ".join(f"{name} ({n})" for name, n in zip(classes, sizes, strict=True) if n < _FEW)
        yield (
            f"There are few {item}s of {few}, so a class's score may be off by as much as "
            f"{100 / math.sqrt(max(sizes.min(), 1)):.0f} points. Record {_FEW} or more of each."
        )
    if repeated := _repeated_across_folds(samples, folds):
        yield (
            f"{repeated} {item}s have an exact duplicate on the other side of a split, which "
            "flatters the score. Remove the copies, or put their files in one group in groups.csv."
        )


def _repeated_across_folds(samples: Samples, folds: Folds) -> int:
    digests = np.array([blake2b(row, digest_size=16).digest() for row in samples.counts])
    _, first, kinds = np.unique(digests, return_index=True, return_inverse=True)
    return int(np.isin(kinds, kinds[folds.of != folds.of[first[kinds]]]).sum())
