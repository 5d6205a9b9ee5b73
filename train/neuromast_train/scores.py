"""Score results against the truth."""

from dataclasses import dataclass

import numpy as np
from sklearn.metrics import accuracy_score, confusion_matrix, recall_score

from neuromast_edge.kernels.decision import BEST, INVALID, LABEL, UNKNOWN
from neuromast_train.compiled import Rows
from neuromast_train.samples import Indices


@dataclass(frozen=True)
class Scores:
    """The accuracies and the confusion are those of `best`; the shares are those of `label`."""

    inputs: int
    accuracy: float
    balanced_accuracy: float
    unknown: float
    invalid: float
    confusion: tuple[tuple[int, ...], ...]  # a row a true class, a column a best class


def balanced_accuracy(truth: Indices, best: Indices) -> float:
    """Return the mean recall of the classes that occur in `truth`."""
    return float(recall_score(truth, best, labels=np.unique(truth), average="macro"))


def score(truth: Indices, results: Rows, classes: int) -> Scores:
    """Return the scores of rows of results."""
    best = results[:, BEST].astype(np.intp)
    confusion = confusion_matrix(truth, best, labels=np.arange(classes))
    return Scores(
        inputs=len(truth),
        accuracy=float(accuracy_score(truth, best)),
        balanced_accuracy=balanced_accuracy(truth, best),
        unknown=float(np.mean(results[:, LABEL] == UNKNOWN)),
        invalid=float(np.mean(results[:, LABEL] == INVALID)),
        confusion=tuple(map(tuple, confusion.tolist())),
    )
