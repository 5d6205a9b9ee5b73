"""Engines in which another runtime runs the network, between our front end and decision."""

from abc import abstractmethod
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from neuromast_edge.engines.base import Engine
from neuromast_edge.engines.native import load_library
from neuromast_edge.model import Model

Counts = NDArray[np.int16]

BLOCK = 1024  # inputs at a time


class SplitEngine(Engine):
    """The front end and the decision come from the native library."""

    def __init__(self, model: Model, library: Path) -> None:
        self._library = load_library(model, library)
        super().__init__(model)

    @abstractmethod
    def _infer(self, features: Counts) -> tuple[Counts, Counts]:
        """Return the components and scores of up to BLOCK rows of features."""

    def _fill(self, inputs: Counts, results: NDArray[np.int32]) -> None:
        for start in range(0, len(inputs), BLOCK):
            block, rows = inputs[start : start + BLOCK], results[start : start + BLOCK]
            features = np.empty((len(block), self.model.sizes.features), np.int16)
            self._library.neuromast_describe(
                block.ctypes.data, features.ctypes.data, rows.ctypes.data, len(block)
            )
            # Reshaping refuses a graph of other sizes before compiled code can read past its end.
            layers = self.model.classifier.network.layers
            components, scores = (
                np.ascontiguousarray(values, np.int16).reshape(len(block), layer.outputs)
                for values, layer in zip(
                    self._infer(features), (layers[0], layers[-1]), strict=True
                )
            )
            self._library.neuromast_decide(
                components.ctypes.data, scores.ctypes.data, rows.ctypes.data, len(block)
            )
