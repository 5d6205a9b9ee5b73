"""Simulated lidar recordings as a data folder."""

import io
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from neuromast_edge.errors import choose, require, require_seed
from neuromast_edge.files import write_atomically
from neuromast_edge.readers import recordings_in
from neuromast_sim.lidar import WATERS, Lidar, Scene, Shots, Target, simulate
from neuromast_sim.scenarios import TANK_CLASSES

MAX_VALUES = 1 << 30  # in one recording
_TARGETS = {target.value: target for target in Target}


def write_recordings(
    folder: Path,
    seed: int,
    classes: Sequence[str] = TANK_CLASSES,
    recordings: int = 3,
    shots: int = 200,
    water: str = "coastal",
    **settings: Any,
) -> list[Path]:
    """Write `CLASS/simulatedN.npz`. `settings` are fields of `Lidar` and `Scene`."""
    require_seed(seed)
    targets = [choose("class", name, _TARGETS) for name in classes]
    of_lidar = {f.name: settings.pop(f.name) for f in fields(Lidar) if f.name in settings}
    lidar, optics = Lidar(**of_lidar), choose("water", water, WATERS)
    scenes = [Scene(target, optics, **settings) for target in targets]
    require(
        recordings > 0 and 0 < shots * lidar.samples <= MAX_VALUES,
        f"cannot simulate {recordings} recordings of {shots} shots.\n"
        f"Ask for one or more, of 1 to {MAX_VALUES // lidar.samples:,} shots each.",
    )
    for path in recordings_in(folder):
        require(
            path.match("simulated*.npz"),
            f"{folder}: it holds real recordings, such as {path.relative_to(folder)}.\n"
            "Name another folder, so that training does not mix the two.",
        )
    paths = []
    for scene in scenes:
        for number in range(1, recordings + 1):
            rng = np.random.default_rng([seed, list(Target).index(scene.target), number])
            paths.append(folder / scene.target.value / f"simulated{number}.npz")
            write_atomically(paths[-1], _npz(lidar, simulate(lidar, scene, shots, rng)))
    return paths


def _npz(lidar: Lidar, shots: Shots) -> bytes:
    content = io.BytesIO()
    np.savez(
        content,
        shots=shots.counts,
        on_target=shots.on_target,
        sample_interval_s=lidar.sample_interval_s,
        range_zero_sample=lidar.range_zero_sample,
    )
    return content.getvalue()
