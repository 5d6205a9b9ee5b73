import numpy as np
import pytest

from neuromast_sim.lidar import WATERS, Lidar, Scene, Target, simulate
from support.tank import shots_of

STILL = {"jitter_samples": 0, "energy_noise": 0, "bits": 16}


def mean_shot(name, lidar=None, **scene):
    return shots_of(name, 400, lidar=STILL | (lidar or {}), **scene).mean(0)


def test_the_tank_is_as_published():
    water, glass, bubbles = map(mean_shot, ("water", "glass", "bubbles"))
    target = slice(28, 33)
    assert Lidar().metres_a_sample == pytest.approx(0.225, abs=1e-3)
    assert bubbles[target].max() == pytest.approx(water.max(), rel=0.15)
    assert water[target].max() < glass[target].max() < water.max()
    assert shots_of("water", 50)[:, 200:].std() == pytest.approx(0.01 * water.max(), rel=0.35)


@pytest.mark.parametrize("water", WATERS.values())
def test_the_water_return_follows_the_lidar_equation(water):
    shot = mean_shot("water", {"energy": 15}, water=water)
    near, far = (samples * Lidar().metres_a_sample for samples in (12, 16))
    expected = (near / far) ** 2 * np.exp(-2 * water.attenuation * (far - near))
    assert shot[36] / shot[32] == pytest.approx(expected, rel=0.05)


@pytest.mark.parametrize("name", ["wall", "seabed", "surface"])
def test_a_hard_target_stands_at_its_range_and_hides_the_water_behind(name):
    shot = mean_shot(name, range_m=4.5)
    assert 30 + shot[30:].argmax() == 40
    assert abs(shot[50:60].mean()) < 0.3


def test_noise_grows_with_light_by_the_excess_factor():
    dark, sunlit = (shots_of("water", 100, sunlight_counts=c)[:, 200:] for c in (0, 1000))
    assert sunlit.mean() == pytest.approx(1000, abs=1)
    assert sunlit.var() - dark.var() == pytest.approx(
        1000 * 0.025 * (0.03 * 50 + 0.97 * 1.98), rel=0.05
    )


def test_density_drifts_in_time():
    peaks = shots_of("bubbles", 3000, lidar=STILL)[:, 28:33].sum(1)
    assert np.corrcoef(peaks[:-1], peaks[1:])[0, 1] > 0.4
    assert abs(np.corrcoef(peaks[:-200], peaks[200:])[0, 1]) < 0.2


def test_empty_triggers_misses_jitter_and_saturation():
    shots = simulate(Lidar(), Scene(Target.BUBBLES), 3000, np.random.default_rng(0))
    assert np.array_equal(shots.counts.max(1) > 100, shots.has_signal)
    assert np.mean(~shots.has_signal) == pytest.approx(0.04, abs=0.015)
    missed = shots.counts[shots.has_signal & ~shots.on_target]
    assert len(missed) / 3000 == pytest.approx(0.05, abs=0.015)
    assert missed.sum(1).mean() == pytest.approx(shots_of("water", 300).sum(1).mean(), rel=0.03)
    assert np.ptp(missed.argmax(1)) in (8, 9)
    assert shots_of("wall", 5).max() == 2047
    assert shots_of("wall", 5, lidar={"polarity": -1, "bits": 8}).min() == -128
