"""The default echo pipeline: a conditioned window, and a patch centred on the target in it."""

from dataclasses import dataclass

from neuromast_edge.kernels.arithmetic import clamp, clear, first_peak
from neuromast_edge.kernels.buffers import Int16s, Int32s
from neuromast_edge.kernels.classifier import Classifier, State, classify
from neuromast_edge.kernels.decision import INVALID, LABEL, MEASURES, UNKNOWN
from neuromast_edge.kernels.echo_window import ABOVE, BELOW, NOTES, SLACK, Window, condition

POSITION = MEASURES  # the result's column for the target, in 1/16 samples
NO_TARGET = -1
FLANK = 2  # bins from a bump's top to where its height is measured from


@dataclass(frozen=True)
class Front:
    """The tables are on the scale of the bins, and have a value a bin."""

    window: Window
    backdrop: Int16s  # the return with no target
    low: Int16s  # the least that training saw; a last value stands for all outside the window
    high: Int16s  # the most
    tail: int  # the first bin behind the first return's top: FLANK or more
    ripple: int  # the highest bump that training saw from there on, apart from the target
    patch: int  # bins about the target that follow the window as features: 0, or even
    knee: int  # features are compressed above this
    steady: int  # 1 where the first return is a fixed mark, which takes jitter out of the range


@dataclass(frozen=True)
class Pipeline:
    """All constants of a model."""

    front: Front
    classifier: Classifier


def compress(value: int, knee: int) -> int:
    """Follow a square root in straight lines: the slope halves at 1, 4 and 16 times `knee`."""
    middle = min((value + knee) >> 1, (value + 6 * knee) >> 2)
    return min(min(value, middle), (value + 28 * knee) >> 3)


def overshoot(front: Front, bins: Int16s) -> int:
    """Return how far the worst bin lies beyond what training saw."""
    worst = 0
    for i in range(front.window.bins):
        worst = max(worst, max(bins[i] - front.high[i], front.low[i] - bins[i]))
    return worst


def ripple(front: Front, bins: Int16s, peak: int) -> int:
    """Return the most that a bin stands above both its flanks, away from the target at `peak`.

    Ringing and the surface can stay within what each bin has seen, but have more peaks than one.
    """
    highest = 0
    i = front.tail
    while i < front.window.bins - FLANK:  # a `for` is unrolled, at 25 bytes of flash a bin
        if abs(i - peak) <= FLANK:
            i = peak + FLANK
        else:
            highest = max(highest, bins[i] - max(bins[i - FLANK], bins[i + FLANK]))
        i += 1
    return highest


def target_q4(window: Window, around: Int16s, peak: int) -> int:
    """Return how far into the window the parabola through three bins about `peak` tops out."""
    bend = max(2 * around[1] - around[0] - around[2], 1)
    centre_q4 = peak * 16 + (around[2] - around[0] + bend) * 8 // bend
    return (centre_q4 << window.bin_shift) - 8


def stray_q4(window: Window, shot: Int16s, start: int) -> int:
    """Return the middle of the highest run of samples outside the window at `start`."""
    first = -1
    top = -32769
    for i in range(window.trace.samples):
        level = shot[i] * window.trace.polarity
        if level > top and (i < start or i >= start + (window.bins << window.bin_shift)):
            top = level
            first = i
    if first < 0:
        return NO_TARGET
    last = first
    stop = min(first + 8 * window.trace.flat, window.trace.samples - 1)  # four pulses or more
    while last < stop and shot[last + 1] == shot[first]:  # a clipped top
        last += 1
    return (first + last) * 8


def describe(front: Front, shot: Int16s, work: Int16s, features: Int16s, result: Int32s) -> None:
    """Write `bins + patch` features. `work` holds NOTES + 2 values more than that."""
    window = front.window
    start_q4 = condition(window, shot, work, features, result)

    # What rises above the backdrop, with zeros on both sides for the patch to overhang.
    margin = (front.patch >> 1) + 1
    excess = work[NOTES:]
    clear(excess, margin)
    clear(excess[margin + window.bins :], margin)
    for i in range(window.bins):
        excess[margin + i] = clamp(features[i] - front.backdrop[i], 0, 32767)
    peak = first_peak(excess[margin:], window.bins)
    around = excess[margin + peak - 1 :]

    position = NO_TARGET
    if result[LABEL] != INVALID:
        above = work[ABOVE] - front.high[window.bins]
        below = front.low[window.bins] - work[BELOW]
        inside = max(overshoot(front, features), ripple(front, features, peak) - front.ripple)
        if max(inside, max(above, below)) > work[SLACK]:
            result[LABEL] = UNKNOWN
        if above > work[SLACK] and work[ABOVE] > around[1]:
            position = stray_q4(window, shot, start_q4 >> 4)
        elif 4 * (around[0] + around[1] + around[2]) > 5 * work[SLACK]:
            # Three bins together show a faint plume that no one of them does.
            position = max(start_q4 + target_q4(window, around, peak), 0)
        if position != NO_TARGET and front.steady == 1:
            position = max(position + window.start * 16 - start_q4, 0)
    result[POSITION] = position

    for i in range(front.patch):
        features[window.bins + i] = excess[peak + 2 + i]
    for i in range(window.bins + front.patch):
        features[i] = compress(features[i], front.knee)


def step(model: Pipeline, state: State, shot: Int16s, results: Int32s) -> int:
    """Classify one shot, and return the number of results: one."""
    describe(model.front, shot, state.work, state.signals, results)
    classify(model.classifier, state, results, POSITION + 1)
    return 1
