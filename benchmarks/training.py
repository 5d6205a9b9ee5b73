"""Time to train: Rprop beside scikit-learn's MLP on the same inputs, and the whole of `auto`."""

import time

import numpy as np
from sklearn.decomposition import PCA
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

import neuromast
from benchmarks import stock  # noqa: F401  (it silences the MLP's convergence warnings)
from benchmarks.harness import load, print_table, real_sets, stacked, tank
from neuromast_train.learners import RpropClassifier

SEEDS = range(5)
EPOCHS = (5, 10, 20, 35, 50, 75, 100, 150, 200, 400, 1000)


def _timed(make, train, test):
    """Return the mean test accuracy and seconds to fit."""
    runs = []
    for seed in SEEDS:
        start = time.perf_counter()
        learner = make(seed).fit(*train)
        seconds = time.perf_counter() - start
        runs.append((learner.score(*test), seconds))
    return np.mean(runs, axis=0)


def _first_to_reach(goal, make, train, test):
    for epochs in EPOCHS:
        accuracy, seconds = _timed(lambda seed, n=epochs: make(n, seed), train, test)
        if accuracy >= goal:
            return seconds
    return float("inf")


def _race(name, train, test):
    """Both learners stop at the first epoch count that gets within half a point of the MLP."""
    features = make_pipeline(StandardScaler(), PCA(16, random_state=0)).fit(train[0] * 1.0)
    train, test = ((features.transform(x * 1.0).astype("f"), y) for x, y in (train, test))
    accuracy, default = _timed(lambda seed: MLPClassifier((32,), random_state=seed), train, test)
    goal = accuracy - 0.005

    def mlp(solver):
        return lambda n, seed: MLPClassifier((32,), solver=solver, max_iter=n, random_state=seed)

    def rprop(epochs, seed):
        return RpropClassifier(
            hidden=(32,), activation="relu", max_epochs=epochs, random_state=seed
        )

    stopped = min(_first_to_reach(goal, mlp(solver), train, test) for solver in ("adam", "lbfgs"))
    ours = _first_to_reach(goal, rprop, train, test)
    times = [f"{seconds * 1e3:,.1f}" for seconds in (ours, default, stopped)]
    return [name, f"{accuracy:.3f}", *times, f"{default / ours:.0f}x / {stopped / ours:.1f}x"]


def run():
    rng = np.random.default_rng(50)
    sets = {f"`{f.name}`": (load(f / "train"), load(f / "test")) for f in real_sets()}
    sets["Simulated tank"] = tank(3334, rng), tank(1000, rng)
    with threadpool_limits(1):
        rows = [_race(name, stacked(train), stacked(test)) for name, (train, test) in sets.items()]
    header = ["Set", "MLP's accuracy", "Rprop, ms", "MLP by default", "MLP stopped early", "Ratios"]
    print_table("Rprop and scikit-learn's MLP", header, rows)

    neuromast.train("echo", tank(20, rng))  # builds the kernels, if this is their first use
    counts, seconds = (1800, 10_002, 100_002), []
    for count in counts:
        data = tank(count // 3, rng)
        start = time.perf_counter()
        neuromast.train("echo", data)
        seconds.append(f"{time.perf_counter() - start:.0f}")
    print_table("Training `auto`", ["Shots", *(f"{n:,}" for n in counts)], [["Seconds", *seconds]])
