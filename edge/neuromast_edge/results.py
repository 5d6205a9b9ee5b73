"""Rows of integers, read as labels and figures. Each is worked out only when asked for."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from neuromast_edge.kernels.decision import BEST, CERTAIN, CONFIDENCE, LABEL, MEASURES
from neuromast_edge.model import Model
from neuromast_edge.tasks import TASKS
from neuromast_edge.validation import VERDICTS


class Legend:
    """What a model's integers stand for."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.names = (*model.classes, *VERDICTS)
        # NumPy copies items of 32 bytes much faster than those a little shorter.
        self.name_array = np.array(self.names, f"U{max(8, *map(len, self.names))}")

    def figures(self, rows: NDArray[np.int32]) -> dict[str, NDArray[np.float64]]:
        """Return the task's figures. The background class is no target, so it has none."""
        model = self.model
        figures = TASKS[model.task].figures(
            model.instrument, rows[:, MEASURES : model.scores_column]
        )
        if model.background is not None:
            for values in figures.values():
                values[rows[:, LABEL] == model.classes.index(model.background)] = np.nan
        return figures


class Result:
    """The answer for one input."""

    __slots__ = ("_legend", "row")

    def __init__(self, legend: Legend, row: Sequence[int]) -> None:
        self._legend = legend
        self.row = row

    @property
    def label(self) -> str:
        """The verdict: a class, `unknown` or `invalid`."""
        return self._legend.names[self.row[LABEL]]

    @property
    def best(self) -> str:
        """The class that the network prefers, whatever the verdict."""
        return self._legend.names[self.row[BEST]]

    @property
    def confidence(self) -> float:
        """In `best`, from 0 to 1."""
        return self.row[CONFIDENCE] / CERTAIN

    @property
    def scores(self) -> list[int]:
        """The network's integer outputs."""
        return list(self.row[self._legend.model.scores_column :])

    @property
    def figures(self) -> dict[str, float | None]:
        """The task's figures by name; None where there is no target."""
        columns = self._legend.figures(np.array([list(self.row)], np.int32))
        return {name: None if math.isnan(v[0]) else float(v[0]) for name, v in columns.items()}

    def __repr__(self) -> str:
        verdict = f"label={self.label!r}, best={self.best!r}, confidence={self.confidence}"
        return f"Result({verdict}, figures={self.figures})"


class Results:
    """The answers for many inputs: the attributes of `Result`, as arrays."""

    def __init__(self, legend: Legend, rows: NDArray[np.int32]) -> None:
        self._legend = legend
        self.rows = rows

    @property
    def label(self) -> NDArray[np.str_]:
        return self._legend.name_array.take(self.rows[:, LABEL])

    @property
    def best(self) -> NDArray[np.str_]:
        return self._legend.name_array.take(self.rows[:, BEST])

    @property
    def confidence(self) -> NDArray[np.float64]:
        return np.divide(self.rows[:, CONFIDENCE], CERTAIN, dtype=np.float64)

    @property
    def scores(self) -> NDArray[np.int32]:
        return self.rows[:, self._legend.model.scores_column :]

    @property
    def figures(self) -> dict[str, NDArray[np.float64]]:
        """The task's figures by name; NaN where there is no target."""
        return self._legend.figures(self.rows)

    @property
    def names(self) -> tuple[str, ...]:
        """The names that the label and best columns of `rows` index."""
        return self._legend.names

    def __len__(self) -> int:
        return len(self.rows)

    @overload
    def __getitem__(self, index: int) -> Result: ...
    @overload
    def __getitem__(self, index: slice | NDArray[Any]) -> "Results": ...
    def __getitem__(self, index: Any) -> "Result | Results":
        rows = self.rows[index]
        return (
            Results(self._legend, rows) if rows.ndim == 2 else Result(self._legend, rows.tolist())
        )

    def __iter__(self) -> Iterator[Result]:
        return (Result(self._legend, row) for row in self.rows.tolist())

    def __repr__(self) -> str:
        names, counts = np.unique(self.label, return_counts=True)
        return f"Results({', '.join(f'{n} {name}' for name, n in zip(names, counts, strict=True))})"
