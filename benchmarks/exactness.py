"""Every target against the reference, on 10,000 simulated and extreme inputs."""

import numpy as np

import neuromast
from benchmarks.harness import print_table, stacked, tank


def run():
    rng = np.random.default_rng(80)
    training, shots = tank(600, rng), stacked(tank(3000, rng))[0]
    columns = [
        neuromast.train("echo", training, recipe=recipe).verify(shots, inputs=10_000)
        for recipe in ("auto", "classic")
    ]
    rows = [
        [f"`{a.target}`", f"{a.inputs:,}", *(v.skipped or v.mismatches for v in (a, b))]
        for a, b in zip(*columns, strict=True)
    ]
    print_table("One answer", ["Target", "Inputs", "Mismatches, `auto`", "`classic`"], rows)
