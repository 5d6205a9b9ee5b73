"""`auto` on instruments and data unlike the tank's."""

import numpy as np
import pytest

import neuromast
from neuromast_edge.model_file import encode
from support.needs import real_data
from support.tank import clean_tank, share

CONVERSIONS = {
    "negative volts": lambda x: (0.013 - x / 4096).astype(np.float32),
    "microamperes on a large offset": lambda x: 3e-3 + x * 1e-9,
    "8 bits": lambda x: (x // 8 + 20).astype(np.uint8),
    "16 bits unsigned": lambda x: (x.astype(int) * 16 + 32768).astype(np.uint16),
    "24 bits": lambda x: x.astype(np.int32) * 4096,
    "few samples": lambda x: x[:, 12:44],
}
LIDARS = {
    "late in the record": {"samples": 1000, "range_zero_sample": 850},
    "oversampled": {
        "samples": 4002,
        "sample_interval_s": 5e-11,
        "range_zero_sample": 600,
        "jitter_samples": 80,
    },
}


def pulses(places, heights, seed, first_return=600):
    """Return plain Gaussian echoes, which owe nothing to the simulator."""
    rng, at = np.random.default_rng(seed), np.arange(400)
    at = at - rng.uniform(-3, 3, (len(places), 1))
    shots = first_return * np.exp(-0.5 * ((at - 30) / 3) ** 2)
    shots += np.reshape(heights, (-1, 1)) * np.exp(
        -0.5 * ((at - np.reshape(places, (-1, 1))) / 2) ** 2
    )
    return np.rint(shots + rng.normal(100, 6, shots.shape))


@pytest.mark.parametrize("name", CONVERSIONS)
def test_other_digitisers(name):
    def converted(*arguments, **settings):
        return {key: CONVERSIONS[name](x) for key, x in clean_tank(*arguments, **settings).items()}

    model = neuromast.train("echo", converted(120))
    assert share(model, converted(200, seed=2, lidar={"energy": 0.7, "offset_counts": -30})) >= 0.97


@pytest.mark.parametrize("name", LIDARS)
def test_other_records(name):
    model = neuromast.train("echo", clean_tank(100, lidar=LIDARS[name]))
    assert share(model, clean_tank(100, seed=2, lidar=LIDARS[name] | {"energy": 1.4})) >= 0.97


def test_a_rare_target_anywhere_far_off():
    def data(seed, targets):
        places = np.random.default_rng(seed).uniform(100, 350, targets)
        return places, {"fish": pulses(places, 200, seed), "water": pulses([0] * 1000, 0, seed + 1)}

    model = neuromast.train("echo", data(0, 60)[1])
    places, test = data(2, 300)
    assert model.evaluate(test).balanced_accuracy >= 0.99
    assert np.mean(model.predict(test["fish"]).label == "fish") >= 0.9
    assert np.abs(model.predict(test["fish"]).figures["range_samples"] - places).mean() < 1


@pytest.mark.parametrize(
    "classes",
    [
        {"near": (50, 300, 600), "far": (54, 300, 600)},
        {"thin": (50, 200, 600), "dense": (50, 300, 600)},
        {"dim": (0, 0, 450), "bright": (0, 0, 600)},
        {"nothing": (0, 0, 0), "target": (200, 300, 0)},
    ],
    ids="-".join,
)
def test_classes_that_differ_only_in_what_auto_would_ignore(classes):
    def data(seed):
        return {
            name: pulses([place] * 150, height, [seed, i], first)
            for i, (name, (place, height, first)) in enumerate(classes.items())
        }

    assert share(neuromast.train("echo", data(0)), data(1)) >= 0.97


def test_the_same_seed_gives_the_same_file():
    files = [encode(neuromast.train("echo", clean_tank(30), seed=seed).model) for seed in (5, 5, 6)]
    assert files[0] == files[1] != files[2]


@pytest.mark.parametrize("recipe", ["auto", "classic"])
def test_data_with_nothing_to_learn_scores_as_chance(recipe):
    flat = {"a": np.zeros((5, 4)), "b": np.zeros((5, 4))}
    assert neuromast.train("echo", flat, recipe=recipe).training.balanced_accuracy == 0.5


@pytest.mark.parametrize(
    ("name", "least"), [("riegl_fwf", 0.83), ("icesat2_bathy", 0.87), ("uci_sonar", 0.82)]
)
def test_real_recordings(name, least):
    folder = real_data(f"echo/{name}")
    scores = neuromast.train("echo", folder / "train").evaluate(folder / "test")
    assert scores.balanced_accuracy >= least
    assert scores.invalid <= 0.02 and scores.unknown <= 0.06


def test_real_negative_going_traces_in_volts():
    folder, rng = real_data("echo/water_tank"), np.random.default_rng(0)
    traces = {path.stem[:2]: np.load(path).ravel() for path in folder.glob("[12][14]mL*.npy")}

    def repeats(energy):
        return {k: energy * x + rng.normal(0, 0.01, (40, len(x))) for k, x in traces.items()}

    model = neuromast.train("echo", repeats(1))
    assert model.model.pipeline.front.window.trace.polarity == -1
    assert share(model, repeats(0.7)) >= 0.95
    with pytest.raises(neuromast.NeuromastError, match="unit"):
        model.predict((repeats(2048)["14"]).astype(np.int16))
