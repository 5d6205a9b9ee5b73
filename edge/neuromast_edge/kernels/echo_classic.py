"""The published echo pipeline: gate on the peak, shift the peak, zero what is small."""

from dataclasses import dataclass

from neuromast_edge.kernels.arithmetic import clear, first_peak
from neuromast_edge.kernels.buffers import Int16s, Int32s
from neuromast_edge.kernels.classifier import Classifier, State, classify
from neuromast_edge.kernels.decision import ACCEPTED, INVALID, LABEL, MEASURES


@dataclass(frozen=True)
class Front:
    """Levels are in counts above `zero`."""

    samples: int
    length: int  # samples kept
    zero: int
    min_peak: int
    max_peak: int
    peak_at: int  # where every peak is moved to
    threshold: int


@dataclass(frozen=True)
class Pipeline:
    """All constants of a model."""

    front: Front
    classifier: Classifier


def describe(front: Front, shot: Int16s, work: Int16s, features: Int16s, result: Int32s) -> None:
    """Write `front.length` features. `work` holds twice as many values."""
    at = first_peak(shot, front.length)
    peak = shot[at] - front.zero
    result[LABEL] = ACCEPTED if front.min_peak <= peak and peak <= front.max_peak else INVALID
    # With zeros on both sides, any shift is one copy of a fixed length.
    clear(work, front.peak_at)
    clear(work[front.peak_at + front.length :], front.length - front.peak_at)
    for i in range(front.length):
        level = min(shot[i] - front.zero, 32767)
        work[front.peak_at + i] = level if level >= front.threshold else 0
    for i in range(front.length):
        features[i] = work[at + i]


def step(model: Pipeline, state: State, shot: Int16s, results: Int32s) -> int:
    """Classify one shot, and return the number of results: one."""
    describe(model.front, shot, state.work, state.signals, results)
    classify(model.classifier, state, results, MEASURES)
    return 1
