"""What a model trained in the simulated tank does there and elsewhere."""

import numpy as np
import pytest

import neuromast
from neuromast_sim import scenarios
from neuromast_sim.lidar import WATERS, Lidar, Scene, simulate
from support.tank import clean_tank, share, shots_of


def test_the_tank(auto):
    assert share(auto, clean_tank(1000)) >= 0.991
    assert auto.training.changed_by_quantising <= 0.002 * auto.training.scored


@pytest.mark.parametrize(("learner", "least"), [("bp", 0.99), ("competitive", 0.95)])
def test_the_other_learners(model_path, learner, least):
    assert share(neuromast.load(model_path("auto", learner)), clean_tank(300), "best") >= least


def test_classic_is_the_published_network(model_path):
    model = neuromast.load(model_path("classic"))
    components, hidden, outputs = (layer.outputs for layer in model.model.classifier.network.layers)
    assert (components, outputs) == (2, 1) and 3 <= hidden <= 12
    results = model.predict(np.concatenate([*clean_tank(200).values()]))
    unit = 2.0 ** model.model.classifier.network.layers[-1].fraction_bits
    miss = np.abs(results.scores / unit - [1, -1, 0]).min(1)
    clear = (results.label != "invalid") & (np.abs(miss - 0.2) > 0.001)
    assert np.array_equal((results.label == "unknown")[clear], miss[clear] > 0.2)


@pytest.mark.parametrize(("energy", "offset"), [(0.5, -150), (1.6, 100), (2.2, -400)])
def test_energy_and_offset_may_drift(auto, energy, offset):
    assert share(auto, clean_tank(300, lidar={"energy": energy, "offset_counts": offset})) >= 0.98


def test_sunlight(auto):
    assert share(auto, clean_tank(300, sunlight_counts=300)) >= 0.96


@pytest.mark.parametrize("water", ["clear", "coastal"])
@pytest.mark.parametrize("range_m", [1.7, 2.7])
def test_other_ranges_and_waters(auto, water, range_m):
    assert share(auto, clean_tank(200, water=WATERS[water], range_m=range_m), "best") >= 0.95


def test_turbid_water_raises_no_alarm(auto):
    labels = auto.predict(shots_of("water", 300, water=WATERS["harbour"])).label
    assert np.isin(labels, ["water", "unknown"]).mean() >= 0.98


@pytest.mark.parametrize("kind", scenarios.UNSEEN_KINDS)
def test_unseen_echoes_are_unknown(auto, kind):
    shots = scenarios.unseen_shots(kind, 100, np.random.default_rng(3)).counts
    assert np.mean(auto.predict(shots).label == "unknown") >= 0.95


@pytest.mark.parametrize("range_m", [0.5, 1.0, 1.5, 2.2, 3.0, 5.0, 8.0])
def test_a_wall_is_unknown_however_near(auto, range_m):
    assert np.mean(auto.predict(shots_of("wall", 100, range_m=range_m)).label == "unknown") >= 0.95


def test_an_echo_anywhere_in_the_record_is_unknown(auto):
    places = np.r_[0:12, 40:512]
    shots = shots_of("water", len(places))
    shots += (500 * np.exp(-0.5 * (np.arange(512) - places[:, None]) ** 2)).astype(np.int16)
    assert np.mean(auto.predict(shots).label == "unknown") >= 0.99


@pytest.mark.parametrize("offset", [0, 500])
def test_only_shots_without_signal_are_invalid(auto, offset):
    lidar = Lidar(empty_share=1, offset_counts=offset)
    assert set(
        auto.predict(simulate(lidar, Scene(), 300, np.random.default_rng(0)).counts).label
    ) == {"invalid"}
    for energy in 0.25, 4, 1000:
        shots = shots_of("bubbles", 100, lidar={"energy": energy, "offset_counts": offset})
        assert "invalid" not in auto.predict(shots).label


@pytest.mark.parametrize(
    ("name", "range_m"), [("glass", 1.9), ("glass", 2.8), ("bubbles", 2.2), ("wall", 7)]
)
def test_range_is_free_of_jitter(auto, name, range_m):
    ranges = auto.predict(shots_of(name, 200, range_m=range_m)).figures["range_m"]
    # A plume shades its own far side, so its echo peaks up to a plume's width short of its middle.
    assert ranges.mean() == pytest.approx(range_m, abs=Scene.plume_m if name == "bubbles" else 0.15)
    assert ranges.std() < 0.1  # the jitter alone is 0.5 m


def test_the_background_has_no_range(auto):
    results = auto.predict(shots_of("water", 200))
    assert np.isnan(results.figures["range_m"][results.label == "water"]).all()
