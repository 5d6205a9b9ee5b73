"""Compare every target's results with the reference's, column for column."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from neuromast_edge.engines.reference import ReferenceEngine
from neuromast_edge.errors import require
from neuromast_edge.model import Model
from neuromast_export.board_files import board_files
from neuromast_export.boards import Board
from neuromast_export.exporting import format_files, identifier
from neuromast_export.extremes import extreme_inputs
from neuromast_export.formats.metadata import Files
from neuromast_sim.emulators import Missing
from neuromast_sim.machines import Job
from neuromast_sim.targets import Target

MAX_VALUES = 1 << 28
_EXTREME_SHARE = 0.1
_USUAL_INPUTS = (1000, 10_000)  # the least and most, unless the user says
_USUAL_VALUES = 1 << 23


@dataclass(frozen=True)
class Verdict:
    """How one target did. A target that failed to run has every input as a mismatch."""

    target: str
    inputs: int
    mismatches: int
    failure: str | None = None
    skipped: str | None = None


def trial_inputs(
    model: Model, recorded: Sequence[NDArray[np.int16]], count: int | None
) -> NDArray[np.int16]:
    """Return `count` inputs, shuffled: extremes, recorded ones, and variations to fill up."""
    length, rng = model.sizes.inputs, np.random.default_rng(0)
    if count is None:
        wanted = max(round(sum(map(len, recorded)) / (1 - _EXTREME_SHARE)) + 4, _USUAL_INPUTS[0])
        count = max(min(wanted, _USUAL_INPUTS[1], _USUAL_VALUES // length), 32)
    require(
        0 < count * length <= MAX_VALUES,
        f"cannot verify on {count} inputs.\nAsk for 1 to {MAX_VALUES // length:,}.",
    )
    extreme = extreme_inputs(
        length, max(round(_EXTREME_SHARE * count), min(16, count // 2), 1), rng
    )
    usual = rng.permutation(
        np.concatenate([np.reshape(model.self_test.inputs, (-1, length)), *recorded])
    )
    usual, missing = usual[: count - len(extreme)], max(count - len(extreme) - len(usual), 0)
    first, second = (usual[rng.integers(max(len(usual), 1), size=missing)] for _ in range(2))
    level, (share, gain) = np.median(first, axis=1, keepdims=True), rng.random((2, missing, 1))
    mixed = level + (first - level + share**4 * (second - first.astype(float))) * (0.4 + 1.6 * gain)
    varied = np.rint(mixed).clip(-32768, 32767).astype(np.int16)
    return rng.permutation(np.concatenate([extreme, usual, varied]))


def verify(
    model: Model,
    name: str,
    targets: Sequence[Target],
    inputs: NDArray[np.int16],
    folder: Path | None = None,
) -> Iterator[Verdict]:
    """Yield each target's verdict on fresh exports, or on the files in `folder`."""
    name = identifier(name)

    @cache
    def files_of(source: str | Board | None) -> Files:
        if source is None:
            return {}
        made = (
            board_files(model, name, source)
            if isinstance(source, Board)
            else format_files(model, name, source)
        )
        return made if folder is None else {path: _read(folder / path) for path in made}

    for target in targets:  # a missing file is the user's mistake, and should not wait
        files_of(target.source)
    expected = ReferenceEngine(model).run(inputs)
    for target in targets:
        count = min(len(inputs), max((target.max_values or inputs.size) // inputs.shape[1], 2))
        try:
            results = target.run(Job(model, name, files_of(target.source), inputs[:count]))
        except Missing as reason:
            yield Verdict(target.name, 0, 0, skipped=str(reason))
        except Exception as reason:  # whatever a runtime raises on a damaged file
            yield Verdict(
                target.name, count, count, failure=str(reason).partition("\n")[0] or "it failed"
            )
        else:
            yield Verdict(target.name, count, int((results != expected[:count]).any(1).sum()))


def _read(path: Path) -> bytes:
    require(
        path.is_file(),
        f"{path}: this file of the export is missing.\n"
        "Give the --board or --format, and any --name, that the folder was exported with.",
    )
    return path.read_bytes()
