"""Redraw training shots as the same instrument might have seen them on another day."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from neuromast_export.quantiser import Counts
from neuromast_train.samples import Samples
from neuromast_train.tasks.echo_survey import Survey, baselines_of

Floats = NDArray[np.float32]

_ENERGY = (0.3, 2.0)  # times that of training
_OFFSET = 0.1  # of the usual peak, either way
_RANGE = 0.45  # of the target's distance behind the leading edge, either way
_NUDGE = 0.5  # of the stretch that holds the echoes, either way
_STRENGTH = 2.5  # of the target, as a factor either way
_CLARITY = (0.1, 2.0)  # factors on the light that comes back from the target's range
_CLEAR = 6  # standard deviations of the noise, above which a shot has a target
_VISIBLE = 16  # and below which a target is not weakened
_CLIPPED = 0.45  # the most of its peak that a shot loses to the top of the digitiser's range


def drifted(survey: Survey, counts: Counts, rng: np.random.Generator) -> Counts:
    """Return the shots with another laser energy and offset."""
    energy = _log_uniform(*_ENERGY, len(counts), rng)
    if survey.photons:  # a dimmer laser gives fewer photons, not smaller ones
        kept = rng.binomial(np.maximum(counts, 0), np.minimum(energy, 1)) * np.maximum(energy, 1)
        return _as_counts(kept)
    baselines = baselines_of(survey.trace, counts)
    shots = (counts - baselines) * energy + baselines
    if not survey.trace.quiet_length:
        return _as_counts(shots)
    # Scaling down took some of the receiver's noise away, which a dimmer laser would not.
    missing = survey.noise * np.sqrt(np.maximum(1 - energy**2, 0))
    shots += missing * rng.standard_normal(shots.shape, np.float32)
    return _as_counts(shots + _OFFSET * survey.peak * rng.uniform(-1, 1, energy.shape))


def unclipped(survey: Survey, counts: Counts) -> Counts:
    """Return the shots with the flanks of each clipped top continued until they meet."""
    if survey.rail is None:
        return counts
    depths = (survey.rail - counts.astype(np.float32)) * survey.trace.polarity
    lost = np.minimum(_climb(depths), _climb(depths[:, ::-1])[:, ::-1])
    return _as_counts(counts + lost * survey.trace.polarity)


def clipped(survey: Survey, counts: Counts) -> Counts:
    """Return the shots as the digitiser would record them."""
    if survey.rail is None:
        return counts
    return counts.clip(max=survey.rail) if survey.trace.polarity > 0 else counts.clip(survey.rail)


def nudged(survey: Survey, counts: Counts, extent: float, rng: np.random.Generator) -> Counts:
    """Return the shots a little earlier or later, for records with no steady first return."""
    first, last = survey.fixed_span
    most = math.ceil(extent * _NUDGE * (last - first))
    at = np.arange(counts.shape[1]) + rng.integers(-most, most + 1, (len(counts), 1))
    return np.take_along_axis(counts, at.clip(0, counts.shape[1] - 1), 1)


def varied(
    survey: Survey, samples: Samples, edges: Floats, extent: float, rng: np.random.Generator
) -> Counts:
    """Return the shots with each target moved and scaled, in other water; `extent` is 0 to 1.

    `edges` holds each shot's leading edge. The class with the least echo stands for bare water.
    """
    trace, count = survey.trace, len(samples)
    reach = survey.aligned_span[1] - survey.edge
    begin = max(int(edges.min() - survey.pulse), 0)
    end = min(int(edges.max() + 2 * reach + survey.pulse), trace.samples)
    baselines = baselines_of(trace, samples.counts)
    heights = (samples.counts[:, begin:end] - baselines) * trace.polarity
    behind = (np.arange(begin, end) - edges[:, None]).astype(np.float32)

    water = _water_returns(heights, behind, samples, trace.rise)
    excess = (heights - water) * (behind > trace.rise - 1)
    distance = _target_distance(excess, behind, samples)
    moved = distance * (1 + extent * _RANGE * rng.uniform(-1, 1, (count, 1)))
    # Noise stays where it is, so that it does not grow with the target.
    near_peak = np.abs(np.arange(end - begin) - excess.argmax(1)[:, None]) <= 1.5 * survey.pulse
    is_there = excess.max(1, keepdims=True) > _CLEAR * survey.noise
    target = np.maximum(excess - survey.noise, 0) * near_peak * is_there
    clarity = _log_uniform(*_CLARITY, count, rng) ** extent
    fading = clarity ** ((behind - trace.rise / 2) / distance).clip(-0.6, 2)
    # Turbid water dims the target on the way, and also outshines it with a stronger first return.
    strength = _log_uniform(1 / _STRENGTH, _STRENGTH, count, rng) ** extent * clarity
    new_target = _delayed(target, moved - distance) * (distance / moved) ** 2 * strength * fading
    # A target lost in the noise would teach that noise is a target.
    least = np.minimum(target.max(1, keepdims=True), _VISIBLE * survey.noise)
    new_target *= np.maximum(least / np.maximum(new_target.max(1, keepdims=True), 1e-6), 1)
    heights += new_target - target + np.maximum(water, 0) * (fading - 1)
    shadow = np.minimum(excess + 2 * survey.noise, 0)
    heights += shadow * (fading * np.minimum(strength, 1) - 1)
    rails = heights.max(1, keepdims=True) * rng.uniform(1 - _CLIPPED * extent, 3, (count, 1))
    heights = np.minimum(heights, rails)
    counts = samples.counts.copy()
    counts[:, begin:end] = _as_counts(heights * trace.polarity + baselines)
    return counts


def _climb(depths: Floats) -> Floats:
    """Return how far past the rail each sample would be if the slope before it went on."""
    at = np.arange(depths.shape[1])
    last = np.maximum.accumulate(np.where(depths > 0, at, 0), axis=1)  # the last one not clipped
    depth, before = (np.take_along_axis(depths, i, 1) for i in (last, np.maximum(last - 1, 0)))
    climb: Floats = np.maximum(np.maximum(before - depth, 0) * (at - last) - depth, 0)
    return climb


def _water_returns(heights: Floats, behind: Floats, samples: Samples, rise: int) -> Floats:
    """Return what each shot would be without its target."""
    near = (behind >= 0) & (behind <= rise - 1)
    gains = np.maximum((heights * near).max(1, keepdims=True), 1)
    echo = (heights / gains).sum(1)
    barest = min(np.unique(samples.labels), key=lambda c: np.median(echo[samples.labels == c]))
    rows = samples.labels == barest
    quarters = np.rint((behind[rows] - behind.min()) * 4).astype(int).ravel()
    seen = np.bincount(quarters)
    shape = np.bincount(quarters, (heights / gains)[rows].ravel())[seen > 0] / seen[seen > 0]
    water: Floats = gains * np.interp(behind, np.flatnonzero(seen) / 4 + behind.min(), shape)
    return water


def _target_distance(excess: Floats, behind: Floats, samples: Samples) -> float:
    """Return how far behind the leading edge the clearer half of the targets usually lie."""
    clear = excess.max(1) >= np.median(excess.max(1))
    return max(float(np.median(behind[np.arange(len(samples)), excess.argmax(1)][clear])), 1)


def _delayed(rows: Floats, delays: NDArray[np.float64]) -> Floats:
    """Shift by phase, which keeps a narrow pulse narrow where interpolation would blur it."""
    size = fft.next_fast_len(2 * rows.shape[1], real=True)
    turned = fft.rfft(rows, size) * np.exp(-2j * np.pi * fft.rfftfreq(size) * delays)
    delayed: Floats = fft.irfft(turned, size)[:, : rows.shape[1]]
    return delayed


def _log_uniform(low: float, high: float, count: int, rng: np.random.Generator) -> Floats:
    return np.exp(rng.uniform(np.log(low), np.log(high), (count, 1))).astype(np.float32)


def _as_counts(shots: NDArray[np.number]) -> Counts:
    return np.asarray(np.rint(shots).clip(-32768, 32767), np.int16)
