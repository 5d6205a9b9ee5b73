"""Simulated shots for tests."""

import numpy as np

from neuromast_sim.lidar import Lidar, Scene, Target, simulate
from neuromast_sim.scenarios import TANK_CLASSES


def shots_of(name, count, seed=1, lidar=None, **scene):
    """Return shots of one class that have signal and hit their target."""
    lidar = Lidar(empty_share=0, **(lidar or {}))
    rng = np.random.default_rng([seed, *name.encode()])
    return simulate(lidar, Scene(Target(name), miss_share=0, **scene), count, rng).counts


def clean_tank(count, seed=1, lidar=None, **scene):
    return {name: shots_of(name, count, seed, lidar, **scene) for name in TANK_CLASSES}


def tank(count, seed=0):
    """Return recordings as they come, with empty triggers and missed shots."""
    rng = np.random.default_rng(seed)
    return {n: simulate(Lidar(), Scene(Target(n)), count, rng).counts for n in TANK_CLASSES}


def share(model, arrays, field="label"):
    """Return the share of shots that get their class."""
    hits = [getattr(model.predict(shots), field) == name for name, shots in arrays.items()]
    return np.concatenate(hits).mean()
