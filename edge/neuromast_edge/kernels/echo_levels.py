"""Measure a shot as a whole: baseline, first return and leading edge.

A height is in 1/16 counts above the baseline, in the direction of the echo: under 2**20.
"""

from dataclasses import dataclass

from neuromast_edge.kernels.arithmetic import clamp
from neuromast_edge.kernels.buffers import Int16s


@dataclass(frozen=True)
class Trace:
    """What the training shots have in common."""

    samples: int
    polarity: int  # 1, or -1 for echoes that go down
    quiet_start: int  # a stretch without signal, which gives the baseline and the noise
    quiet_length: int  # 0 where there is none
    baseline_q4: int  # used where there is none
    trigger_q4: int  # a height that noise does not reach and the first return does
    search: int  # samples within which it does so
    rise: int  # samples in which the first return then peaks
    bright_q4: int  # a first return higher than this may be something else
    flat: int  # so many equal samples at its top mean that it is clipped


def baseline_q4(trace: Trace, shot: Int16s) -> int:
    """Return the level without signal, in 1/16 counts."""
    if trace.quiet_length == 0:
        return trace.baseline_q4
    total = 32768 * trace.quiet_length  # keeps the dividend positive
    for i in range(trace.quiet_length):
        total += shot[trace.quiet_start + i]
    return total * 16 // trace.quiet_length - 32768 * 16


def height_q4(trace: Trace, sample: int, baseline: int) -> int:
    """Return the height of one sample."""
    return (sample * 16 - baseline) * trace.polarity


def first_above(trace: Trace, shot: Int16s, baseline: int, noise_q4: int) -> int:
    """Return the first sample that passes the trigger and this shot's noise, or -1."""
    # A quarter of `bright_q4` is under half the usual first return, which must still pass.
    level = max(trace.trigger_q4, min(noise_q4, trace.bright_q4 >> 2))
    for i in range(trace.search):
        if height_q4(trace, shot[i], baseline) >= level:
            return i
    return -1


def first_return_q4(trace: Trace, shot: Int16s, baseline: int, start: int) -> int:
    """Return the height of the return that passed the trigger at sample `start`."""
    top = 0
    for i in range(trace.rise):
        top = max(top, height_q4(trace, shot[min(start + i, trace.samples - 1)], baseline))
    return top


def leading_edge_q4(trace: Trace, shot: Int16s, baseline: int, start: int, level_q4: int) -> int:
    """Return where the rise about sample `start` passes `level_q4`, in 1/16 samples."""
    at = start
    while at < trace.samples - 1 and height_q4(trace, shot[at], baseline) < level_q4:
        at += 1
    while at > 0 and height_q4(trace, shot[at - 1], baseline) >= level_q4:
        at -= 1
    if at == 0:
        return 0
    before = height_q4(trace, shot[at - 1], baseline)
    climb = max(height_q4(trace, shot[at], baseline) - before, 1)
    return (at - 1) * 16 + clamp(level_q4 - before, 0, climb) * 16 // climb


def is_blinded(trace: Trace, shot: Int16s, baseline: int, start: int, first_q4: int) -> int:
    """Return 1 if the first return is far too high, or too high and clipped, else 0.

    A wall at arm's length takes the place of the first return, and dividing by that would hide it.
    """
    if first_q4 <= trace.bright_q4:
        return 0
    level = 0
    for i in range(start, min(start + trace.rise + trace.flat, trace.samples)):
        level += 1 if height_q4(trace, shot[i], baseline) == first_q4 else 0
    return 1 if level >= trace.flat or first_q4 > 3 * trace.bright_q4 else 0
