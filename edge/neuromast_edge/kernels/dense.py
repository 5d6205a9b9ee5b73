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


def products(weights: Int8s, x: Int16s, sums: Int32s, inputs: int, outputs: int) -> None:
    """Multiply `x` by a matrix that has a row an output."""
    for row in range(outputs):
        total = 0
        for i in range(inputs):
            total += weights[row * inputs + i] * x[i]
        sums[row] = total


def dense(layer: Layer, x: Int16s, sums: Int32s, y: Int16s) -> None:
    """Compute one layer. Its weights are proved not to overflow a sum for any `x`."""
    products(layer.weights, x, sums, layer.inputs, layer.outputs)
    for row in range(layer.outputs):
        shift = layer.shifts[row]
        rounded = (sums[row] + layer.biases[row] + (1 << (shift - 1))) >> shift
        y[row] = clamp(rounded, -32768, 32767)
    activate(layer.activation, y, layer.outputs)
