"""`neuromast demo`: the main job, as the commands that a user would type."""

import shlex
import sys
import time
from pathlib import Path

import numpy as np

from neuromast import api
from neuromast.cli.main import main
from neuromast.cli.predict import json_lines
from neuromast_edge.errors import require
from neuromast_edge.files import write_atomically
from neuromast_edge.readers import read_recording

_MARK = ".neuromast-demo"
_TIMED_SHOTS = 200_000


def run(output: Path = Path("demo")) -> int:
    train, test, model = output / "train", output / "test", output / "wake.nm"
    require(
        (output / _MARK).exists() or not any(path.exists() for path in (train, test, model)),
        f"{output}: it holds files that the demo would overwrite.\nName a new folder with -o.",
    )
    write_atomically(output / _MARK, b"")
    steps: list[tuple[str, list[object]]] = [
        (
            "Simulate a tank with bubbles, a glass plate or water alone",
            ["simulate", "echo", "-o", train],
        ),
        (
            "Simulate another day, with a weaker laser and an offset",
            ["simulate", "echo", "-o", test, "--seed", 1, "--energy", 0.7, "--offset", 40],
        ),
        ("Train", ["train", "echo", train, "-o", model, "--background", "water"]),
        (
            "Score the other day (empty triggers and shots that miss the bubbles are off target)",
            ["evaluate", model, test],
        ),
    ]
    board, firmware = ["--board", "stm32f405"], output / "stm32f405"
    last_steps: list[tuple[str, list[object]]] = [
        ("Build firmware for a microcontroller", ["export", model, "-o", firmware, *board]),
        (
            "Check on an emulated one that those files give the same answers",
            ["verify", model, test, *board, "--exported", firmware],
        ),
    ]
    if status := _run(steps):
        return status
    _classify(model, test / "bubbles" / "simulated1.npz")
    return _run(last_steps)


def _run(steps: list[tuple[str, list[object]]]) -> int:
    for purpose, words in steps:
        _announce(purpose, words)
        if status := main(list(map(str, words))):
            return status
    return 0


def _announce(purpose: str, words: list[object]) -> None:
    sys.stdout.flush()
    print(f"\n# {purpose}\n$ neuromast {shlex.join(map(str, words))}", file=sys.stderr)


def _classify(path: Path, file: Path) -> None:
    _announce("Classify new shots (the first three lines)", ["predict", path, file])
    model, shots = api.load(path), read_recording(file).values
    print(json_lines(str(file), 0, model.predict(shots[:3])), end="")
    many = np.resize(shots, (_TIMED_SHOTS, shots.shape[1]))
    start = time.perf_counter()
    model.predict(many)
    rate = _TIMED_SHOTS / (time.perf_counter() - start)
    print(
        f"\nThis computer classifies {rate / 1e6:.1f} million of these shots a second on one core."
    )
