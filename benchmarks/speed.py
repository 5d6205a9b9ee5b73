"""Raw shots to labels on one thread, beside NumPy and onnxruntime."""

import numpy as np

import neuromast
from benchmarks.harness import fastest, print_table, stacked, tank
from benchmarks.numpy_peer import AutoPeer, ClassicPeer

PEERS = {"classic": ClassicPeer, "auto": AutoPeer}
CHUNKS = (256, 512, 1024, 2048, 4096)


def _row(recipe, job, count, ours, theirs):
    mine, *others = fastest([ours, *theirs])
    cells = [f"{seconds / count * 1e9:,.0f}" for seconds in (mine, min(others))]
    return [f"`{recipe}`", job, *cells, f"{min(others) / mine:.1f}x"]


def compare(recipe, model, shots):
    """Return a table row for each way of calling."""
    peer = PEERS[recipe](model.model)
    some, few = shots[:10_000], list(shots[:3000])
    labels = model.predict(some).label
    assert np.mean(peer.batch(some, 1024) == labels) > 0.98
    assert np.mean(np.array([peer.one(shot) for shot in few]) == labels[: len(few)]) > 0.98
    batches = {f"{n:,} shots": shots[:n] for n in (100, 10_000, len(shots))}
    batches["10,000 shots as float32"] = some.astype(np.float32)
    rows = [
        _row(
            recipe,
            job,
            len(batch),
            lambda batch=batch: model.predict(batch).label,
            [lambda batch=batch, chunk=chunk: peer.batch(batch, chunk) for chunk in CHUNKS],
        )
        for job, batch in batches.items()
    ]
    ours = lambda: [model.predict(shot).label for shot in few]  # noqa: E731
    return [_row(recipe, "one shot", len(few), ours, [lambda: [*map(peer.one, few)]]), *rows]


def run():
    rng = np.random.default_rng(40)
    training = tank(600, rng)
    shots = np.resize(rng.permutation(stacked(tank(10_000, rng))[0]), (500_000, 512))
    rows = []
    for recipe in PEERS:
        rows += compare(recipe, neuromast.train("echo", training, recipe=recipe), shots)
    header = ["Recipe", "Call", "Neuromast, ns a shot", "NumPy + onnxruntime", "Ratio"]
    print_table("Prediction speed", header, rows)
