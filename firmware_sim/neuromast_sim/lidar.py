"""A physical model of an underwater APD lidar; docs/simulator.md has the equations."""

import math
from dataclasses import dataclass
from enum import Enum

import numpy as np
from numpy.typing import NDArray
from scipy import signal

from neuromast_edge.errors import require
from neuromast_edge.tasks.echo import LIGHT_M_S, MAX_SAMPLES, MIN_SAMPLES, WATER_INDEX

Floats = NDArray[np.float64]

_OVERSAMPLING = 4
_BUBBLE_BACKSCATTER = 233.0  # 1/m/sr per unit void fraction (Churnside 2010)
_IONISATION_RATIO = 0.03  # of a silicon APD
_BLOCK = 1 << 20  # fine samples computed at a time


def _within(record: object, **limits: tuple[float, float]) -> None:
    for name, (low, high) in limits.items():
        value = getattr(record, name)
        require(low <= value <= high, f"{name} cannot be {value}.\nUse {low:g} to {high:g}.")


@dataclass(frozen=True)
class Water:
    """Optical properties at 530 nm."""

    absorption: float  # 1/m
    scattering: float  # 1/m
    backscatter: float  # 1/m/sr, at 180 degrees

    @property
    def attenuation(self) -> float:
        """Light scattered forwards mostly stays in view, so only a part of it is lost."""
        return self.absorption + 0.2 * self.scattering


# Petzold's measurements.
WATERS = {
    "clear": Water(0.114, 0.037, 5.02e-4),
    "coastal": Water(0.179, 0.219, 1.03e-3),
    "harbour": Water(0.366, 1.824, 5.69e-3),
}


class Target(Enum):
    """What the beam meets."""

    WATER = "water"
    BUBBLES = "bubbles"
    GLASS = "glass"
    WALL = "wall"
    SEABED = "seabed"
    SURFACE = "surface"


@dataclass(frozen=True)
class Lidar:
    """The instrument. The defaults are those of the published tank experiment."""

    samples: int = 512
    sample_interval_s: float = 2e-9
    range_zero_sample: float = 20.0  # when the pulse leaves the window, without jitter
    jitter_samples: float = 4.0  # either way
    pulse_s: float = 3e-9  # full width at half maximum
    receiver_s: float = 0.8e-9  # time constant
    overlap_m: float = 0.8  # where the field of view holds 63% of the beam
    energy: float = 1.0
    energy_noise: float = 0.03  # from shot to shot
    counts_per_return: float = 1.1e6  # for O(R) beta / R^2 = 1/m^3/sr
    counts_per_electron: float = 0.025  # of a primary photoelectron
    apd_gain: float = 50.0
    noise_counts: float = 5.0
    offset_counts: float = 0.0
    bits: int = 12  # signed about 0 V, so the top is 2**(bits - 1) - 1
    polarity: int = 1
    empty_share: float = 0.04  # triggers without a pulse
    shots_a_second: float = 10.0

    def __post_init__(self) -> None:
        _within(self, samples=(MIN_SAMPLES, MAX_SAMPLES), bits=(4, 16), empty_share=(0, 1))
        _within(self, sample_interval_s=(1e-12, 1e-6), energy=(0, 1e6), offset_counts=(-1e5, 1e5))

    @property
    def metres_a_sample(self) -> float:
        return self.sample_interval_s * LIGHT_M_S / (2 * WATER_INDEX)

    @property
    def excess_noise(self) -> float:
        gain, k = self.apd_gain, _IONISATION_RATIO
        return k * gain + (1 - k) * (2 - 1 / gain)


@dataclass(frozen=True)
class Scene:
    """What is in front of the instrument for one recording."""

    target: Target = Target.WATER
    water: Water = WATERS["coastal"]
    range_m: float = 2.2
    void_fraction: float = 5e-5  # the median, in the middle of the plume
    void_spread: float = 0.4  # standard deviation of its logarithm
    void_memory_s: float = 2.0
    plume_m: float = 0.25  # standard deviation of the plume along the beam
    bubble_radius_m: float = 80e-6
    miss_share: float = 0.05  # shots that pass beside the bubbles
    reflectance: float | None = None  # 1/sr of a hard target, in place of the usual one
    sunlight_counts: float = 0.0
    ringing_counts: float = 0.0  # a burst of interference, at a random time in each shot

    def __post_init__(self) -> None:
        _within(self, range_m=(0, 1e4), void_fraction=(0, 1), miss_share=(0, 1))
        _within(self, sunlight_counts=(0, 1e5), ringing_counts=(0, 1e5))


@dataclass(frozen=True)
class Shots:
    """A simulated recording and the truth about it."""

    counts: NDArray[np.int16]
    has_signal: NDArray[np.bool_]
    on_target: NDArray[np.bool_]


@dataclass(frozen=True)
class _Surface:
    reflectance: float  # 1/sr
    transmission: float  # one way
    depth_m: float  # standard deviation along the beam
    glint: float  # standard deviation of the logarithm of the reflectance
    heave_m: float


_SURFACES = {
    Target.GLASS: _Surface(2.2e-3, 0.98, 0.0, 0.05, 0.0),
    Target.WALL: _Surface(0.3 / math.pi, 0.0, 0.0, 0.03, 0.0),
    Target.SEABED: _Surface(0.15 / math.pi, 0.0, 0.12, 0.2, 0.03),
    Target.SURFACE: _Surface(0.15, 0.0, 0.04, 0.6, 0.15),
}


