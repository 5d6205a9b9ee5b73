"""Fit the `auto` front end's constants to training shots."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import grey_closing, maximum_filter1d, minimum_filter1d
from scipy.stats import trim_mean

from neuromast_edge.kernels import echo_window
from neuromast_edge.kernels.buffers import table
from neuromast_edge.kernels.echo_auto import FLANK, Front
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
from neuromast_edge.tasks.echo import MAX_BIN_SHIFT, MAX_BINS, MAX_HEADROOM, MAX_HEIGHT_Q4, NO_KNEE
from neuromast_export.generic import run_rows
from neuromast_export.quantiser import Counts
from neuromast_train.samples import Indices, Samples
from neuromast_train.tasks.echo_survey import Survey, q4

PATCH = 8
_OUTLIERS = 0.001  # the share of training shots on each side that the envelope ignores
_CEILING = 2.2  # times the highest peak of training: twice the energy, and a margin
_SUNKEN = UNIT // 32  # the foot of an echo, which is lost if the baseline sinks below the digitiser
_TALLEST = 5  # times the divisor, which leaves room in a bin for a target three times as strong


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
    # A steady first return has its own limit, in the trace.
    limited = conditioning.divisor == PEAK or not survey.steady
    dwarfing = survey.highest / survey.first_return / _TALLEST if survey.steady else 1
    headroom = min(math.ceil(math.log2(max(dwarfing, 1))), MAX_HEADROOM)
    usual = survey.first_return * 2**headroom
    return Window(
        trace=trace if conditioning.baseline else replace(trace, quiet_length=0),
        start=min(first, trace.samples - 1 - (bins << shift)),
        bins=bins,
        bin_shift=shift,
        align=int(conditioning.align),
        edge_q4=round(survey.edge * 16),
        divisor=conditioning.divisor,
        height_q4=q4(survey.peak if conditioning.divisor in (FIXED, PEAK) else usual),
        headroom=headroom,
        ceiling_q4=q4(_CEILING * survey.highest) if limited else MAX_HEIGHT_Q4,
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
    backdrop, tail = np.zeros(window.bins), FLANK
    if survey.steady:
        risen = max(round(survey.edge) + window.trace.rise - window.start, 0) >> window.bin_shift
        top = int(np.median(bins[:, : risen + 1], axis=0).argmax())
        backdrop, tail = _backdrop(bins, samples.labels, top), top + FLANK + 1
    return Front(
        window=window,
        backdrop=_table(backdrop),
        low=_table(np.full(window.bins + 1, -32768)),
        high=_table(np.full(window.bins + 1, 32767)),
        tail=tail,
        ripple=65535,
        patch=conditioning.patch,
        knee=conditioning.knee,
        steady=int(survey.steady and conditioning.align),
    )


def with_envelope(front: Front, counts: Counts, unmoved: Counts) -> Front:
    """Return the front end, taught how high and low `counts` go in each bin.

    The other limits come from `unmoved`, whose targets are as recorded. One moved out of the
    window would raise the limit for the whole record, and moving one leaves bumps behind.
    """
    # The kernel allows for each shot's noise, so the limits leave it out.
    bins, notes = conditioned(front.window, counts)
    slack, usual = notes[:, [SLACK]].astype(np.int32), np.median(bins, axis=0)
    low = minimum_filter1d(np.minimum(np.quantile(bins + slack, _OUTLIERS, axis=0), usual), 3)
    high = maximum_filter1d(np.maximum(np.quantile(bins - slack, 1 - _OUTLIERS, axis=0), usual), 3)
    # Where targets were seen here and there, they may be anywhere between.
    high = grey_closing(high, size=(len(high) + 1) // 8 * 2 + 1, mode="nearest")

    bins, notes = conditioned(front.window, unmoved)
    above, below, slack = (notes[:, note].astype(np.int32) for note in (ABOVE, BELOW, SLACK))
    low = np.append(low, min(np.quantile(below + slack, _OUTLIERS), 0))
    high = np.append(high, max(np.quantile(above - slack, 1 - _OUTLIERS), 0))
    ripple = max(np.quantile(_ripples(front, bins) - slack, 1 - _OUTLIERS), 0)

    margin = 0.1 + 3 / math.sqrt(len(counts))  # a few shots show less spread
    # How high targets go says nothing of how far a bin may fall.
    lowest = low - margin * (np.append(usual, 0) - low)
    return replace(
        front,
        low=_table(lowest - lowest.clip(0, _SUNKEN)),
        high=_table(high + margin * (high - low)),
        ripple=min(round(ripple * (1 + 2 * margin)), 65535),
    )


def _ripples(front: Front, bins: Counts) -> NDArray[np.int32]:
    """Return the kernel's `ripple` for each row."""
    wide, at = bins.astype(np.int32), np.arange(front.tail, front.window.bins - FLANK)
    bumps = wide[:, at] - np.maximum(wide[:, at - FLANK], wide[:, at + FLANK])
    peaks = np.maximum(wide - np.asarray(front.backdrop), 0).argmax(1)[:, None]
    counted = np.abs(at - peaks) > FLANK
    highest: NDArray[np.int32] = bumps.max(1, where=counted, initial=0)
    return highest


def _backdrop(bins: Counts, labels: Indices, top: int) -> NDArray[np.float64]:
    """Return a bound on the return with no target: what every class has, fading behind `top`."""
    bounds = np.array([np.quantile(bins[labels == c], 0.9, axis=0) for c in np.unique(labels)])
    shared = bounds[bounds[:, top] >= np.median(bins[:, top]) / 4].min(0)  # of those that have one
    past_top = np.append(shared < 0.8 * np.maximum.accumulate(shared), True)
    past_top[:top] = False
    fading = int(past_top.argmax())
    return np.append(shared[:fading], np.minimum.accumulate(shared[fading:]))


def _table(values: NDArray[np.float64]) -> memoryview:
    return table("h", np.rint(values).clip(-32768, 32767).astype(int).tolist())
