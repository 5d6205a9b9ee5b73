"""Dense layers. The K-L transform and a competitive layer are dense layers too."""

from dataclasses import dataclass

from neuromast_edge.kernels.activations import activate
from neuromast_edge.kernels.arithmetic import clamp
from neuromast_edge.kernels.buffers import Int8s, Int16s, Int32s


@dataclass(frozen=True)
class Layer:
    """Even weights, odd biases and shifts of 2 or more, so that rounding never meets a tie."""

    inputs: int
    outputs: int
    activation: int
    fraction_bits: int  # of the outputs, before the activation
    weights: Int8s  # a row an output
    biases: Int32s
    shifts: Int8s


def dot(weights: Int8s, x: Int16s, count: int, total: int) -> int:
    """Return `total` plus the dot product."""
    for i in range(count):
        total += weights[i] * x[i]
    return total


def affine(layer: Layer, x: Int16s, y: Int16s) -> None:
    """Weigh, add and round. The weights are proved not to overflow a sum for any `x`."""
    for row in range(layer.outputs):
        shift = layer.shifts[row]
        start = layer.biases[row] + (1 << (shift - 1))
        total = dot(layer.weights[row * layer.inputs :], x, layer.inputs, start)
        y[row] = clamp(total >> shift, -32768, 32767)


def dense(layer: Layer, x: Int16s, y: Int16s) -> None:
    """Compute one layer."""
    affine(layer, x, y)
    activate(layer.activation, y, layer.outputs)
