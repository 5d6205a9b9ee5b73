"""Prove that a model is safe to compile: compiled kernels check no bounds."""

import math

import numpy as np
from numpy.typing import NDArray

from neuromast_edge.errors import require
from neuromast_edge.kernels import activations
from neuromast_edge.kernels.decision import HIGHEST_SCORE, NEAREST_TARGET, Decision
from neuromast_edge.kernels.dense import Layer
from neuromast_edge.kernels.network import Network
from neuromast_edge.model import Model

MAX_CLASSES = 256
MAX_OUTPUTS = 256
MAX_COMPONENTS = 256
MAX_LAYERS = 16
MAX_WIDTH = 4096
MAX_FACTOR_Q12 = 16383
MIN_SHIFT = 2
MAX_SHIFT = 22
# One bit short of int32, so that a sum is also a small integer in MicroPython.
MAX_SUM = 2**30 - 1
VERDICTS = ("invalid", "unknown")  # at their label codes, -2 and -1, when put after the classes


def largest_sums(
    weights: NDArray[np.int64], biases: NDArray[np.int64], shifts: NDArray[np.int64]
) -> NDArray[np.int64]:
    """Return a bound on each row's accumulator, in any order of addition, for any int16 input."""
    bound: NDArray[np.int64] = 32768 * np.abs(weights).sum(1) + np.abs(biases) + (1 << (shifts - 1))
    return bound


def validate(model: Model) -> None:
    """Raise NeuromastError unless every index and sum is in range for every input."""
    model.front_end.validate(model.pipeline.front)
    network, decision = model.classifier.network, model.classifier.decision
    _validate_network(network, model.sizes.features)
    _validate_decision(decision, network)
    names = {*model.classes, *VERDICTS}
    require(len(names) - 2 == len(model.classes) == decision.classes, "its classes do not match")
    require(model.background in (None, *model.classes), "its background is not a class")
    mantissa, exponent = math.frexp(model.scaling.gain)
    require(mantissa == 0.5 and abs(exponent) <= 101, "its input scaling is out of range")
    cases, rest = divmod(len(model.self_test.inputs), model.sizes.inputs)
    require(
        cases and not rest and len(model.self_test.results) == cases * model.columns,
        "its self-test does not match",
    )
    require(
        [
            (len(layer.biases), len(layer.weights), {*map(len, layer.weights)})
            for layer in model.float_network
        ]
        == [(layer.outputs, layer.outputs, {layer.inputs}) for layer in network.layers],
        "its float network does not match",
    )
    require(
        [len(row) for row in model.training.confusion] == [decision.classes] * decision.classes,
        "its scores do not match",
    )


def _validate_network(network: Network, features: int) -> None:
    require(2 <= len(network.layers) <= MAX_LAYERS, "its number of layers is out of range")
    inputs = [layer.inputs for layer in network.layers]
    require(
        inputs == [features, *(layer.outputs for layer in network.layers[:-1])]
        and network.features == features
        and network.scores_at == sum(inputs),
        "its layers do not join up",
    )
    for layer in network.layers:
        _validate_layer(layer)


def _validate_layer(layer: Layer) -> None:
    require(
        1 <= layer.outputs <= MAX_WIDTH
        and len(layer.weights) == layer.inputs * layer.outputs
        and len(layer.biases) == len(layer.shifts) == layer.outputs,
        "a layer's tables do not match its size",
    )
    curved = layer.activation in (activations.SIGMOID, activations.TANH)
    require(
        activations.LINEAR <= layer.activation <= activations.TANH
        and abs(layer.fraction_bits) <= 30
        and (not curved or layer.fraction_bits == activations.CURVE_INPUT_BITS),
        "a layer's activation is unknown",
    )
    weights = np.asarray(layer.weights, np.int64).reshape(layer.outputs, layer.inputs)
    biases, shifts = np.asarray(layer.biases, np.int64), np.asarray(layer.shifts, np.int64)
    require(
        not (weights % 2).any()
        and weights.min() >= -126
        and (biases % 2).all()
        and MIN_SHIFT <= shifts.min() <= shifts.max() <= MAX_SHIFT,
        "a layer would round differently on some targets",
    )
    require(largest_sums(weights, biases, shifts).max() <= MAX_SUM, "a layer could overflow")


def _validate_decision(decision: Decision, network: Network) -> None:
    classes, outputs, components = decision.classes, decision.outputs, decision.components
    by_owner = decision.rule == HIGHEST_SCORE and len(decision.owners) == outputs
    by_target = decision.rule == NEAREST_TARGET and len(decision.targets) == classes * outputs
    require(
        2 <= classes <= MAX_CLASSES
        and outputs == network.layers[-1].outputs <= MAX_OUTPUTS
        and 0 <= components <= min(network.layers[0].outputs, MAX_COMPONENTS)
        and (by_owner or by_target)
        and len(decision.centres) == len(decision.sharpness_q12) == classes * components
        and len(decision.reach) == classes,
        "its decision does not match its network",
    )
    require(
        all(0 <= owner < classes for owner in decision.owners)
        and all(0 <= f <= MAX_FACTOR_Q12 for f in (decision.slope_q12, *decision.sharpness_q12)),
        "its decision is out of range",
    )
