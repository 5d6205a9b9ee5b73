"""Named sets of simulated lidar recordings, for `simulate`, the tests and the benchmarks."""

from dataclasses import replace

import numpy as np

from neuromast_sim.lidar import WATERS, Lidar, Scene, Shots, Target, simulate

TANK_CLASSES = ("bubbles", "glass", "water")
UNSEEN_KINDS = ("wall", "seabed", "surface", "ringing")


def joined(recordings: list[Shots]) -> Shots:
    """Return recordings end to end."""
    return Shots(
        np.concatenate([shots.counts for shots in recordings]),
        np.concatenate([shots.has_signal for shots in recordings]),
        np.concatenate([shots.on_target for shots in recordings]),
    )


def other_day(rng: np.random.Generator) -> Lidar:
    """Return the tank's lidar with its energy and offset drifted."""
    return Lidar(energy=rng.uniform(0.5, 1.6), offset_counts=rng.uniform(-60, 60))


def open_water(target: Target, rng: np.random.Generator) -> Scene:
    """Return a scene whose range, bubble density and water are unlike the tank's."""
    return Scene(
        target,
        water=list(WATERS.values())[rng.integers(len(WATERS))],
        range_m=rng.uniform(1.6, 2.8),
        void_fraction=Scene.void_fraction * np.exp(rng.uniform(np.log(0.4), np.log(2.5))),
    )


def unseen(kind: str, lidar: Lidar, rng: np.random.Generator) -> Scene:
    """Return a scene with a kind of echo that the tank does not have, strong enough to show."""
    if kind == "ringing":
        return Scene(ringing_counts=rng.uniform(100, 600))
    scene = Scene(Target(kind), range_m=rng.uniform(1.2, 7))
    if kind == "wall" and rng.random() < 0.5:
        # Water hides any real wall past 10 m or so. These stand in for echoes late in the record.
        far_m = rng.uniform(
            7, (lidar.samples - lidar.range_zero_sample - 8) * lidar.metres_a_sample
        )
        loss = (far_m / 7) ** 2 * np.exp(2 * scene.water.attenuation * (far_m - 7))
        return replace(scene, range_m=far_m, reflectance=0.1 * loss * rng.uniform(1, 8))
    return scene


def unseen_shots(kind: str, scenes: int, rng: np.random.Generator) -> Shots:
    """Return a few shots from each of many scenes of one unseen kind."""
    lidar = Lidar(empty_share=0)
    return joined([simulate(lidar, unseen(kind, lidar, rng), 4, rng) for _ in range(scenes)])
