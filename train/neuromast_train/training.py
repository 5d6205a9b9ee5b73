"""From a data set to a model: choose a plan, score it on held-out folds, and fit it to all."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

from neuromast_edge.errors import NeuromastError, choose, require, require_seed
from neuromast_edge.kernels.decision import BEST, INVALID, LABEL
from neuromast_edge.model import Model, Source, Training
from neuromast_edge.tasks import TASKS
from neuromast_edge.validation import MAX_CLASSES, VERDICTS, validate
from neuromast_export.board_files import board_files
from neuromast_export.boards import Board
from neuromast_export.footprint import excess, footprints
from neuromast_train.candidate import Candidate, fit_plan, self_test
from neuromast_train.cautions import cautions
from neuromast_train.classifier import LEARNERS
from neuromast_train.compiled import Rows, teachable
from neuromast_train.dataset import Dataset
from neuromast_train.folds import FOLDS, Folds, make_folds
from neuromast_train.learner_layers import last_step
from neuromast_train.recipe import Brief, Plan
from neuromast_train.samples import Indices, Samples, fit_scaling, samples_of
from neuromast_train.scores import balanced_accuracy, score
from neuromast_train.search import search
from neuromast_train.tasks import TRAINING

Progress = Callable[[str, int, int], None]  # what is being done, steps done, steps in all

# The most inputs that a step learns from. Very long inputs lower these, but not below _LEAST.
_SEARCH_INPUTS = 2000
_FIT_INPUTS = 20000
_VALUES_AN_INPUT = 2048
_LEAST = 300


@dataclass(frozen=True)
class Options:
    """The choices that every task has."""

    recipe: str = "auto"
    learner: Any = "rprop"  # a name, or a scikit-learn pipeline
    seed: int = 0
    background: str | None = None
    board: Board | None = None


def train(
    task: str, dataset: Dataset, options: Options, progress: Progress, **instrument: Any
) -> Model:
    """Return a model. `instrument` holds the task's own settings."""
    choose("recipe", options.recipe, choose("task", task, TRAINING).recipes)
    if isinstance(options.learner, str):
        choose("learner", options.learner, LEARNERS)
    else:
        last_step(options.learner)
    require_seed(options.seed)
    _check_classes(dataset, TASKS[task].item)
    trainer = _Trainer(task, dataset, options, TRAINING[task].instrument(dataset, **instrument))
    # One BLAS thread a fit is faster at these sizes, and makes the sums repeatable.
    with threadpool_limits(1):
        plan = trainer.choose(progress)
        return trainer.first_to_fit(plan, lambda p: trainer.score_and_fit(p, progress))[1]


