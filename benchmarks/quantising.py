"""What fixed point costs: the float and integer forms of each network on its held-out folds."""

import numpy as np

import neuromast
from benchmarks.harness import print_table, real_sets, tank

SEEDS = range(3)


def run():
    sets = [folder / "train" for folder in real_sets()] + [tank(600, np.random.default_rng(30))]
    rows = []
    for recipe, learner in [
        ("auto", "rprop"),
        ("auto", "bp"),
        ("auto", "competitive"),
        ("classic", "rprop"),
    ]:
        runs = [
            neuromast.train("echo", data, recipe=recipe, learner=learner, seed=seed).training
            for data in sets
            for seed in SEEDS
        ]
        costs = [100 * (run.float_balanced_accuracy - run.balanced_accuracy) for run in runs]
        changed = sum(run.changed_by_quantising for run in runs) / sum(run.scored for run in runs)
        cells = [f"{np.mean(costs):.2f}", f"{max(costs):.2f}", f"{changed:.2%}"]
        rows.append([f"`{recipe}`, {learner}", *cells])
    print_table("Quantising", ["Model", "Mean cost, points", "Worst run", "Labels changed"], rows)
