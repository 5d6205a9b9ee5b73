"""Turn float layers into integer ones that cannot overflow; docs/numbers.md has the scheme."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from neuromast_edge.errors import require
from neuromast_edge.kernels import activations
from neuromast_edge.kernels.buffers import table
from neuromast_edge.kernels.dense import Layer, dense
from neuromast_edge.kernels.network import Network
from neuromast_edge.model import FloatLayer
from neuromast_edge.validation import MAX_SHIFT, MAX_SUM, MIN_SHIFT, largest_sums
from neuromast_export.generic import run_rows

Floats = NDArray[np.float64]
Counts = NDArray[np.int16]

MAX_WEIGHT = 126
_CURVES = (activations.SIGMOID, activations.TANH)
_USUAL_LARGEST = 8191  # of a layer's outputs in training, which leaves room for four times more
_DAMPING = 1e-4  # keeps the least squares from leaning on directions that the inputs barely take


@dataclass(frozen=True)
class Affine:
    """A float layer."""

    weights: Floats  # a row an output
    biases: Floats
    activation: int = activations.LINEAR

    def stored(self) -> FloatLayer:
        """Return the form that a model file holds."""
        rows = tuple(map(tuple, self.weights.tolist()))
        return FloatLayer(self.activation, rows, tuple(self.biases.tolist()))

    def __call__(self, inputs: Floats) -> Floats:
        sums: Floats = inputs @ self.weights.T + self.biases
        if self.activation == activations.SIGMOID:
            return 0.5 + 0.5 * np.tanh(sums / 2)
        if self.activation == activations.TANH:
            return np.tanh(sums)
        return np.maximum(sums, 0) if self.activation == activations.RELU else sums


def output_bits(layer: Layer) -> int:
    """Return the fraction bits of a layer's outputs, after its activation."""
    return activations.CURVE_OUTPUT_BITS if layer.activation in _CURVES else layer.fraction_bits


def run_layer(layer: Layer, inputs: Counts) -> Counts:
    """Return the compiled kernel's outputs for rows of inputs."""
    outputs = np.empty((len(inputs), layer.outputs), np.int16)
    run_rows(dense, layer, inputs, outputs)
    return outputs


def join(layers: Sequence[Layer]) -> Network:
    """Return layers as a network."""
    return Network(layers[0].inputs, sum(layer.inputs for layer in layers), tuple(layers))


def quantise(layers: Sequence[Affine], inputs: Counts, input_bits: int) -> list[Layer]:
    """Quantise layers in turn, each on the integer outputs of those before it."""
    done = []
    exact = np.ldexp(inputs, -input_bits, dtype=np.float64)
    for layer in layers:
        sums = exact @ layer.weights.T + layer.biases
        done.append(_quantise_layer(layer, inputs, input_bits, sums))
        inputs, input_bits, exact = run_layer(done[-1], inputs), output_bits(done[-1]), layer(exact)
    return done


def _quantise_layer(layer: Affine, inputs: Counts, input_bits: int, sums: Floats) -> Layer:
    """Return the integer layer that comes nearest to `sums` on `inputs`."""
    bits = _fraction_bits(layer, input_bits, sums)
    weights = layer.weights * 2.0 ** (bits - input_bits)
    mean, wanted = inputs.mean(0), sums.mean(0) * 2.0**bits
    centred = inputs - mean
    spread = centred.T @ centred / len(inputs)
    inverse = np.linalg.inv(
        spread + (_DAMPING * spread.diagonal().mean() + 1e-9) * np.eye(len(mean))
    )
    # Retune the weights to make up for the rounding in the layers before.
    weights += ((sums * 2.0**bits).T @ centred / len(inputs) - weights @ spread) @ inverse
    largest = np.maximum(np.abs(weights).max(1), 1e-12)
    shifts = np.floor(np.log2(MAX_WEIGHT / largest) + 1e-9).clip(MIN_SHIFT, MAX_SHIFT).astype(int)
    while True:
        grid = _round_together(weights * 2.0 ** shifts[:, None], inverse)
        # The bias makes up for the rounding at the mean input.
        biases = 2 * np.floor((wanted * 2.0**shifts - grid @ mean) / 2).astype(np.int64) + 1
        too_large = largest_sums(grid, biases, shifts) > MAX_SUM
        if not too_large.any():
            break
        shifts -= too_large
        require(
            shifts.min() >= MIN_SHIFT,
            "the network's weights are too large for fixed point.\nTrain it with weight decay.",
        )
    return Layer(
        inputs=grid.shape[1],
        outputs=len(grid),
        activation=layer.activation,
        fraction_bits=bits,
        weights=table("b", grid.ravel().tolist()),
        biases=table("i", biases.tolist()),
        shifts=table("b", shifts.tolist()),
    )


def _fraction_bits(layer: Affine, input_bits: int, sums: Floats) -> int:
    if layer.activation in _CURVES:
        return activations.CURVE_INPUT_BITS
    by_range = math.log2(_USUAL_LARGEST / max(np.abs(sums).max(), 1e-9))
    by_shift = (
        math.log2(MAX_WEIGHT / max(np.abs(layer.weights).max(), 1e-9)) + input_bits - MIN_SHIFT
    )
    return max(min(math.floor(min(by_range, by_shift) + 1e-9), 14), -30)


def _round_together(weights: Floats, inverse: Floats) -> NDArray[np.int64]:
    """Round to even numbers an input at a time, retuning the other weights to absorb each error.

    `inverse` is that of the inputs' covariance.
    """
    knock_on = np.linalg.cholesky((inverse + inverse.T) / 2).T
    weights = weights.copy()
    for i in range(weights.shape[1]):
        rounded = (2 * np.rint(weights[:, i] / 2)).clip(-MAX_WEIGHT, MAX_WEIGHT)
        weights[:, i:] -= np.outer((weights[:, i] - rounded) / knock_on[i, i], knock_on[i, i:])
    return np.rint(weights).astype(np.int64)
