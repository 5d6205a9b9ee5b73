"""Score a model on labelled recordings."""

from dataclasses import dataclass

import numpy as np

from neuromast_edge.errors import require
from neuromast_edge.kernels.decision import INVALID, LABEL
from neuromast_edge.predictor import Predictor
from neuromast_train.dataset import Dataset
from neuromast_train.scores import Scores, score


@dataclass(frozen=True)
class Evaluation(Scores):
    """The scores of all inputs, and of the two subsets in which a right answer is possible."""

    classes: tuple[str, ...]
    with_signal: Scores | None  # the inputs that are not `invalid`
    on_target: Scores | None  # those that the recordings mark as showing their class
    trained_on: tuple[str, ...]  # recordings that the model has seen


def evaluate(predictor: Predictor, dataset: Dataset) -> Evaluation:
    """Return the scores of a model on a data set, which may lack some of its classes."""
    model, entries = predictor.model, dataset.entries
    indices = {name.casefold(): i for i, name in enumerate(model.classes)}
    indices |= {name: i for i, name in enumerate(model.classes)}
    for entry in entries:
        require(
            entry.label.casefold() in indices,
            f"{entry.recording.name}: the model has no class {entry.label!r}, only "
            f"{', '.join(model.classes)}.\nRename or remove it; `predict` takes any recording.",
        )
    rows = np.concatenate([predictor.predict_recording(entry.recording).rows for entry in entries])
    truth = np.repeat(
        [indices.get(entry.label, indices[entry.label.casefold()]) for entry in entries],
        [len(entry.recording.values) for entry in entries],
    )
    marks = [e.recording.on_target for e in entries if e.recording.on_target is not None]
    on_target = np.concatenate(marks) if len(marks) == len(entries) else np.zeros(len(rows), bool)
    subsets = [
        score(truth[kept], rows[kept], len(model.classes)) if kept.any() else None
        for kept in (rows[:, LABEL] != INVALID, on_target)
    ]
    sizes = {source.inputs for source in model.training.sources}
    seen = {source.sha256 for source in model.training.sources}
    return Evaluation(
        **vars(score(truth, rows, len(model.classes))),
        classes=model.classes,
        with_signal=subsets[0],
        on_target=subsets[1],
        trained_on=tuple(
            e.file for e in entries if len(e.recording.values) in sizes and e.sha256() in seen
        ),
    )
