"""Small integer steps that several kernels share."""

from neuromast_edge.kernels.buffers import Int16, Int16s


def clamp(value: int, low: int, high: int) -> int:
    """Return `value`, held within `low` and `high`."""
    return min(max(value, low), high)


def clear(values: Int16s, count: int) -> None:
    """Set the first `count` values to zero."""
    for i in range(count):
        values[i] = 0


def first_peak(values: Int16s, count: int) -> int:
    """Return the index of the first largest of 1 to 16,384 values."""
    # Value and index share one word, so that a single pass without branches finds both.
    key = -536870912
    for i in range(count):
        key = max(key, values[i] * 16384 + (16383 - i))
    return 16383 - (key & 16383)


def widen(values: Int16s, count: int, extremes: Int16s) -> None:
    """Lower `extremes[0]` and raise `extremes[1]` until they enclose `count` values."""
    low: Int16 = extremes[0]
    high: Int16 = extremes[1]
    for i in range(count):
        low = min(low, values[i])
        high = max(high, values[i])
    extremes[0] = low
    extremes[1] = high
