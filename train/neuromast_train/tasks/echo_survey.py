"""Find out what a set of shots looks like: polarity, baseline, noise and where the echoes lie."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from neuromast_edge.kernels.echo_levels import Trace
from neuromast_edge.tasks.echo import MAX_HEIGHT_Q4
from neuromast_train.samples import Indices, Samples

Floats = NDArray[np.float32]

_VALUES = 1 << 21  # the most samples that a survey looks at, given 256 shots or more
_QUIET = 16  # samples in the quiet stretch
_EMPTY_SIGMAS = 10  # noise alone spans about 6 standard deviations
_CLEAR_SIGMAS = 5
_LEAST_SPAN = 32  # counts; with fewer levels, flat tops come about by chance
_HEARD_SHARE = 0.05  # a class with fewer shots than this above the noise is bare noise


@dataclass(frozen=True)
class Survey:
    """Heights are in counts above the baseline, and positions in samples."""

    trace: Trace
    noise: float
    photons: bool  # whether the samples are sparse counts, with nothing between events
    floor: int
    peak: float  # of a usual shot
    highest: float  # the peak of the strongest shots
    first_return: float
    edge: float  # the usual leading edge
    steady: bool  # whether most shots start with a pulse there, give or take jitter
    rail: int | None  # the count at which most shots are clipped, if they are
    pulse: float  # the width of the first return
    fixed_span: tuple[int, int]  # where echoes lie in the record
    aligned_span: tuple[int, int]  # where they lie once each leading edge is moved to `edge`


def q4(height: float) -> int:
    """Return a height in the kernels' unit, within their limits."""
    return min(max(round(height * 16), 1), MAX_HEIGHT_Q4)


def baselines_of(trace: Trace, counts: NDArray[np.int16]) -> Floats:
    """Return a column with each shot's baseline."""
    if not trace.quiet_length:
        return np.full((len(counts), 1), trace.baseline_q4 / 16, np.float32)
    quiet = counts[:, trace.quiet_start : trace.quiet_start + trace.quiet_length]
    means: Floats = quiet.mean(1, keepdims=True, dtype=np.float32)
    return means


