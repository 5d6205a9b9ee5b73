"""Teach a decision how far in K-L space each class reaches, and when a call is too close."""

import math
from dataclasses import replace

import numpy as np

from neuromast_edge.kernels.buffers import table
from neuromast_edge.kernels.classifier import Classifier
from neuromast_edge.kernels.decision import BEST, CONFIDENCE, MEASURES, squared_distance
from neuromast_edge.validation import MAX_COMPONENTS, MAX_FACTOR_Q12
from neuromast_export.generic import run_rows
from neuromast_export.quantiser import Counts, run_layer
from neuromast_train.compiled import classify
from neuromast_train.samples import Indices

_CLOSE_SHARE = 0.004  # of familiar inputs may be too close to call
_CLOSE_CONFIDENCE = 600  # and none that is more confident than this
_FAR_SHARE = 0.003  # of a class lie beyond the distance that the margin is added to
_MARGIN = 1.5  # on the squared distance
_LEAST_SPREAD = 0.25  # of a class along a component, as a share of that of all classes
_FEW = 10


def with_reach(classifier: Classifier, features: Counts, labels: Indices) -> Classifier:
    """Return the classifier, set to accept inputs like these and few others."""
    results = np.zeros((len(features), MEASURES), np.int32)
    classify(classifier, features, results)
    components = run_layer(classifier.network.layers[0], features)
    used = components[:, :MAX_COMPONENTS]
    # Going by `best` keeps shots that missed their target out of that target's class.
    members = [
        chosen
        if (chosen := results[:, BEST] == label).sum() >= _FEW
        else chosen | (labels == label)
        for label in range(classifier.decision.classes)
    ]
    least = _LEAST_SPREAD * used.std(0) + 1
    spreads = np.array([np.hypot(used[rows].std(0), least) for rows in members])
    centres = np.array([used[rows].mean(0) for rows in members])
    sharpness = np.rint(16 * 4096 / spreads).clip(1, MAX_FACTOR_Q12)
    decision = replace(
        classifier.decision,
        min_confidence=min(
            int(np.quantile(results[:, CONFIDENCE], _CLOSE_SHARE)), _CLOSE_CONFIDENCE
        ),
        components=used.shape[1],
        centres=table("h", np.rint(centres).astype(int).ravel().tolist()),
        sharpness_q12=table("h", sharpness.astype(int).ravel().tolist()),
    )
    reach = []
    for label, rows in enumerate(members):
        distances = run_rows(squared_distance, decision, components[rows], label)
        margin = _MARGIN + 10 / math.sqrt(len(distances))  # a few inputs show less of the spread
        reach.append(min(round(np.quantile(distances, 1 - _FAR_SHARE) * margin) + 256, 2**30 - 1))
    return replace(classifier, decision=replace(decision, reach=table("i", reach)))
