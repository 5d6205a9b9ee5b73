"""Train in the simulated tank; test there, under drift, in other water and on unseen echoes."""

from dataclasses import replace

import numpy as np

import neuromast
from benchmarks import stock
from benchmarks.harness import print_table, stacked, tank
from neuromast_sim import scenarios
from neuromast_sim.lidar import WATERS, Scene, Target, simulate
from neuromast_train.compiled import describe

SEEDS = (10, 11, 12)


def _away(scene_of, rng):
    """Return on-target shots from many days, each with its own scene, energy and offset."""
    arrays = {}
    for name in scenarios.TANK_CLASSES:
        days = [
            simulate(scenarios.other_day(rng), scene_of(Target(name)), 10, rng) for _ in range(100)
        ]
        shots = scenarios.joined(days)
        arrays[name] = shots.counts[shots.on_target]
    return stacked(arrays)


def _tests(rng):
    tests = {"The tank": stacked(tank(3000, rng, on_target=True))}
    tests["Energy and offset drift"] = _away(Scene, rng)
    elsewhere = {
        f"... and range, density, {name} water": _away(
            lambda target, water=water: replace(scenarios.open_water(target, rng), water=water), rng
        )
        for name, water in WATERS.items()
    }
    together = tuple(np.concatenate(parts) for parts in zip(*elsewhere.values(), strict=True))
    return {**tests, **elsewhere, "The three waters together": together}


def _one_seed(seed):
    rng = np.random.default_rng(seed)
    training = tank(600, rng)
    auto, classic = (
        neuromast.train("echo", training, recipe=r, seed=seed) for r in ("auto", "classic")
    )

    def conditioned(shots):
        return describe(classic.model.front_end, classic.model.pipeline.front, shots)[0] * 1.0

    shots, labels = stacked(training)
    valid = classic.predict(shots).label != "invalid"
    peers = [
        [form.fit(conditioned(shots[valid]), labels[valid]) for form in stock.forms(name, seed)]
        for name in stock.NAMES
    ]
    scores = {
        test: [
            np.mean(auto.predict(x).best == y),
            *(max(form.score(conditioned(x), y) for form in forms) for forms in peers),
            np.mean(classic.predict(x).best == y),
            np.mean(auto.predict(x).label == "unknown"),
        ]
        for test, (x, y) in _tests(rng).items()
    }
    unseen = [
        np.mean(auto.predict(scenarios.unseen_shots(kind, 250, rng).counts).label == "unknown")
        for kind in scenarios.UNSEEN_KINDS
    ]
    return scores, unseen


def run():
    scores, unseen = zip(*map(_one_seed, SEEDS), strict=True)
    rows = [
        [test, *(f"{share:.1%}" for share in np.mean([run[test] for run in scores], axis=0))]
        for test in scores[0]
    ]
    header = ["Test", "`auto`", *stock.NAMES, "`classic`", "`auto` says `unknown`"]
    print_table("Simulated shots", header, rows)
    shares = [f"{share:.1%}" for share in np.mean(unseen, axis=0)]
    print_table("Unseen kinds of echo", ["", *scenarios.UNSEEN_KINDS], [["`unknown`", *shares]])
