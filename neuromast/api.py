"""The Python interface. scikit-learn and SciPy load only for the calls that need them."""

from collections.abc import Callable, Mapping
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from neuromast_edge import model as stored
from neuromast_edge.engines.base import Engine
from neuromast_edge.engines.reference import ReferenceEngine
from neuromast_edge.errors import about, choose, require
from neuromast_edge.model_file import read_model, write_model
from neuromast_edge.predictor import Predictor
from neuromast_edge.readers import read_recording, recordings_at
from neuromast_edge.recording import Recording, as_rows
from neuromast_edge.results import Results
from neuromast_export.native import native_engine, onnx_engine, tflite_engine

if TYPE_CHECKING:
    from neuromast_export.exporting import Exported
    from neuromast_sim.verification import Verdict
    from neuromast_train.evaluation import Evaluation

Progress = Callable[[str, int, int], None]  # a stage, its steps done, and its steps in all
File = str | PathLike[str]
Data = File | Mapping[str, ArrayLike]

ENGINES: dict[str, Callable[[stored.Model], Engine]] = {
    "native": native_engine,
    "reference": ReferenceEngine,
    "onnx": onnx_engine,
    "tflite": tflite_engine,
}


def _quiet(stage: str, done: int, total: int) -> None:
    """Show no progress."""


class Model(Predictor):
    """A trained model, ready to run from any number of threads."""

    name = "model"  # of exported files and C functions; a loaded model has its file's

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

    def export(
        self,
        folder: File,
        *,
        format: str | None = None,
        board: File | None = None,
        name: str | None = None,
    ) -> "Exported":
        """Write the model in one format, or for one board. A model too large for it is refused."""
        from neuromast_export.exporting import export

        return export(self.model, name or self.name, Path(folder), format, board)

    def verify(
        self,
        data: File | ArrayLike | None = None,
        *,
        format: str | None = None,
        board: File | None = None,
        inputs: int | None = None,
        exported: File | None = None,
        name: str | None = None,
        progress: Progress = _quiet,
    ) -> list["Verdict"]:
        """Run the exports on every target, or those of a format or board, against the reference.

        `data` is a recording, a folder of them or an array. `exported` is a folder to run in place
        of fresh exports.
        """
        from neuromast_sim import targets, verification

        chosen, verdicts = targets.choose_targets(format, board), list["Verdict"]()
        require(
            exported is None or format or board,
            "it is not clear what the exported folder holds.\nGive its --format or --board too.",
        )
        counts = verification.trial_inputs(self.model, self._counts(data), inputs)
        folder = None if exported is None else Path(exported)
        for verdict in verification.verify(self.model, name or self.name, chosen, counts, folder):
            verdicts.append(verdict)
            progress("Verifying", len(verdicts), len(chosen))
        return verdicts

    def _counts(self, data: File | ArrayLike | None) -> list[NDArray[np.int16]]:
        if isinstance(data, str | PathLike):
            recordings = list(map(read_recording, recordings_at(Path(data))))
        else:
            recordings = [] if data is None else [Recording("the data", as_rows(data)[0])]
        counts = []
        for recording in recordings:
            self.admit(recording)
            with about(recording.name):
                counts.append(self.model.scaling.counts(recording.values))
        return counts

    def __repr__(self) -> str:
        return f"Model({self.model.task}, {self.model.recipe}, classes={list(self.classes)})"


def load(path: File, engine: str = "native") -> Model:
    """Return the model in a file, checked, compiled and self-tested."""
    start = choose("engine", engine, ENGINES)
    model = read_model(Path(path))
    with about(path):
        loaded = Model(start(model))
    loaded.name = Path(path).stem
    return loaded


def train(
    task: str,
    data: Data,
    *,
    recipe: str = "auto",
    learner: Any = "rprop",
    seed: int = 0,
    background: str | None = None,
    board: File | None = None,
    progress: Progress | None = None,
    **instrument: Any,
) -> Model:
    """Return a model trained on a data folder, or on arrays by class name.

    `learner` is a name, or a scikit-learn pipeline that ends in an MLP or logistic regression.
    For `echo`, the `instrument` keywords are `sample_interval_s`, `range_zero_sample` and
    `refractive_index`.
    """
    from neuromast_export.boards import read_board
    from neuromast_train import training
    from neuromast_train.dataset import as_dataset

    options = training.Options(
        recipe, learner, seed, background, read_board(board) if board else None
    )
    return Model(
        native_engine(
            training.train(task, as_dataset(data), options, progress or _quiet, **instrument)
        )
    )


def simulate(task: str, folder: File, *, seed: int = 0, **settings: Any) -> list[Path]:
    """Write simulated recordings as a data folder, and return their paths."""
    from neuromast_sim.tasks import SIMULATORS

    return choose("task", task, SIMULATORS)(Path(folder), seed, **settings)
