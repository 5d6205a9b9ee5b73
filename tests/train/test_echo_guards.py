"""`invalid`, `unknown` and ranges, on plain shots that owe nothing to the simulator."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pytest

import neuromast

CLASSES = ("water", "bubbles", "glass")
SHOTS = 200


def bell(at, width=1.5):
    return np.exp(-0.5 * (at / width) ** 2)


ECHOES = {
    "water": np.zeros_like,
    "bubbles": lambda at: 0.4 * bell(at, 4.5),
    "glass": bell,
    "surface": lambda at: 0.8 * bell(at) + 0.5 * bell(at - 8) + 0.3 * bell(at - 16),
    "ringing": lambda at: np.sin(at * 1.25) * np.exp(-np.abs(at) / 20) * (at > 0) / 6,
}


@dataclass(frozen=True)
class Rig:
    """Heights are in counts of a 12-bit digitiser."""

    first_return: float = 1000
    target: float = 600
    noise: float = 5
    offset: float = 300
    energy: float = 1

    def shots(self, kind, place=None, seed=1):
        rng = np.random.default_rng([seed, *kind.encode()])
        at = np.arange(200) - rng.uniform(-1, 1, (SHOTS, 1))
        places = rng.uniform(56, 64, (SHOTS, 1)) if place is None else place
        light = self.first_return * np.where(at < 25, bell(at - 25), np.exp((25 - at) / 8))
        light += self.target * rng.uniform(0.8, 1.2, (SHOTS, 1)) * ECHOES[kind](at - places)
        light *= self.energy * rng.normal(1, 0.05, (SHOTS, 1))
        return np.rint(rng.normal(light + self.offset, self.noise)).clip(0, 4095)


PLAIN = Rig()
NOISY = Rig(noise=40)
DWARFED = Rig(first_return=100, target=1500)
UNMARKED = Rig(first_return=0)
CLIPPED = Rig(first_return=8000, target=3000)


@cache
def trained(rig):
    return neuromast.train("echo", {kind: rig.shots(kind, seed=0) for kind in CLASSES})


def labelled(rig, label, shots):
    return np.mean(trained(rig).predict(shots).label == label)


def ranges(rig, shots):
    return trained(rig).predict(shots).figures["range_samples"]


@pytest.mark.parametrize("rig", [PLAIN, DWARFED, UNMARKED, CLIPPED])
@pytest.mark.parametrize(("energy", "offset"), [(0.5, 300), (1, 100), (1.6, 400)])
def test_ordinary_shots_keep_their_labels(rig, energy, offset):
    day = replace(rig, energy=energy, offset=offset)
    assert np.mean([labelled(rig, kind, day.shots(kind)) for kind in CLASSES]) >= 0.98


def test_the_baseline_may_sink_a_little_below_the_digitiser():
    day = replace(PLAIN, offset=-30)
    assert np.mean([labelled(PLAIN, kind, day.shots(kind)) for kind in CLASSES]) >= 0.98


@pytest.mark.parametrize("rig", [NOISY, DWARFED])
def test_redrawn_copies_do_not_hide_a_far_wall(rig):
    assert labelled(rig, "unknown", replace(rig, target=12 * rig.noise).shots("glass", 180)) >= 0.95


def test_a_noisier_day_does_not_trigger_early():
    shots = replace(NOISY, noise=90, energy=2).shots("glass", 60)
    assert np.mean(np.abs(ranges(NOISY, shots) - 60) < 2) >= 0.97


def test_empty_triggers_in_training_stay_invalid():
    empty = replace(PLAIN, energy=0)
    data = {kind: PLAIN.shots(kind, seed=0) for kind in CLASSES}
    data["glass"][:140] = empty.shots("glass", seed=0)[:140]
    assert set(neuromast.train("echo", data).predict(empty.shots("water")).label) == {"invalid"}


@pytest.mark.parametrize("height", [2400, 18000])
def test_dividing_by_the_peak_does_not_hide_a_wall(height):
    assert labelled(UNMARKED, "unknown", replace(UNMARKED, target=height).shots("glass")) >= 0.95


def test_strong_targets_leave_room_in_the_bins_for_a_wall():
    # The digitiser cuts this wall to 2.5 times the plate, so only its width gives it away.
    assert labelled(DWARFED, "unknown", replace(DWARFED, target=45000).shots("glass")) >= 0.75


@pytest.mark.parametrize("place", [53, 67])
def test_a_target_may_move_a_little_with_no_first_return(place):
    assert labelled(UNMARKED, "glass", UNMARKED.shots("glass", place)) >= 0.95


@pytest.mark.parametrize("kind", ["surface", "ringing"])
@pytest.mark.parametrize("place", [31, 45, 58])
def test_many_peaks_inside_the_window_are_unknown(kind, place):
    assert labelled(PLAIN, "unknown", PLAIN.shots(kind, place)) >= 0.95


@pytest.mark.parametrize("place", [56, 60, 64])
def test_range_of_a_target_that_dwarfs_the_first_return(place):
    assert np.median(ranges(DWARFED, DWARFED.shots("bubbles", place))) == pytest.approx(
        place, abs=1
    )


def test_a_faint_plume_has_a_range_and_noise_has_none():
    assert np.mean(np.abs(ranges(NOISY, NOISY.shots("bubbles", 60)) - 60) < 4) >= 0.9
    assert np.mean(np.isnan(ranges(NOISY, NOISY.shots("water")))) >= 0.97


def test_range_of_a_clipped_wall():
    shots = replace(PLAIN, target=30000).shots("glass", 150)
    assert np.mean(ranges(PLAIN, shots)) == pytest.approx(150, abs=0.5)


@pytest.mark.parametrize("rig", [PLAIN, CLIPPED])
def test_clipped_training_shots_get_a_caution(rig):
    assert ("clipped" in " ".join(trained(rig).training.cautions)) == (rig is CLIPPED)


def test_a_wall_on_the_first_return_of_a_long_record():
    def shots(far, wall, seed):
        rng = np.random.default_rng(seed)
        at = np.arange(2000) - 100 - rng.uniform(-5, 5, (SHOTS, 1))
        light = np.where(at < 0, bell(at), np.exp(-np.abs(at) / 8) * (not wall))
        light += wall * bell(at) + far * bell(at - rng.uniform(1070, 1130, (SHOTS, 1)))
        return np.rint(rng.normal(1000 * light + 100, 5))

    model = neuromast.train("echo", {"water": shots(0, 0, 0), "glass": shots(0.6, 0, 1)})
    assert np.mean(model.predict(shots(0, 2, 2)).label == "unknown") >= 0.95
