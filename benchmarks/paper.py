"""The published experiments, on the `classic` recipe and the simulated tank.

As published: 300 shots a class to train and 200 to test, and a shot counts only when the output is
within 0.2 of its target. Shots that the gate drops or that miss the bubbles are left out.
"""

import time

import numpy as np
from sklearn.decomposition import PCA

from benchmarks.harness import print_table, stacked, tank
from neuromast_edge.kernels.decision import INVALID, LABEL
from neuromast_edge.scaling import Scaling
from neuromast_edge.tasks import TASKS
from neuromast_sim.lidar import Lidar, Scene
from neuromast_sim.scenarios import TANK_CLASSES
from neuromast_train.candidate import fit_plan
from neuromast_train.compiled import describe
from neuromast_train.learners import BPClassifier, RpropClassifier
from neuromast_train.recipe import Brief
from neuromast_train.samples import Samples
from neuromast_train.tasks.echo_classic import ClassicRecipe

FRONT_END = TASKS["echo"].front_ends["classic"]
REPEATS = 7


def _draw(count, rng, **conditions):
    shots, names = stacked(tank(count, rng, on_target=True, **conditions))
    labels = np.unique(names, return_inverse=True)[1]
    return Samples(shots, labels, labels)


def _trial(seed, design=None, learner="rprop", **conditions):
    """Return the share recognised, and the share whose nearest target is right."""
    rng = np.random.default_rng(seed)
    brief = Brief(TANK_CLASSES, Scaling(0.0, 1.0, True, 2047.0), learner, seed)
    recipe, test = (
        ClassicRecipe(_draw(320, rng, **conditions), brief),
        _draw(215, rng, **conditions),
    )
    results = fit_plan(recipe, FRONT_END, recipe.start().designed(**design or {})).run(test.counts)[
        0
    ]
    valid = results[:, LABEL] != INVALID
    return (results[valid, :2] == test.labels[valid, None]).mean(0)


def _mean(repeats=REPEATS, **settings):
    return [f"{share:.1%}" for share in np.mean([_trial(s, **settings) for s in range(repeats)], 0)]


def _convergence(estimator):
    """Return the median epochs, final error and seconds, and how many runs met the goal."""
    runs = []
    for seed in range(REPEATS):
        samples = _draw(320, np.random.default_rng(seed))
        recipe = ClassicRecipe(samples, Brief(TANK_CLASSES, Scaling(0.0, 1.0, True, 2047.0), "", 0))
        features, results = describe(FRONT_END, recipe.front(None), samples.counts)
        valid = results[:, LABEL] != INVALID
        inputs = PCA(2).fit_transform(features[valid] * 1.0)
        learner = estimator(
            hidden=(12,), activation="sigmoid", loss="squared", targets=[[1], [-1], [0]],
            decay=0, max_epochs=5000, goal=0.001, random_state=seed,
        )  # fmt: skip
        start = time.perf_counter()
        learner.fit(2 * inputs / np.linalg.norm(inputs.std(0)), samples.labels[valid])
        runs.append((learner.loss_curve_, time.perf_counter() - start))
    errors = np.median(
        [[curve[min(at, len(curve) - 1)] for at in (415, 5000)] for curve, _ in runs], 0
    )
    met = sum(curve[-1] <= 0.001 for curve, _ in runs)
    seconds = np.median([seconds for _, seconds in runs])
    return [*(f"{error:.4f}" for error in errors), f"{met} of {REPEATS}", f"{seconds:.2f}"]


def run():
    shares = ["Recognised", "Nearest target right"]
    print_table(
        "Rprop and momentum BP",
        ["Learner", "Error at epoch 415", "At the end", "Reached 0.001", "Seconds", *shares],
        [
            ["Rprop", *_convergence(RpropClassifier), *_mean()],
            ["BP, momentum and adaptive rate", *_convergence(BPClassifier), *_mean(learner="bp")],
        ],
    )
    for title, field, values in [
        ("Hidden units", "hidden", range(3, 13)),
        ("Components", "components", (1, 2, 3, 5, 10, 20)),
    ]:
        columns = zip(*(_mean(design={field: value}) for value in values), strict=True)
        print_table(
            title, [title, *values], [[n, *c] for n, c in zip(shares, columns, strict=True)]
        )
    ranges = (1.6, 2.2, 2.8)
    rows = [
        [
            f"{density} density, energy {energy}",
            *(
                _mean(3, lidar=Lidar(energy=energy), range_m=r, void_fraction=void)[0]
                for r in ranges
            ),
        ]
        for density, void in (("High", Scene.void_fraction), ("Low", 0.4 * Scene.void_fraction))
        for energy in (1.0, 1.3)
    ]
    print_table("Range, density and energy", ["Recognised", *(f"{r} m" for r in ranges)], rows)
