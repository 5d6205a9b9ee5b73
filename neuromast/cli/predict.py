"""`neuromast predict`."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from neuromast import api
from neuromast_edge.kernels.decision import BEST, LABEL
from neuromast_edge.readers import recordings_at
from neuromast_edge.results import Results

_LINES = 1 << 15  # formatted at a time


def run(model: Path, inputs: Sequence[Path], engine: str = "native") -> None:
    loaded = api.load(model, engine)
    # Every file is read before any line is printed, so a bad one leaves no partial output.
    files = [file for path in inputs for file in recordings_at(path)]
    answers = [(path, loaded.predict_file(path)) for path in files]
    for path, results in answers:
        for start in range(0, len(results), _LINES):
            sys.stdout.write(json_lines(str(path), start, results[start : start + _LINES]))


def json_lines(file: str, first_index: int, results: Results) -> str:
    """Return a line for each result."""
    names = np.array([json.dumps(name) for name in results.names], object)
    columns = [
        [f'{{"file": {json.dumps(file)}, "index": '] * len(results),
        map(str, range(first_index, first_index + len(results))),
        (', "label": ' + names)[results.rows[:, LABEL]].tolist(),
        (', "best": ' + names)[results.rows[:, BEST]].tolist(),
        *(
            _members(*pair)
            for pair in {"confidence": results.confidence, **results.figures}.items()
        ),
        ["}\n"] * len(results),
    ]
    pieces = [""] * (len(columns) * len(results))
    for at, column in enumerate(columns):
        pieces[at :: len(columns)] = column
    return "".join(pieces)


def _members(key: str, values: NDArray[np.float64]) -> list[str]:
    """Format each distinct value once: there are few, and formatting floats is slow."""
    distinct, which = np.unique(values.round(3), return_inverse=True)
    texts = [f', "{key}": {"null" if np.isnan(value) else value}' for value in distinct.tolist()]
    members: list[str] = np.array(texts, object)[which].tolist()
    return members
