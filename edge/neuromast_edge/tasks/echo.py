"""The echo task: one lidar shot in, one result with the target's range out."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from neuromast_edge.errors import NeuromastError, require
from neuromast_edge.kernels import echo_auto, echo_classic, echo_window
from neuromast_edge.recording import Recording
from neuromast_edge.tasks.contract import FrontEnd, Sizes, Task

LIGHT_M_S = 299_792_458.0
WATER_INDEX = 1.333

MIN_SAMPLES = 4
MAX_SAMPLES = 1 << 18
MAX_BINS = 256
MAX_BIN_SHIFT = 10
MAX_QUIET = 256
MAX_HEADROOM = 8
MAX_HEIGHT_Q4 = echo_window.MAX_HEIGHT_Q4
NO_KNEE = 32767


@dataclass(frozen=True)
class Instrument:
    """What turns a position in the record into a range."""

    sample_interval_s: float | None
    range_zero_sample: float
    refractive_index: float

    def __post_init__(self) -> None:
        interval = self.sample_interval_s
        require(
            interval is None or 0 < interval < 1,
            f"a sample interval of {interval} s is not plausible.\nGive it as in 2ns or 2e-9.",
        )
        require(
            1 <= self.refractive_index <= 3,
            f"a refractive index of {self.refractive_index} is not plausible.\n"
            f"Air is 1 and water {WATER_INDEX}.",
        )
        require(
            abs(self.range_zero_sample) < 1e9,
            f"range zero cannot be at sample {self.range_zero_sample}.\nGive a sample number.",
        )


def same_interval(first_s: float | None, second_s: float | None) -> bool:
    """Return whether two sample intervals agree, as far as they are known."""
    return first_s is None or second_s is None or math.isclose(first_s, second_s, rel_tol=1e-3)


def _admit(instrument: Instrument, recording: Recording) -> None:
    if not same_interval(instrument.sample_interval_s, recording.sample_interval_s):
        raise NeuromastError(
            f"samples are {recording.sample_interval_s:g} s apart, but the model needs "
            f"{instrument.sample_interval_s:g} s.\n"
            "Record at the model's rate, or train again on these recordings."
        )


def _figures(instrument: Instrument, measures: NDArray[np.int32]) -> dict[str, NDArray[np.float64]]:
    if not measures.shape[1]:
        return {}
    position_q4 = np.where(measures[:, 0] == echo_auto.NO_TARGET, np.nan, measures[:, 0])
    samples = position_q4 / 16 - instrument.range_zero_sample
    if instrument.sample_interval_s is None:
        return {"range_samples": samples}
    metres_a_sample = instrument.sample_interval_s * LIGHT_M_S / (2 * instrument.refractive_index)
    return {"range_m": samples * metres_a_sample}


def _classic_sizes(front: echo_classic.Front) -> Sizes:
    return Sizes(front.samples, read=front.length, work=0, features=front.length)


def _validate_classic(front: echo_classic.Front) -> None:
    require(MIN_SAMPLES <= front.samples <= MAX_SAMPLES, "its record length is out of range")
    require(0 <= front.peak_at < front.length <= min(front.samples, 100), "its window is misplaced")
    require(-32768 <= front.zero <= 32767 and front.threshold >= 0, "its levels are out of range")


def _auto_sizes(front: echo_auto.Front) -> Sizes:
    samples, features = front.window.trace.samples, front.window.bins + front.patch
    return Sizes(samples, samples, features + echo_window.NOTES + 2, features)


def _validate_window(window: echo_window.Window) -> None:
    trace = window.trace
    require(MIN_SAMPLES <= trace.samples <= MAX_SAMPLES, "its record length is out of range")
    require(
        0 <= trace.quiet_length <= MAX_QUIET
        and 0 <= trace.quiet_start <= trace.samples - trace.quiet_length
        and 0 <= trace.search <= trace.samples
        and 1 <= trace.rise <= trace.samples
        and 0 <= trace.flat <= trace.samples
        and 0 <= window.edge_q4 <= trace.samples * 16
        and abs(window.start) <= trace.samples
        and 1 <= window.bins <= MAX_BINS
        and 0 <= window.bin_shift <= MAX_BIN_SHIFT,
        "its window is misplaced",
    )
    heights = (
        trace.trigger_q4,
        trace.bright_q4,
        window.height_q4,
        window.ceiling_q4,
        window.slack_q4,
    )
    require(
        trace.polarity in (1, -1)
        and 0 <= window.headroom <= MAX_HEADROOM
        and -32768 * 16 <= trace.baseline_q4 <= 32767 * 16
        and all(1 <= height <= MAX_HEIGHT_Q4 for height in heights),
        "its levels are out of range",
    )


def _validate_auto(front: echo_auto.Front) -> None:
    _validate_window(front.window)
    bins = front.window.bins
    require(
        len(front.backdrop) == bins and len(front.low) == len(front.high) == bins + 1,
        "its tables do not match its window",
    )
    require(
        echo_auto.FLANK <= front.tail <= bins + echo_auto.FLANK and 0 <= front.ripple <= 65535,
        "its ripple is out of range",
    )
    require(front.patch in range(0, 33, 2) and 0 <= front.knee <= NO_KNEE, "its patch is misshapen")


TASK = Task(
    item="shot",
    instrument=Instrument,
    front_ends={
        "auto": FrontEnd(
            echo_auto.Pipeline,
            echo_auto.describe,
            echo_auto.step,
            _auto_sizes,
            _validate_auto,
            {"position_q4": "of the target, in 1/16 samples from the first; -1 for none"},
        ),
        "classic": FrontEnd(
            echo_classic.Pipeline,
            echo_classic.describe,
            echo_classic.step,
            _classic_sizes,
            _validate_classic,
            {},
        ),
    },
    figures=_figures,
    admit=_admit,
)
