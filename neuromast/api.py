"""The Python interface. scikit-learn and SciPy load only for the calls that need them."""

from collections.abc import Callable, Mapping
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from neuromast_edge import model as stored
from neuromast_edge.engines.base import Engine
from neuromast_edge.engines.reference import ReferenceEngine
from neuromast_edge.errors import about, choose
from neuromast_edge.model_file import read_model, write_model
from neuromast_edge.predictor import Predictor
from neuromast_edge.readers import read_recording
from neuromast_edge.results import Results
from neuromast_export.native import native_engine, onnx_engine, tflite_engine

if TYPE_CHECKING:
    from neuromast_train.evaluation import Evaluation

File = str | PathLike[str]
Data = File | Mapping[str, ArrayLike]

ENGINES: dict[str, Callable[[stored.Model], Engine]] = {
    "native": native_engine,
    "reference": ReferenceEngine,
    "onnx": onnx_engine,
    "tflite": tflite_engine,
}


class Model(Predictor):
    """A trained model, ready to run from any number of threads."""

    @property
    def classes(self) -> tuple[str, ...]:
        return self.model.classes

    @property
    def training(self) -> stored.Training:
        """How it was trained, its cross-validated scores and any cautions about them."""
        return self.model.training

    def predict_file(self, path: File) -> Results:
        """Return the results for a recording."""
        return self.predict_recording(read_recording(Path(path)))

    def evaluate(self, data: Data) -> "Evaluation":
        """Return the scores on a data folder, or on arrays by class name."""
        from neuromast_train.dataset import as_dataset
        from neuromast_train.evaluation import evaluate

        return evaluate(self, as_dataset(data))

    def save(self, path: File) -> None:
        """Write the model file, leaving an earlier one whole on failure."""
        write_model(self.model, Path(path))

    def __repr__(self) -> str:
        return f"Model({self.model.task}, {self.model.recipe}, classes={list(self.classes)})"


def load(path: File, engine: str = "native") -> Model:
    """Return the model in a file, checked, compiled and self-tested."""
    start = choose("engine", engine, ENGINES)
    model = read_model(Path(path))
    with about(path):
        return Model(start(model))


def train(
    task: str,
    data: Data,
    *,
    recipe: str = "auto",
    learner: str = "rprop",
    seed: int = 0,
    background: str | None = None,
    progress: Callable[[str, int, int], None] = lambda stage, done, total: None,
    **instrument: Any,
) -> Model:
    """Return a model trained on a data folder, or on arrays by class name.

    For `echo`, the `instrument` keywords are `sample_interval_s`, `range_zero_sample` and
    `refractive_index`.
    """
    from neuromast_train import training
    from neuromast_train.dataset import as_dataset

    options = training.Options(recipe, learner, seed, background)
    return Model(
        native_engine(training.train(task, as_dataset(data), options, progress, **instrument))
    )


def simulate(task: str, folder: File, *, seed: int = 0, **settings: Any) -> list[Path]:
    """Write simulated recordings as a data folder, and return their paths."""
    from neuromast_sim.tasks import SIMULATORS

    return choose("task", task, SIMULATORS)(Path(folder), seed, **settings)
