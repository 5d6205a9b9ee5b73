"""Whole commands, from start to exit, beside a script on NumPy and onnxruntime."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import neuromast
from benchmarks.harness import fastest, print_table, stacked, tank
from benchmarks.numpy_peer import onnx_graph

# It prints less than `predict` does: no best class, confidence or range.
SCRIPT = """
import sys, numpy as np
from pathlib import Path
from benchmarks.numpy_peer import AutoPeer
from neuromast_edge.model_file import read_model
model, graph, file = sys.argv[1:]
shots = np.load(file, "r") if file.endswith("npy") else np.loadtxt(file, np.int16, delimiter=",")
labels = AutoPeer(read_model(Path(model)), Path(graph).read_bytes()).batch(np.asarray(shots), 1024)
rows = enumerate(labels.tolist())
print("\\n".join([f'{{"file": "{file}", "index": {i}, "label": "{n}"}}' for i, n in rows]))
"""


def _job(*arguments):
    command = [sys.executable, *map(str, arguments)]
    return lambda: subprocess.run(command, stdout=subprocess.DEVNULL, check=True)


def run():
    rng = np.random.default_rng(60)
    trained, shots = neuromast.train("echo", tank(600, rng)), stacked(tank(3000, rng))[0]
    rows = []
    with tempfile.TemporaryDirectory() as name:
        model, graph = Path(name, "wake.nm"), Path(name, "wake.onnx")
        trained.save(model)
        graph.write_bytes(onnx_graph(trained.model))
        for count, suffix in (100, ".npy"), (1_000_000, ".npy"), (20_000, ".csv"):
            file, rows_of_shots = Path(name, "shots" + suffix), np.resize(shots, (count, 512))
            if suffix == ".csv":
                np.savetxt(file, rows_of_shots, "%d", ",")
            else:
                np.save(file, rows_of_shots)
            jobs = (
                _job("-m", "neuromast", "predict", model, file),
                _job("-c", SCRIPT, model, graph, file),
            )
            ours, theirs = fastest(jobs, rounds=3)
            cells = [f"{ours:.2f}", f"{theirs:.2f}", f"{theirs / ours:.1f}x"]
            rows.append([f"`predict`, {count:,} shots in `{suffix}`", *cells])
    print_table("Commands", ["Command", "Neuromast, s", "Script", "Ratio"], rows)
