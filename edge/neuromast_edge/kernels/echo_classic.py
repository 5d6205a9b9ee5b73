"""The published echo pipeline: gate on the peak, shift the peak, zero what is small."""

from dataclasses import dataclass

from neuromast_edge.kernels.arithmetic import clear, first_peak
from neuromast_edge.kernels.buffers import Int16s, Int32s
from neuromast_edge.kernels.classifier import Classifier, State, classify
from neuromast_edge.kernels.decision import ACCEPTED, INVALID, LABEL, MEASURES

BLOCK_SAMPLES = 16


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


def keep_large(front: Front, samples: Int16s, levels: Int16s, count: int) -> None:
    """Copy samples as levels, with 0 for those under the threshold."""
    for i in range(count):
        level = min(samples[i] - front.zero, 32767)
        levels[i] = level if level >= front.threshold else 0


def describe(front: Front, shot: Int16s, work: Int16s, features: Int16s, result: Int32s) -> None:
    """Write `front.length` features. This front end needs no `work`."""
    at = first_peak(shot, front.length)
    peak = shot[at] - front.zero
    result[LABEL] = ACCEPTED if front.min_peak <= peak and peak <= front.max_peak else INVALID
    clear(features, front.length)
    source = shot[max(at - front.peak_at, 0) :]
    moved = features[max(front.peak_at - at, 0) :]
    count = front.length - abs(at - front.peak_at)
    if count < BLOCK_SAMPLES:
        keep_large(front, source, moved, count)
        return
    # Blocks of one size vectorise whatever the shift. The last ones overlap, which does no harm.
    for block in range((front.length + BLOCK_SAMPLES - 1) // BLOCK_SAMPLES):
        start = min(block * BLOCK_SAMPLES, count - BLOCK_SAMPLES)
        keep_large(front, source[start:], moved[start:], BLOCK_SAMPLES)


def step(model: Pipeline, state: State, shot: Int16s, results: Int32s) -> int:
    """Classify one shot, and return the number of results: one."""
    describe(model.front, shot, state.work, state.signals, results)
    classify(model.classifier, state, results, MEASURES)
    return 1
