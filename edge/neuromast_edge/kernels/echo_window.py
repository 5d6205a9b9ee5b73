"""Cut the part of a shot that holds the echoes into bins, free of offset, jitter and energy."""

from dataclasses import dataclass

from neuromast_edge.kernels.arithmetic import clamp, widen
from neuromast_edge.kernels.buffers import Int16s, Int32s
from neuromast_edge.kernels.decision import ACCEPTED, INVALID, LABEL, UNKNOWN
from neuromast_edge.kernels.echo_levels import (
    Trace,
    baseline_q4,
    first_above,
    first_return_q4,
    height_q4,
    is_blinded,
    leading_edge_q4,
)

# What a shot is divided by. That height becomes UNIT, and 15 times it is the most that is kept.
FIXED = 0
FIRST_RETURN = 1
PEAK = 2
UNIT = 2048
MAX_HEIGHT_Q4 = 1048560  # 65,535 counts

# Notes on a shot, after two places for its extremes. They are on the scale of the bins.
ABOVE = 2  # the highest sample outside the window
BELOW = 3  # the lowest
SLACK = 4  # what noise can add
NOTES = 5


@dataclass(frozen=True)
class Window:
    """Where the bins lie, and how they are scaled."""

    trace: Trace
    start: int  # the first sample of the first bin, when the leading edge is at `edge_q4`
    bins: int
    bin_shift: int  # a bin is the mean of 2**bin_shift samples
    align: int  # 1 to follow the leading edge
    edge_q4: int
    divisor: int
    height_q4: int  # the usual height of the divisor
    headroom: int  # doublings of the first return as a divisor, where targets dwarf it
    ceiling_q4: int  # a divisor higher than this is not the laser's doing
    floor: int  # a shot that spans no more counts than this has no signal
    slack_q4: int  # a height that the noise of the training shots does not reach


def scaled(height: int, gain_q4: int) -> int:
    """Return `height` on the scale where `gain_q4` is UNIT."""
    # The reciprocal is the same for a whole shot, so loops divide once.
    return (clamp(height, -15 * gain_q4, 15 * gain_q4) * (67108864 // gain_q4)) >> 15


def resample(window: Window, x: Int16s, phase: int, baseline: int, gain: int, bins: Int16s) -> None:
    """Fill every bin from `x`, `phase` sixteenths of a sample late. Reads one sample more."""
    for i in range(window.bins):
        bins[i] = bin_value(window, x[i << window.bin_shift :], phase, baseline, gain)


def bin_value(window: Window, x: Int16s, phase: int, baseline: int, gain: int) -> int:
    """Return the bin that starts `phase` sixteenths of a sample into `x`."""
    total = 0
    for i in range(1 << window.bin_shift):
        total += x[i]
    mean_q4 = (total * 16 + phase * (x[1 << window.bin_shift] - x[0])) >> window.bin_shift
    return scaled((mean_q4 - baseline) * window.trace.polarity, gain)


def fill(
    window: Window, shot: Int16s, start_q4: int, baseline: int, gain: int, bins: Int16s
) -> None:
    """Fill the bins from `start_q4` on. A bin that overhangs the record is 0."""
    start = start_q4 >> 4
    width = 1 << window.bin_shift
    if start >= 0 and start + window.bins * width < window.trace.samples:
        resample(window, shot[start:], start_q4 & 15, baseline, gain, bins)
        return
    for i in range(window.bins):
        at = start + i * width
        bins[i] = 0
        if at >= 0 and at + width < window.trace.samples:
            bins[i] = bin_value(window, shot[at:], start_q4 & 15, baseline, gain)


def restart(extremes: Int16s, level: int) -> None:
    """Make `extremes` enclose `level` alone."""
    extremes[0] = level
    extremes[1] = level


def top_q4(trace: Trace, extremes: Int16s, baseline: int) -> int:
    """Return the height of the extreme on the side of the echo."""
    return height_q4(trace, extremes[(1 + trace.polarity) >> 1], baseline)


def slack_q4(window: Window, shot: Int16s, baseline: int, extremes: Int16s) -> int:
    """Return a height that this shot's noise does not reach: sunlight raises it up to fourfold."""
    restart(extremes, baseline >> 4)
    widen(shot[window.trace.quiet_start :], window.trace.quiet_length, extremes)
    return clamp((extremes[1] - extremes[0]) * 24, window.slack_q4, 4 * window.slack_q4)


def condition(window: Window, shot: Int16s, notes: Int16s, bins: Int16s, result: Int32s) -> int:
    """Write the bins and notes, mark an empty or blinded shot, and return the first position."""
    trace = window.trace
    baseline = baseline_q4(trace, shot)
    slack = slack_q4(window, shot, baseline, notes)
    start_q4 = window.start * 16
    gain = window.height_q4
    verdict = ACCEPTED
    crossing = first_above(trace, shot, baseline, slack)
    if crossing >= 0:
        first = first_return_q4(trace, shot, baseline, crossing)
        if is_blinded(trace, shot, baseline, crossing, first) == 1:
            verdict = UNKNOWN
        if window.divisor == FIRST_RETURN:
            gain = min(first << window.headroom, MAX_HEIGHT_Q4)
        if window.align == 1:
            start_q4 += (
                leading_edge_q4(trace, shot, baseline, crossing, first >> 1) - window.edge_q4
            )

    begin = clamp(start_q4 >> 4, 0, trace.samples)
    end = clamp((start_q4 >> 4) + (window.bins << window.bin_shift), 0, trace.samples)
    restart(notes, baseline >> 4 if trace.quiet_length > 0 else shot[0])
    widen(shot, begin, notes)
    widen(shot[end:], trace.samples - end, notes)
    above = top_q4(trace, notes, baseline)
    below = height_q4(trace, notes[(1 - trace.polarity) >> 1], baseline)
    widen(shot[begin:], end - begin, notes)
    if window.divisor == PEAK:
        gain = max(top_q4(trace, notes, baseline), trace.trigger_q4)
    if gain > window.ceiling_q4:
        verdict = UNKNOWN
    result[LABEL] = verdict if notes[1] - notes[0] > window.floor else INVALID

    fill(window, shot, start_q4, baseline, gain, bins)
    notes[ABOVE] = scaled(above, gain)
    notes[BELOW] = scaled(below, gain)
    notes[SLACK] = scaled(slack, gain)
    return start_q4
