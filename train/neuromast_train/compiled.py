"""Run the parts of a model that is still being chosen, on the compiled kernels."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from neuromast_edge.kernels.classifier import Classifier
from neuromast_edge.kernels.decision import INVALID, LABEL, MEASURES, decide
from neuromast_edge.tasks.contract import FrontEnd
from neuromast_export.generic import run_rows
from neuromast_export.quantiser import Counts, run_layer
from neuromast_train.samples import Indices

Rows = NDArray[np.int32]


def describe(front_end: FrontEnd, front: Any, counts: Counts) -> tuple[Counts, Rows]:
    """Return the features of each input, and its result as the front end leaves it."""
    front_end.validate(front)
    sizes = front_end.sizes(front)
    features = np.empty((len(counts), sizes.features), np.int16)
    results = np.zeros((len(counts), MEASURES + len(front_end.measures)), np.int32)
    run_rows(front_end.describe, front, counts, np.empty(sizes.work, np.int16), features, results)
    return features, results


def classify(classifier: Classifier, features: Counts, results: Rows) -> None:
    """Complete the results that `describe` began."""
    first, *rest = classifier.network.layers
    scores = components = run_layer(first, features)
    for layer in rest:
        scores = run_layer(layer, scores)
    run_rows(decide, classifier.decision, components, scores, results)


def teachable(results: Rows, labels: Indices) -> NDArray[np.bool_]:
    """Return which inputs have signal, or belong to a class that would be lost without them."""
    valid: NDArray[np.bool_] = results[:, LABEL] != INVALID
    return valid | (np.bincount(labels, valid) < np.bincount(labels) / 10)[labels]
