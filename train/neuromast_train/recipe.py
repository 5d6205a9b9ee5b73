"""What shared training code needs from a task."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from neuromast_edge.errors import require
from neuromast_edge.kernels.classifier import Classifier
from neuromast_edge.scaling import Scaling
from neuromast_export.quantiser import Counts
from neuromast_train.classifier import Design, Fitted
from neuromast_train.dataset import Dataset
from neuromast_train.samples import Indices, Samples


@dataclass(frozen=True)
class Plan:
    """Every setting of a model."""

    conditioning: Any  # a frozen record of the recipe's own
    design: Design

    def conditioned(self, **changes: Hashable) -> "Plan":
        return replace(self, conditioning=replace(self.conditioning, **changes))

    def designed(self, **changes: Any) -> "Plan":
        return replace(self, design=replace(self.design, **changes))

    def __str__(self) -> str:
        return f"{self.conditioning}; {self.design}"


@dataclass(frozen=True)
class Stage:
    """One question for the search: is any of these rivals better than the plan so far?"""

    rivals: Callable[[Plan], Sequence[Plan]]
    # Whether the rivals give up a tolerance that held-out folds of the same data cannot reward.
    risky: bool = False


@dataclass(frozen=True)
class Brief:
    """What the user asked for."""

    classes: tuple[str, ...]
    scaling: Scaling
    learner: str
    seed: int


@dataclass(frozen=True)
class Lessons:
    """Inputs to train on, and the sample that each was made from."""

    counts: Counts
    sources: Indices


class Recipe(ABC):
    """A way to make a model from one set of samples."""

    def __init__(self, samples: Samples, brief: Brief) -> None:
        self.samples, self.brief = samples, brief

    @abstractmethod
    def start(self) -> Plan:
        """Return the plan to keep unless a rival beats it."""

    @abstractmethod
    def stages(self) -> Sequence[Stage]:
        """Return the questions for the search, in order."""

    @abstractmethod
    def front(self, conditioning: Any) -> Any:
        """Return the front end's constants."""

    @abstractmethod
    def guard(self, conditioning: Any, front: Any, fitted: Fitted) -> tuple[Any, Classifier]:
        """Return the front end and classifier, taught when to say `unknown`."""

    def lessons(self, conditioning: Any) -> Lessons:
        """Return the samples, and any variations on them."""
        return Lessons(self.samples.counts, np.arange(len(self.samples)))

    def smaller(self, plan: Plan) -> Iterable[Plan]:
        """Return ever smaller plans, to try in turn on a board that `plan` does not fit."""
        return ()

    def cautions(self) -> Sequence[str]:
        """Return the recipe's own doubts about the samples, in plain words."""
        return ()

    def exams(self) -> Sequence[Counts]:
        """Return the versions of the samples on which rivals are compared."""
        return [self.samples.counts]


@dataclass(frozen=True)
class TaskTraining:
    """A task's recipes."""

    recipes: Mapping[str, type[Recipe]]
    # Checks the data, and returns the task's instrument from it and from the user's keywords.
    instrument: Callable[..., Any]


def uniform_length(dataset: Dataset, item: str) -> int:
    """Return the length of every input, or raise."""
    first = dataset.entries[0].recording
    for entry in dataset.entries:
        length = entry.recording.values.shape[1]
        require(
            length == first.values.shape[1],
            f"{entry.recording.name}: {item}s have {length} samples, but those of {first.name} "
            f"have {first.values.shape[1]}.\nRecord all at one length, and save one {item} a row.",
        )
    return int(first.values.shape[1])
