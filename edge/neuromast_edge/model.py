"""A trained model, as data."""

import hashlib
import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from neuromast_edge.kernels.buffers import Int16s, Int32s
from neuromast_edge.kernels.classifier import Classifier, State
from neuromast_edge.kernels.decision import MEASURES
from neuromast_edge.records import to_data
from neuromast_edge.scaling import Scaling
from neuromast_edge.tasks import TASKS
from neuromast_edge.tasks.contract import FrontEnd, Sizes


@dataclass(frozen=True)
class FloatLayer:
    """A layer as it was before quantising."""

    activation: int
    weights: tuple[tuple[float, ...], ...]  # a row an output
    biases: tuple[float, ...]


@dataclass(frozen=True)
class Source:
    """A recording that a model was trained on."""

    file: str  # within the data folder
    label: str
    inputs: int
    sha256: str  # of its values


@dataclass(frozen=True)
class Training:
    """How a model was made, and how its integer form scored on held-out folds."""

    learner: str
    seed: int
    settings: str
    sources: tuple[Source, ...]
    split: str
    scored: int  # inputs with signal
    accuracy: float
    balanced_accuracy: float
    float_balanced_accuracy: float
    changed_by_quantising: int
    unknown: float
    invalid: float
    confusion: tuple[tuple[int, ...], ...]  # a row a true class, a column a best class
    cautions: tuple[str, ...]


@dataclass(frozen=True)
class SelfTest:
    """Inputs, end to end, and the results that every target must give for them."""

    inputs: Int16s
    results: Int32s


@dataclass(frozen=True)
class Model:
    """All that a model file holds."""

    task: str
    recipe: str
    classes: tuple[str, ...]
    background: str | None
    scaling: Scaling
    instrument: Any  # the task's record of the sensor
    pipeline: Any  # the front end's record of constants, with `front` and `classifier`
    float_network: tuple[FloatLayer, ...]  # from the integer features to the scores
    training: Training
    self_test: SelfTest

    @cached_property
    def front_end(self) -> FrontEnd:
        return TASKS[self.task].front_ends[self.recipe]

    @cached_property
    def sizes(self) -> Sizes:
        return self.front_end.sizes(self.pipeline.front)

    @property
    def classifier(self) -> Classifier:
        classifier: Classifier = self.pipeline.classifier
        return classifier

    @property
    def scores_column(self) -> int:
        return MEASURES + len(self.front_end.measures)

    @cached_property
    def columns(self) -> int:
        """The length of a result."""
        return self.scores_column + self.classifier.decision.outputs

    @cached_property
    def digest(self) -> str:
        """Identifies the constants that a library is built from."""
        return hashlib.sha256(json.dumps(to_data(self.pipeline)).encode()).hexdigest()

    def new_state(self) -> State:
        """Return working memory for one stream of inputs."""
        return self.sizes.new_state(self.classifier.network)
