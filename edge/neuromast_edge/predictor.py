"""From a user's array to results: check it, scale it and hand it to an engine."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from neuromast_edge.engines.base import Engine
from neuromast_edge.errors import NeuromastError, about
from neuromast_edge.recording import Recording, as_rows
from neuromast_edge.results import Legend, Result, Results
from neuromast_edge.tasks import TASKS

_INT16 = np.dtype(np.int16)
_BLOCK = 1 << 17  # values scaled at a time, which bounds memory and keeps the counts in the cache


class Predictor:
    """A model on an engine."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.model = engine.model
        self._legend = Legend(self.model)
        self._run_one = engine.run_one
        self._ready_shape = (self.model.sizes.inputs,) if self.model.scaling.is_identity else None

    def predict(self, values: ArrayLike) -> Any:
        """Return a `Result` for one input, or `Results` for rows of inputs."""
        if (
            type(values) is np.ndarray
            and values.shape == self._ready_shape
            and values.dtype is _INT16
        ):
            return Result(self._legend, self._run_one(values.tobytes()))
        rows, single = as_rows(values)
        self._admit(rows)
        if single:
            return Result(self._legend, self._run_one(self.model.scaling.counts(rows).tobytes()))
        return self._run(rows)

    def predict_recording(self, recording: Recording) -> Results:
        """Return the results for a recording; an error names its file."""
        self.admit(recording)
        with about(recording.name):
            return self._run(recording.values)

    def admit(self, recording: Recording) -> None:
        """Raise unless the recording is of the kind that the model was trained on."""
        with about(recording.name):
            TASKS[self.model.task].admit(self.model.instrument, recording)
            self._admit(recording.values)

    def _admit(self, rows: NDArray[Any]) -> None:
        needed, item = self.model.sizes.inputs, TASKS[self.model.task].item
        if rows.shape[1] != needed:
            remedy = f"Record {needed} samples a {item}, or train again on these recordings."
            raise NeuromastError(
                f"{item}s have {rows.shape[1]} samples, but the model needs {needed}.\n"
                + (f"Save one {item} a row, not one a column." if len(rows) == needed else remedy)
            )
        self.model.scaling.admit(rows)

    def _run(self, rows: NDArray[Any]) -> Results:
        scaling = self.model.scaling
        if scaling.is_identity and rows.dtype == np.int16 and rows.flags.c_contiguous:
            return Results(self._legend, self.engine.run(rows))
        results = np.empty((len(rows), self.model.columns), np.int32)
        step = max(_BLOCK // rows.shape[1], 1)
        for start in range(0, len(rows), step):
            counts = scaling.counts(rows[start : start + step], first_row=start)
            results[start : start + step] = self.engine.run(counts)
        return Results(self._legend, results)
