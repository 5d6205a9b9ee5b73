"""Training for lidar echoes."""

from neuromast_edge.errors import require
from neuromast_edge.tasks.echo import (
    MAX_SAMPLES,
    MIN_SAMPLES,
    WATER_INDEX,
    Instrument,
    same_interval,
)
from neuromast_train.dataset import Dataset
from neuromast_train.recipe import TaskTraining, uniform_length
from neuromast_train.tasks.echo_auto import AutoRecipe
from neuromast_train.tasks.echo_classic import ClassicRecipe


def echo_instrument(
    dataset: Dataset,
    sample_interval_s: float | None = None,
    range_zero_sample: float | None = None,
    refractive_index: float = WATER_INDEX,
) -> Instrument:
    length = uniform_length(dataset, "shot")
    require(
        MIN_SAMPLES <= length <= MAX_SAMPLES,
        f"{dataset.name}: shots have {length} samples, and the limits are {MIN_SAMPLES} and "
        f"{MAX_SAMPLES:,}.\nSave one shot a row.",
    )
    for recording in (entry.recording for entry in dataset.entries):
        require(
            same_interval(sample_interval_s, recording.sample_interval_s),
            f"{recording.name}: samples are {recording.sample_interval_s} s apart, not "
            f"{sample_interval_s} s.\nUse one sample rate, and no other --sample-interval.",
        )
        if sample_interval_s is None:
            sample_interval_s = recording.sample_interval_s
        if range_zero_sample is None:
            range_zero_sample = recording.range_zero_sample
    interval_s = None if sample_interval_s is None else float(sample_interval_s)
    return Instrument(interval_s, float(range_zero_sample or 0), float(refractive_index))


TRAINING = TaskTraining({"auto": AutoRecipe, "classic": ClassicRecipe}, echo_instrument)