def survey(samples: Samples) -> Survey:
    """Return what the shots have in common."""
    samples = samples[samples.thinned(max(_VALUES // samples.counts.shape[1], 256))]
    shots, length = samples.counts.astype(np.float32), samples.counts.shape[1]
    quiet_start, quiet_length = _quiet_stretch(shots)
    quiet = shots[:, quiet_start : quiet_start + quiet_length]
    baselines = quiet.mean(1, keepdims=True)
    heights = shots - baselines
    polarity = 1 if heights.max(1).mean() >= -heights.min(1).mean() else -1
    heights *= polarity
    noise = _noise(quiet)

    spans = np.ptp(shots, axis=1)
    weakest = min(_usual_span(spans[samples.labels == c], noise) for c in np.unique(samples.labels))
    floor = int(min(max(_EMPTY_SIGMAS * noise, 1), weakest / 2))
    if (spans > floor).any():
        heights, samples = heights[spans > floor], samples[spans > floor]
    # A class of bare noise says nothing of the echoes, except that no return is always there.
    silent = [
        label
        for label in np.unique(samples.labels)
        if np.median(heights[samples.labels == label].max(1)) < _CLEAR_SIGMAS * noise
    ]
    if (heard := ~np.isin(samples.labels, silent)).any():
        heights, samples = heights[heard], samples[heard]
    peak = max(float(np.median(heights.max(1))), 1)
    least = min(np.median(heights[samples.labels == c].max(1)) for c in np.unique(samples.labels))
    blip = np.quantile(heights[:, quiet_start : quiet_start + quiet_length].max(1), 0.99)
    trigger = max(min(max(_CLEAR_SIGMAS * noise, 1.25 * blip, least / 8), least / 2), 1 / 16)

    crossings = (heights >= trigger).argmax(1)
    early, usual, late, last = map(int, np.quantile(crossings, [0.2, 0.5, 0.8, 0.99]))
    aligned = _shifted(heights, crossings - usual)
    rise, first_return, half_way, pulse = _first_return(aligned, samples.labels, usual)
    jitter = late - early
    steady = not silent and jitter <= max(3 * pulse, length / 32) and rise <= max(length / 8, 4)
    brightest = float(np.quantile(aligned[:, usual : usual + rise].max(1), 0.99))
    level = max(_CLEAR_SIGMAS * noise, 0.03 * least)
    # A record that is signal from end to end, such as a spectrum, has no baseline to measure.
    if not steady and np.mean(heights > level) > 0.5:
        quiet_length = 0
    trace = Trace(
        samples=length,
        polarity=polarity,
        quiet_start=quiet_start,
        quiet_length=quiet_length,
        baseline_q4=round(float(np.median(baselines)) * 16),
        trigger_q4=q4(trigger),
        search=min(last + 4 * jitter + round(8 * pulse) + 32, length),
        rise=rise,
        bright_q4=q4(1.5 * brightest) if steady else MAX_HEIGHT_Q4,
        flat=min(max(round(pulse / 2), 3), length),
    )
    return Survey(
        trace=trace,
        noise=noise,
        photons=bool(
            samples.counts.min() == 0 and np.mean(samples.counts == 0) > 0.5 and peak < 100
        ),
        floor=floor,
        peak=peak,
        highest=max(float(np.quantile(heights.max(1), 0.999)), peak, trigger),
        first_return=max(first_return, trigger),
        edge=half_way,
        steady=steady,
        rail=_usual_rail(samples.counts),
        pulse=pulse,
        fixed_span=_echo_span(heights, samples.labels, level, usual),
        aligned_span=_echo_span(aligned, samples.labels, level, usual),
    )


def _usual_rail(counts: NDArray[np.int16]) -> int | None:
    """Return the count at which over half of the rows have a flat top, if there is one."""
    low, high, level = int(counts.min()), int(counts.max()), np.median(counts[:100])
    if high - low < _LEAST_SPAN:
        return None
    rail = high if high - level >= level - low else low
    at_rail = counts == rail
    return rail if (at_rail[:, 1:] & at_rail[:, :-1]).any(1).mean() > 0.5 else None


def _quiet_stretch(shots: Floats) -> tuple[int, int]:
    """Return the start and length of the stretch that tells the baseline best.

    That is the first or last, unless one between is clearly calmer: the ends stay clear of a
    target that comes nearer or moves away.
    """
    length = shots.shape[1]
    size = max(min(_QUIET * max(length // 1024, 1), length // 10, 256), 1)
    starts = np.unique([*range(0, length - size, max(size, length // 64)), length - size])
    roughness = np.array([
        np.ptp(shots[:, start : start + max(size, 2)], axis=1).mean() for start in starts
    ])  # fmt: skip
    if size == 1:
        roughness = shots[:, starts].std(0)
    calm = starts[roughness <= 1.15 * roughness.min()]
    return int(calm[0] if calm[0] == 0 else calm[-1]), size


def _noise(quiet: Floats) -> float:
    """Return the standard deviation of the noise. Sparse counts, such as photons, have none."""
    about_median = quiet - np.median(quiet, axis=1, keepdims=True)
    low, high = np.quantile(about_median, [0.1, 0.9])
    return float(high - low) / 2.45


def _usual_span(spans: Floats, noise: float) -> float:
    """Return the median span of a class, without its empty triggers unless it has little else."""
    heard = spans > _EMPTY_SIGMAS * noise
    return float(np.median(spans[heard] if heard.mean() >= _HEARD_SHARE else spans))


def _shifted(heights: Floats, shifts: Indices) -> Floats:
    """Return each row moved left by its shift, padded with zeros."""
    at = np.arange(heights.shape[1]) + shifts[:, None]
    moved = np.take_along_axis(heights, at.clip(0, heights.shape[1] - 1), 1)
    return np.where((at >= 0) & (at < heights.shape[1]), moved, np.float32(0))


def _first_return(aligned: Floats, labels: Indices, start: int) -> tuple[int, float, float, float]:
    """Return the rise, height, leading edge and width of the return that every class has."""
    shape = np.min([np.median(aligned[labels == c, start:], 0) for c in np.unique(labels)], 0)
    fallen = np.append(shape < 0.8 * np.maximum.accumulate(shape), True)
    top = int(shape[: max(int(fallen.argmax()), 1)].argmax())
    rise = int((shape >= 0.95 * shape[top]).argmax()) + 2
    high = np.append(shape >= shape[top] / 2, False)
    first = int(high.argmax())
    width = max(int((~high[first:]).argmax()), 1)
    return min(rise, aligned.shape[1]), float(shape[top]), max(start + first - 0.5, 0), width


def _echo_span(heights: Floats, labels: Indices, level: float, usual: int) -> tuple[int, int]:
    """Return the first sample, and one past the last, at which some class has echoes."""
    loud = np.abs(heights) > level
    firsts, lasts = [usual], [usual]
    for label in np.unique(labels):
        rows = loud[(labels == label) & loud.any(1)]
        if len(rows):
            firsts.append(int(np.quantile(rows.argmax(1), 0.03)))
            lasts.append(rows.shape[1] - 1 - int(np.quantile(rows[:, ::-1].argmax(1), 0.03)))
    return min(firsts), max(lasts) + 1
