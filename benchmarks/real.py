"""Balanced accuracy on real recordings that training never saw."""

import numpy as np
from sklearn.metrics import balanced_accuracy_score

import neuromast
from benchmarks import stock
from benchmarks.harness import load, print_table, real_sets, stacked

SEEDS = range(5)


def _sampling_error(confusion):
    sizes = np.sum(confusion, 1)
    recalls = np.diag(confusion) / sizes
    return np.sqrt(np.sum(recalls * (1 - recalls) / sizes)) / len(sizes)


def _row(folder):
    (x, y), (test_x, test_y) = stacked(load(folder / "train")), stacked(load(folder / "test"))
    peers = [
        np.mean([
            [balanced_accuracy_score(test_y, form.fit(x * 1.0, y).predict(test_x * 1.0))
             for form in stock.forms(name, seed)]
            for seed in SEEDS
        ], axis=0).max()
        for name in stock.NAMES
    ]  # fmt: skip
    runs = [
        neuromast.train("echo", folder / "train", seed=s).evaluate(folder / "test") for s in SEEDS
    ]
    ours = [run.balanced_accuracy for run in runs]
    classic = neuromast.train("echo", folder / "train", recipe="classic").evaluate(folder / "test")
    return [
        f"`{folder.name}`",
        f"{np.mean(ours):.3f} ({min(ours):.3f} to {max(ours):.3f})",
        *(f"{score:.3f}" for score in (*peers, classic.balanced_accuracy)),
        f"{np.mean([_sampling_error(run.confusion) for run in runs]):.3f}",
        f"{np.mean([run.unknown for run in runs]):.1%}",
    ]


def run():
    header = ["Set", "`auto`", *stock.NAMES, "`classic`", "Standard error", "`auto` says `unknown`"]
    print_table("Real recordings", header, [_row(folder) for folder in real_sets()])