def simulate(lidar: Lidar, scene: Scene, count: int, rng: np.random.Generator) -> Shots:
    """Return `count` consecutive shots."""
    has_signal = rng.random(count) >= lidar.empty_share
    hit = rng.random(count) >= (scene.miss_share if scene.target is Target.BUBBLES else 0)
    energy = lidar.energy * np.exp(rng.normal(0, lidar.energy_noise, count)) * has_signal
    void = _drifting_void(lidar, scene, count, rng) * hit
    counts = np.empty((count, lidar.samples), np.int16)
    step = max(_BLOCK // (lidar.samples * _OVERSAMPLING), 1)
    for start in range(0, count, step):
        rows = slice(start, start + step)
        light = _received(lidar, scene, void[rows], rng) * energy[rows, None]
        counts[rows] = _digitised(lidar, scene, light, rng)
    return Shots(counts, has_signal, has_signal & hit)


def _drifting_void(lidar: Lidar, scene: Scene, count: int, rng: np.random.Generator) -> Floats:
    """Return a log-normal void fraction that forgets its past in `void_memory_s`."""
    keep = math.exp(-1 / (lidar.shots_a_second * scene.void_memory_s))
    kicks = rng.normal(0, math.sqrt(1 - keep**2), count)
    drift, _ = signal.lfilter([1], [1, -keep], kicks, zi=[keep * rng.normal()])
    void: Floats = scene.void_fraction * np.exp(scene.void_spread * drift)
    return void


def _received(lidar: Lidar, scene: Scene, void: Floats, rng: np.random.Generator) -> Floats:
    """Return the lidar equation in counts, for unit energy: a row a shot."""
    cell_m = lidar.metres_a_sample / _OVERSAMPLING
    zero = lidar.range_zero_sample + lidar.jitter_samples * rng.uniform(-1, 1, (len(void), 1))
    range_m = (np.arange(lidar.samples * _OVERSAMPLING) - zero * _OVERSAMPLING) * cell_m
    backscatter = np.full(range_m.shape, scene.water.backscatter)
    depth = scene.water.attenuation * np.maximum(range_m, 0)
    if scene.target is Target.BUBBLES:
        centre_m = scene.range_m + rng.normal(0, 0.2 * scene.plume_m, (len(void), 1))
        plume = void[:, None] * np.exp(-0.5 * ((range_m - centre_m) / scene.plume_m) ** 2)
        backscatter += _BUBBLE_BACKSCATTER * plume
        depth += 1.5 / scene.bubble_radius_m * (plume.cumsum(1) - plume / 2) * cell_m
    elif scene.target in _SURFACES:
        backscatter = _with_surface(scene, backscatter, range_m, cell_m, rng)
    ahead_m = np.maximum(range_m, 1e-6)
    overlap = -np.expm1(-((ahead_m / lidar.overlap_m) ** 4))
    power = lidar.counts_per_return * overlap * backscatter / ahead_m**2 * np.exp(-2 * depth)
    response, centre = _impulse_response(lidar)
    blurred: Floats = signal.fftconvolve(power, response[None], axes=1)
    return np.maximum(blurred[:, centre::_OVERSAMPLING][:, : lidar.samples], 0)


def _with_surface(
    scene: Scene, backscatter: Floats, range_m: Floats, cell_m: float, rng: np.random.Generator
) -> Floats:
    surface, shape = _SURFACES[scene.target], (len(range_m), 1)
    behind_m = range_m - scene.range_m - rng.normal(0, surface.heave_m, shape)
    reflectance = surface.reflectance if scene.reflectance is None else scene.reflectance
    depth_m = max(surface.depth_m, 0.6 * cell_m)
    profile = np.exp(-0.5 * (behind_m / depth_m) ** 2) / (depth_m * math.sqrt(2 * math.pi))
    shadow = np.where(behind_m > 0, surface.transmission**2, 1)
    total: Floats = reflectance * np.exp(rng.normal(0, surface.glint, shape)) * profile
    return total + backscatter * shadow


def _impulse_response(lidar: Lidar) -> tuple[Floats, int]:
    """Return the pulse as the receiver passes it, and the index of the pulse's centre."""
    cell_s = lidar.sample_interval_s / _OVERSAMPLING
    half = math.ceil((2 * lidar.pulse_s + 8 * lidar.receiver_s) / cell_s)
    pulse = np.exp(-4 * math.log(2) * (np.arange(-half, half + 1) * cell_s / lidar.pulse_s) ** 2)
    response = signal.lfilter([1], [1, -math.exp(-cell_s / lidar.receiver_s)], pulse)
    return response / response.sum(), half


def _digitised(lidar: Lidar, scene: Scene, light: Floats, rng: np.random.Generator) -> Floats:
    light = light + scene.sunlight_counts
    variance = lidar.noise_counts**2 + lidar.excess_noise * lidar.counts_per_electron * light
    level = light + np.sqrt(variance) * rng.standard_normal(light.shape)
    if scene.ringing_counts:
        shape = (len(light), 1)
        age = np.maximum(np.arange(lidar.samples) - rng.uniform(0, 0.95 * lidar.samples, shape), 0)
        period, decay = rng.uniform(4, 12, shape), rng.uniform(10, 40, shape)
        level += scene.ringing_counts * np.sin(2 * np.pi * age / period) * np.exp(-age / decay)
    top = 2 ** (lidar.bits - 1)
    counts: Floats = np.clip(np.rint(lidar.polarity * level + lidar.offset_counts), -top, top - 1)
    return counts