class _Trainer:
    def __init__(self, task: str, dataset: Dataset, options: Options, instrument: Any) -> None:
        self.task, self.dataset, self.options, self.instrument = task, dataset, options, instrument
        self.background = _background(dataset, options.background)
        self.estimator = None if isinstance(options.learner, str) else options.learner
        learner = options.learner if self.estimator is None else "rprop"
        self.brief = Brief(dataset.classes, fit_scaling(dataset), learner, int(options.seed))
        self.samples = samples_of(dataset, self.brief.scaling)
        self.folds = make_folds(self.samples)
        self.front_end = TASKS[task].front_ends[options.recipe]
        self.recipe = TRAINING[task].recipes[options.recipe]
        self.searched = self._thinned(self.samples, _SEARCH_INPUTS)
        self.trial = self.recipe(self.samples[self.searched], self.brief)

    def choose(self, progress: Progress) -> Plan:
        """A user's estimator is too slow to search with, so ours chooses the conditioning."""
        start = self.trial.start()
        if self.options.board:
            start = self.first_to_fit(start, self._draft)[0]
        plan = search(
            self.trial,
            self.front_end,
            self.folds.of[self.searched],
            start,
            lambda plan: not (self.options.board and self._excess(self._draft(plan))),
            lambda done, total: progress("Choosing settings", done, total),
        )
        return plan.designed(estimator=self.estimator)

    def first_to_fit(self, plan: Plan, make: Callable[[Plan], Model]) -> tuple[Plan, Model]:
        """Return the first of `plan` and its smaller forms that fits the board, and its model."""
        for smaller in dict.fromkeys([plan, *self.trial.smaller(plan)]):
            model = make(smaller)
            if not (reason := self._excess(model)):
                return smaller, model
        raise NeuromastError(
            f"even the smallest model does not fit: {reason}.\n"
            "Record fewer samples, or choose a larger board."
        )

    def score_and_fit(self, plan: Plan, progress: Progress) -> Model:
        """Return the model fitted to all, with what each input got while it was held out."""
        masks = [self.folds.of == fold for fold in np.unique(self.folds.of)]
        jobs = Parallel(n_jobs=-1, require="sharedmem", return_as="generator")(
            delayed(self._fit)(plan, ~held) for held in [*masks, self.folds.of < 0]
        )
        candidates = []
        for candidate in jobs:
            candidates.append(candidate)
            progress("Scoring and fitting", len(candidates), len(masks) + 1)
        runs = [c.run(self.samples.counts[m]) for c, m in zip(candidates, masks, strict=False)]
        order = np.argsort(np.argsort(self.folds.of, kind="stable"))
        results, float_best = (np.concatenate(parts)[order] for parts in zip(*runs, strict=True))
        return self._model(candidates[-1], self._record(plan, results, float_best))

    def _draft(self, plan: Plan) -> Model:
        """Return a model of the plan's size, scored on its own training data, to measure only."""
        candidate = fit_plan(self.trial, self.front_end, plan)
        return self._model(candidate, self._record(plan, *candidate.run(self.samples.counts)))

    def _excess(self, model: Model) -> str | None:
        if not (board := self.options.board):
            return None
        return excess(board, footprints(model, "model", board, board_files(model, "model", board)))

    def _fit(self, plan: Plan, taught: Any) -> Candidate:
        samples = self.samples[taught]
        recipe = self.recipe(samples[self._thinned(samples, _FIT_INPUTS)], self.brief)
        return fit_plan(recipe, self.front_end, plan)

    def _thinned(self, samples: Samples, inputs: int) -> Indices:
        affordable = inputs * _VALUES_AN_INPUT // samples.counts.shape[1]
        return samples.thinned(max(min(inputs, affordable), _LEAST, 20 * len(self.brief.classes)))

    def _record(self, plan: Plan, results: Rows, float_best: Indices) -> Training:
        folds, classes = self.folds, self.brief.classes
        scored = teachable(results, self.samples.labels)
        samples, scored_folds = self.samples[scored], Folds(folds.of[scored], folds.cut)
        scores = score(samples.labels, results[scored], len(classes))
        return Training(
            learner=self.brief.learner if self.estimator is None else "scikit-learn",
            seed=self.brief.seed,
            settings=str(plan),
            sources=tuple(
                Source(entry.file, entry.label, len(entry.recording.values), entry.sha256())
                for entry in self.dataset.entries
            ),
            split=f"{folds.count} folds of {'blocks of time' if folds.cut else 'whole recordings'}",
            scored=scores.inputs,
            accuracy=scores.accuracy,
            balanced_accuracy=scores.balanced_accuracy,
            float_balanced_accuracy=balanced_accuracy(samples.labels, float_best[scored]),
            changed_by_quantising=int((float_best != results[:, BEST])[scored].sum()),
            unknown=scores.unknown,
            invalid=float(np.mean(results[:, LABEL] == INVALID)),
            confusion=scores.confusion,
            cautions=(
                *cautions(samples, scored_folds, classes, TASKS[self.task].item),
                *self.trial.cautions(),
            ),
        )

    def _model(self, candidate: Candidate, training: Training) -> Model:
        model = Model(
            task=self.task,
            recipe=self.options.recipe,
            classes=self.brief.classes,
            background=self.background,
            scaling=self.brief.scaling,
            instrument=self.instrument,
            pipeline=candidate.pipeline,
            float_network=tuple(layer.stored() for layer in candidate.fitted.layers),
            training=training,
            self_test=self_test(candidate, self.trial.samples),
        )
        validate(model)
        return model


def _check_classes(dataset: Dataset, item: str) -> None:
    classes = dataset.classes
    require(
        len(classes) > 1,
        f"{dataset.name}: it has a single class, {classes[0]}, and training needs two or more.\n"
        "Add recordings of another, such as clear water.",
    )
    require(
        len(classes) <= MAX_CLASSES,
        f"{dataset.name}: it has {len(classes)} classes, and the limit is {MAX_CLASSES}.\n"
        "Put the recordings of each class in one folder.",
    )
    for name in classes:
        require(
            name.casefold() not in VERDICTS,
            f"{dataset.name}: {name!r} is a verdict, and cannot be a class.\nRename it.",
        )
        count = sum(len(entry.recording.values) for entry in dataset.entries if entry.label == name)
        require(
            count >= FOLDS,
            f"{dataset.name}: the class {name} has only {count} {item}{'s' * (count != 1)}.\n"
            f"Give each class {FOLDS} or more, as CLASS.ext or CLASS/*.ext with one {item} a row.",
        )


def _background(dataset: Dataset, name: str | None) -> str | None:
    if name is None or name in dataset.classes:
        return name
    matches = [label for label in dataset.classes if label.casefold() == name.casefold()]
    require(
        matches,
        f"{dataset.name}: the background {name!r} is not one of its classes.\n"
        f"Choose from {', '.join(dataset.classes)}.",
    )
    return matches[0]
