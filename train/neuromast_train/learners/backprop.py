"""A layered network's error and its gradient."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


@dataclass(frozen=True)
class Examples:
    """A column an example, which keeps every sum over a layer's units contiguous."""

    inputs: Array
    targets: Array
    shares: Array  # each example's weight in the error; they add up to 1

    def take(self, columns: Array) -> "Examples":
        """Return some examples, weighted so that their error estimates that of all."""
        shares = self.shares[columns] * (len(self.shares) / len(columns))
        return Examples(self.inputs[:, columns], self.targets[:, columns], shares)


class Net:
    """A network whose weights and biases lie in one flat vector, for optimisers to move."""

    def __init__(self, widths: Sequence[int], activation: str, loss: str, decay: float) -> None:
        self.shapes = [(outputs, inputs) for inputs, outputs in pairwise(widths)]
        self.activation, self.loss, self.decay = activation, loss, decay
        self.weight_count = sum(outputs * inputs for outputs, inputs in self.shapes)
        self.size = self.weight_count + sum(widths[1:])

    def layers(self, vector: Array) -> list[tuple[Array, Array]]:
        """Return views of each layer's weights, a row an output, and its column of biases."""
        views, weight_at, bias_at = [], 0, self.weight_count
        for outputs, inputs in self.shapes:
            weights = vector[weight_at : weight_at + outputs * inputs].reshape(outputs, inputs)
            views.append((weights, vector[bias_at : bias_at + outputs, None]))
            weight_at, bias_at = weight_at + outputs * inputs, bias_at + outputs
        return views

    def start(self, rng: np.random.RandomState) -> Array:
        """Return Glorot's random start."""
        vector = np.empty(self.size, np.float32)
        for weights, biases in self.layers(vector):
            bound = np.sqrt(6 / sum(weights.shape))
            weights[:] = rng.uniform(-bound, bound, weights.shape)
            biases[:] = rng.uniform(-bound, bound, biases.shape)
        return vector

    def signals(self, layers: list[tuple[Array, Array]], inputs: Array) -> list[Array]:
        """Return the inputs and each layer's outputs. The last layer is linear."""
        signals = [inputs]
        for depth, (weights, biases) in enumerate(layers, 1):
            sums = weights @ signals[-1]
            sums += biases
            signals.append(sums if depth == len(layers) else self._activate(sums))
        return signals

    def error_and_gradient(self, vector: Array, examples: Examples) -> tuple[float, Array]:
        """Return the weighted mean loss plus the decay term, and its gradient."""
        layers, gradient = self.layers(vector), np.empty_like(vector)
        signals = self.signals(layers, examples.inputs)
        error, blame = self._loss(signals.pop(), examples)
        for (weights, _), (to_weights, to_biases) in zip(
            reversed(layers), reversed(self.layers(gradient)), strict=True
        ):
            below = signals.pop()
            np.matmul(blame, below.T, out=to_weights)
            blame.sum(1, out=to_biases[:, 0])
            if signals:
                blame = np.dot(weights.T, blame)
                blame *= self._slope(below)
        weights = vector[: self.weight_count]
        gradient[: self.weight_count] += self.decay * weights
        return error + self.decay / 2 * float(weights @ weights), gradient

    def _loss(self, outputs: Array, examples: Examples) -> tuple[float, Array]:
        if self.loss == "squared":
            misses = outputs - examples.targets
            blame = misses * (examples.shares * (2 / len(outputs)))
            return float(np.vdot(misses, blame)) / 2, blame
        outputs -= outputs.max(0)
        odds = np.exp(np.maximum(outputs, -40))  # far smaller floats are slow to compute with
        total = odds.sum(0)
        surprise = np.log(total) - (outputs * examples.targets).sum(0)
        odds /= total
        odds -= examples.targets
        odds *= examples.shares
        return float(surprise @ examples.shares), odds

    def _activate(self, sums: Array) -> Array:
        if self.activation == "relu":
            np.maximum(sums, 0, out=sums)
        elif self.activation == "tanh":
            np.tanh(sums, out=sums)
        else:
            np.exp(np.negative(sums.clip(-30, 30, out=sums), out=sums), out=sums)
            sums += 1
            np.reciprocal(sums, out=sums)
        return sums

    def _slope(self, outputs: Array) -> Array:
        if self.activation == "relu":
            return outputs > 0
        slope: Array = 1 - outputs**2 if self.activation == "tanh" else outputs * (1 - outputs)
        return slope
