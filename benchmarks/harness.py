"""Timing, tables and data that the benchmarks share."""

import os
import time
from pathlib import Path

import numpy as np

from neuromast_sim.lidar import Lidar, Scene, Target, simulate
from neuromast_sim.scenarios import TANK_CLASSES

DATA = Path(os.environ.get("NEUROMAST_DATA", Path(__file__).parents[2] / "shared" / "data"))


def real_sets():
    """Yield the folder of each labelled set of real echoes."""
    folders = sorted(path.parent for path in DATA.glob("echo/*/train"))
    if not folders:
        print(f"Skipped the real recordings: there are none in {DATA} (NEUROMAST_DATA).\n")
    yield from folders


def load(folder):
    return {path.stem: np.load(path) for path in sorted(folder.glob("*.npy"))}


def stacked(arrays):
    """Return arrays by class as rows and their labels."""
    labels = np.repeat(list(arrays), [len(rows) for rows in arrays.values()])
    return np.concatenate(list(arrays.values())), labels


def tank(count, rng, lidar=None, on_target=False, **scene):
    """Return simulated shots by class: all of them, or those with signal that hit their target."""
    shots = {
        name: simulate(lidar or Lidar(), Scene(Target(name), **scene), count, rng)
        for name in TANK_CLASSES
    }
    return {name: s.counts[s.on_target] if on_target else s.counts for name, s in shots.items()}


def fastest(jobs, rounds=7):
    """Return each job's least time in seconds, taking turns so that all meet the same load."""
    times = [float("inf")] * len(jobs)
    for _ in range(rounds):
        for at, job in enumerate(jobs):
            start = time.perf_counter()
            job()
            times[at] = min(times[at], time.perf_counter() - start)
    return times


def print_table(title, header, rows):
    print(f"### {title}\n")
    for row in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(map(str, row)) + " |")
    print(flush=True)
