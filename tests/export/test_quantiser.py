import numpy as np
import pytest

from neuromast_edge.errors import NeuromastError
from neuromast_edge.kernels import activations
from neuromast_edge.kernels.dense import dense
from neuromast_export.quantiser import Affine, output_bits, quantise, run_layer
from support.checking import checking


@pytest.mark.parametrize("activation", range(4))
def test_integer_outputs_follow_the_float_ones(activation):
    rng = np.random.default_rng(0)
    inputs = rng.normal(500, 1024, (2000, 10)).astype(np.int16)
    floats = [
        Affine(rng.normal(0, 0.5, (16, 10)), rng.normal(0, 1, 16), activation),
        Affine(rng.normal(0, 1, (3, 16)), rng.normal(0, 1, 3)),
    ]
    first, second = quantise(floats, inputs, 10)
    exact = floats[1](floats[0](inputs / 1024))
    errors = run_layer(second, run_layer(first, inputs)) * 2.0 ** -output_bits(second) - exact
    assert errors.std() < 0.03 * exact.std()
    assert abs(errors.mean()) < 0.002 * exact.std()  # the biases make up for the rounding


def test_the_worst_input_cannot_overflow_a_wide_layer():
    rng = np.random.default_rng(0)
    inputs = rng.integers(-9, 9, (3000, 900), np.int16)
    (layer,) = quantise([Affine(rng.choice([-1.0, 1.0], (2, 900)), np.zeros(2))], inputs, 0)
    weights = np.reshape(layer.weights, (2, 900))
    assert not (weights % 2).any() and all(bias % 2 for bias in layer.biases)
    assert min(layer.shifts) >= 2
    for sign, limit in (1, 32767), (-1, -32768):
        worst, outputs = np.where(weights[0] * sign > 0, 32767, -32768), np.zeros(2, np.int16)
        checking(dense)(layer, worst.astype(np.int16).data, outputs.data)
        assert outputs[0] == limit


def test_a_bias_that_would_overflow_is_refused():
    inputs = np.random.default_rng(0).integers(-999, 999, (50, 2), np.int16)
    with pytest.raises(NeuromastError, match="too large"):
        quantise([Affine(np.ones((1, 2)), np.array([1e6]), activations.TANH)], inputs, 10)
