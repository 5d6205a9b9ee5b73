"""Activations. Sigmoid and tanh equal TFLite's int16 operators at every input."""

from itertools import pairwise

from neuromast_edge.kernels.buffers import Int16s, table

LINEAR = 0
RELU = 1
SIGMOID = 2
TANH = 3

CURVE_INPUT_BITS = 10
CURVE_OUTPUT_BITS = 15

# 32768 tanh(i / 48), measured from TFLite's outputs: the rounded formula is 1 off in 44 places.
_POINTS = (
    0, 683, 1365, 2045, 2725, 3401, 4075, 4745, 5412, 6073, 6730, 7381, 8026, 8664, 9296, 9920,
    10536, 11144, 11743, 12334, 12915, 13487, 14049, 14601, 15143, 15675, 16196, 16707, 17207,
    17696, 18174, 18641, 19097, 19543, 19977, 20401, 20813, 21215, 21606, 21987, 22357, 22717,
    23066, 23406, 23735, 24055, 24365, 24665, 24956, 25239, 25512, 25776, 26032, 26280, 26520,
    26751, 26975, 27191, 27400, 27602, 27797, 27985, 28167, 28342, 28511, 28673, 28831, 28982,
    29128, 29268, 29404, 29534, 29660, 29781, 29898, 30010, 30118, 30222, 30322, 30418, 30511,
    30600, 30686, 30768, 30847, 30923, 30997, 31067, 31135, 31200, 31262, 31322, 31380, 31436,
    31489, 31540, 31589, 31637, 31682, 31726, 31768, 31808, 31846, 31884, 31919, 31953, 31986,
    32018, 32048, 32077, 32105, 32132, 32158, 32182, 32206, 32229, 32251, 32271, 32292, 32311,
    32329, 32347, 32364, 32381, 32396, 32411, 32426, 32440, 32453, 32466, 32478, 32490, 32501,
    32512, 32523, 32533, 32542, 32551, 32560, 32569, 32577, 32584, 32592, 32599, 32606, 32613,
    32619, 32625, 32631, 32636, 32642, 32647, 32652, 32657, 32661, 32665, 32670, 32674, 32677,
    32681, 32685, 32688, 32691, 32694, 32697, 32700, 32703, 32706, 32708, 32711, 32713, 32715,
    32717, 32720, 32721, 32723, 32725, 32727, 32729, 32730, 32732, 32733, 32735, 32736, 32737,
    32739, 32740, 32741, 32742, 32743, 32744, 32745, 32746, 32747, 32748, 32749, 32749, 32750,
    32751, 32752, 32752, 32753, 32754, 32754, 32755, 32755, 32756, 32756, 32757, 32757, 32758,
    32758, 32758, 32759, 32759, 32760, 32760, 32760, 32761, 32761, 32761, 32761, 32762, 32762,
    32762, 32762, 32763, 32763, 32763, 32763, 32763, 32764, 32764, 32764, 32764, 32764, 32764,
    32765, 32765, 32765, 32765, 32765, 32765, 32765, 32765, 32766, 32766, 32766, 32766, 32766,
    32766, 32766, 32766, 32766, 32766, 32767,
)  # fmt: skip

# Each point in the low half of a word, and the climb to the next in the high half: one load.
CURVE = table("i", (low + ((high - low) << 16) for low, high in pairwise((*_POINTS, 32767))))


def curve(position: int, bits: int) -> int:
    """Return the curve at `position`, both with `bits` fraction bits."""
    point = CURVE[min(position >> bits, 255)]
    return ((point & 65535) << bits) + (position & ((1 << bits) - 1)) * (point >> 16)


def sigmoid_q15(x_q10: int) -> int:
    """Return 1 / (1 + exp(-x))."""
    rise = min((curve(12 * abs(x_q10), 9) + 512) >> 10, 16383)
    return 16384 + rise if x_q10 >= 0 else 16384 - rise


def tanh_q15(x_q10: int) -> int:
    """Return tanh(x)."""
    rise = (curve(12 * abs(x_q10), 8) + 128) >> 8
    return rise if x_q10 >= 0 else -rise


def activate(activation: int, values: Int16s, count: int) -> None:
    """Apply an activation in place."""
    if activation == RELU:
        for i in range(count):
            values[i] = max(values[i], 0)
    elif activation == SIGMOID:
        for i in range(count):
            values[i] = sigmoid_q15(values[i])
    elif activation == TANH:
        for i in range(count):
            values[i] = tanh_q15(values[i])
