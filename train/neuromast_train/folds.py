"""Split by whole recordings, or by blocks of time where a class has only one."""

from dataclasses import dataclass

import numpy as np
from sklearn.model_selection import StratifiedGroupKFold

from neuromast_train.samples import Indices, Samples

FOLDS = 5


@dataclass(frozen=True)
class Folds:
    """The fold of each input."""

    of: Indices
    cut: tuple[int, ...]  # the classes that had to be cut into blocks of time

    @property
    def count(self) -> int:
        return len(np.unique(self.of))


def make_folds(samples: Samples) -> Folds:
    """Return folds such that each class is still there when any one is held out."""
    labels = samples.labels
    classes = np.unique(labels)
    groups = np.array([len(np.unique(samples.groups[labels == label])) for label in classes])
    of = np.zeros(len(samples), np.intp)
    count = min(FOLDS, groups[groups > 1].min(initial=FOLDS))
    whole = np.isin(labels, classes[groups > 1])
    if whole.any():
        splits = StratifiedGroupKFold(count).split(of[whole], labels[whole], samples.groups[whole])
        for fold, (_, held_out) in enumerate(splits):
            of[np.flatnonzero(whole)[held_out]] = fold
    cut = tuple(int(label) for label in classes if len(np.unique(of[labels == label])) < 2)
    for label in cut:
        rows = np.flatnonzero(labels == label)
        of[rows] = np.arange(len(rows)) * count // len(rows)
    return Folds(of, cut)
