"""Fit the `auto` front end's constants to training shots."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import grey_closing, maximum_filter1d, minimum_filter1d
from scipy.stats import trim_mean

from neuromast_edge.kernels import echo_window
from neuromast_edge.kernels.buffers import table
from neuromast_edge.kernels.echo_auto import Front
from neuromast_edge.kernels.echo_window import (
    ABOVE,
    BELOW,
    FIRST_RETURN,
    FIXED,
    PEAK,
    SLACK,
    UNIT,
    Window,
)
from neuromast_edge.tasks.echo import MAX_BIN_SHIFT, MAX_BINS, NO_KNEE
from neuromast_export.generic import run_rows
from neuromast_export.quantiser import Counts
from neuromast_train.samples import Indices, Samples
from neuromast_train.tasks.echo_survey import Survey, q4

PATCH = 8
_OUTLIERS = 0.001  # the share of training shots on each side that the envelope ignores


@dataclass(frozen=True)
class Conditioning:
    """The choices that cross-validation makes for the front end."""

    align: bool = True
    divisor: int = FIRST_RETURN
    baseline: bool = True
    knee: int = UNIT // 8
    patch: int = PATCH
    coarseness: int = 0  # doublings of the bin's width
    drift: bool = True  # whether training also sees other laser energies and offsets
    vary: bool = True  # whether training also sees targets moved, weakened and strengthened

    def __str__(self) -> str:
        divisors = {FIRST_RETURN: "divided by the first return", PEAK: "divided by the peak"}
        steps = [
            "baseline removed" * self.baseline,
            "aligned" * self.align,
            divisors.get(self.divisor, ""),
            "compressed" * (self.knee != NO_KNEE),
            "target patch" * bool(self.patch),
            "coarse bins" * bool(self.coarseness),
            "trained with drift" * self.drift,
            "trained with varied targets" * self.vary,
        ]
        return ", ".join(filter(None, steps)) or "samples as they are"


def place_window(survey: Survey, conditioning: Conditioning) -> Window:
    """Return a window over the echoes, with room for targets a little further off."""
    trace = survey.trace
    first, last = survey.aligned_span if conditioning.align else survey.fixed_span
    first = max(first - math.ceil(survey.pulse / 2), 0)
    last = min(last + math.ceil(survey.pulse), trace.samples - 1)
    # Four to eight bins across a pulse lose nothing, and a short window needs no saving.
    width = last - first
    finest = math.log2(max(min(survey.pulse / 8, width / 64), width / MAX_BINS, 1))
    shift = min(math.ceil(finest) + conditioning.coarseness, MAX_BIN_SHIFT)
    shift = min(shift, int(math.log2(trace.samples - 1)))
    bins = 8 * math.ceil(max(width, 1) / (8 << shift))
    bins = min(bins, MAX_BINS, (trace.samples - 1) >> shift)
    return Window(
        trace=trace if conditioning.baseline else replace(trace, quiet_length=0),
        start=min(first, trace.samples - 1 - (bins << shift)),
        bins=bins,
        bin_shift=shift,
        align=int(conditioning.align),
        edge_q4=round(survey.edge * 16),
        divisor=conditioning.divisor,
        height_q4=q4(survey.peak if conditioning.divisor in (FIXED, PEAK) else survey.first_return),
        floor=survey.floor,
        slack_q4=q4(max(5 * survey.noise, 2)),
    )


def conditioned(window: Window, counts: Counts) -> tuple[Counts, Counts]:
    """Return each shot's bins, and the kernel's notes on it."""
    notes = np.empty((len(counts), echo_window.NOTES), np.int16)
    bins = np.empty((len(counts), window.bins), np.int16)
    run_rows(echo_window.condition, window, counts, notes, bins, np.empty(1, np.int32))
    return bins, notes


def leading_edges(survey: Survey, counts: Counts) -> NDArray[np.float32]:
    """Return where the kernel finds each shot's leading edge, in samples."""
    window = place_window(survey, Conditioning())
    scratch = np.empty(echo_window.NOTES, np.int16), np.empty(window.bins, np.int16)
    starts_q4 = run_rows(echo_window.condition, window, counts, *scratch, np.empty(1, np.int32))
    return ((starts_q4 + window.edge_q4) / 16 - window.start).astype(np.float32)


def with_mean_edge(survey: Survey, counts: Counts) -> Survey:
    """Return the survey with its edge where the kernel finds it on average, as ranges need."""
    return replace(survey, edge=float(trim_mean(leading_edges(survey, counts), 0.05)))


def fit_front(survey: Survey, conditioning: Conditioning, samples: Samples) -> Front:
    """Return a front end that finds nothing out of place."""
    window = place_window(survey, conditioning)
    bins = conditioned(window, samples.counts)[0]
    backdrop = _backdrop(bins, samples.labels) if survey.steady else np.zeros(window.bins)
    return Front(
        window=window,
        backdrop=_table(backdrop),
        low=_table(np.full(window.bins + 1, -32768)),
        high=_table(np.full(window.bins + 1, 32767)),
        patch=conditioning.patch,
        knee=conditioning.knee,
        steady=int(survey.steady and conditioning.align),
    )


def with_envelope(front: Front, counts: Counts) -> Front:
    """Return the front end, taught how high and low these shots go at each place."""
    bins, notes = conditioned(front.window, counts)
    above, below, slack = (notes[:, [note]].astype(np.int32) for note in (ABOVE, BELOW, SLACK))
    # The kernel allows for each shot's noise, so the envelope leaves it out.
    usual = np.append(np.median(bins, axis=0), 0)
    low = np.minimum(np.quantile(np.hstack([bins, below]) + slack, _OUTLIERS, axis=0), usual)
    high = np.maximum(np.quantile(np.hstack([bins, above]) - slack, 1 - _OUTLIERS, axis=0), usual)
    low[:-1], high[:-1] = minimum_filter1d(low[:-1], 3), maximum_filter1d(high[:-1], 3)
    # Where targets were seen here and there, they may be anywhere between.
    high[:-1] = grey_closing(high[:-1], size=len(high) // 8 * 2 + 1, mode="nearest")
    margin = (high - low) * (0.1 + 3 / math.sqrt(len(counts)))  # a few shots show less spread
    return replace(front, low=_table(low - margin), high=_table(high + margin))


def _backdrop(bins: Counts, labels: Indices) -> NDArray[np.float64]:
    """Return a bound on the return with no target: what every class has, fading with range."""
    bounds = np.array([np.quantile(bins[labels == c], 0.9, axis=0) for c in np.unique(labels)])
    top = int(np.median(bins, axis=0).argmax())
    shared = bounds[bounds[:, top] >= np.median(bins[:, top]) / 4].min(0)  # of those that have one
    past_top = np.append(shared < 0.8 * np.maximum.accumulate(shared), True)
    past_top[:-1] &= np.maximum.accumulate(shared) > shared.max() / 2
    fading = int(past_top.argmax())
    return np.append(shared[:fading], np.minimum.accumulate(shared[fading:]))


def _table(values: NDArray[np.float64]) -> memoryview:
    return table("h", np.rint(values).clip(-32768, 32767).astype(int).tolist())
