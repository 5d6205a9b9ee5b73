"""What shared code needs to know of a task."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from neuromast_edge.kernels.buffers import zeros
from neuromast_edge.kernels.classifier import State
from neuromast_edge.kernels.network import Network
from neuromast_edge.recording import Recording


@dataclass(frozen=True)
class Sizes:
    """The lengths of a front end's buffers."""

    inputs: int
    read: int  # how many of the inputs, from the first, it looks at
    work: int
    features: int

    def new_state(self, network: Network) -> State:
        """Return working memory for this front end followed by `network`."""
        signals = zeros("h", network.scores_at + network.layers[-1].outputs)
        return State(signals, zeros("h", self.work))


@dataclass(frozen=True)
class FrontEnd:
    """One recipe's kernels, and the checks that make its constants safe to run."""

    pipeline: type
    describe: Callable[..., None]  # (front, input, work, features, result)
    step: Callable[..., int]  # (pipeline, state, input, results)
    sizes: Callable[[Any], Sizes]
    validate: Callable[[Any], None]
    measures: Mapping[str, str]  # its own columns of a result, and what each means


@dataclass(frozen=True)
class Task:
    """A kind of input and its front ends, by recipe."""

    item: str  # what one input is called
    instrument: type
    front_ends: Mapping[str, FrontEnd]
    # From the instrument and the measure columns of results to figures by name; NaN for none.
    figures: Callable[[Any, NDArray[np.int32]], dict[str, NDArray[np.float64]]]
    # Raises if the recording says that it came from an unlike instrument.
    admit: Callable[[Any, Recording], None]
