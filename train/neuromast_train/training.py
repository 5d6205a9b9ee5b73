"""From a data set to a model: choose a plan, score it on held-out folds, and fit it to all."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

from neuromast_edge.errors import choose, require, require_seed
from neuromast_edge.kernels.buffers import table
from neuromast_edge.kernels.decision import BEST, INVALID, LABEL, MEASURES
from neuromast_edge.model import Model, SelfTest, Source, Training
from neuromast_edge.tasks import TASKS
from neuromast_edge.tasks.contract import FrontEnd
from neuromast_edge.validation import MAX_CLASSES, VERDICTS, validate
from neuromast_export.quantiser import Counts
from neuromast_train.cautions import cautions
from neuromast_train.classifier import LEARNERS, Fitted, fit_classifier
from neuromast_train.compiled import Rows, classify, describe, teachable
from neuromast_train.dataset import Dataset
from neuromast_train.folds import FOLDS, Folds, make_folds
from neuromast_train.recipe import Brief, Plan, Recipe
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
_SELF_TESTS = 3


@dataclass(frozen=True)
class Options:
    """The choices that every task has."""

    recipe: str = "auto"
    learner: str = "rprop"
    seed: int = 0
    background: str | None = None


@dataclass(frozen=True)
class Candidate:
    """A whole integer pipeline, before it is a model."""

    front_end: FrontEnd
    pipeline: Any
    fitted: Fitted

    def run(self, counts: Counts) -> tuple[Rows, Indices]:
        """Return the results, and the classes that the float network prefers."""
        features, results = describe(self.front_end, self.pipeline.front, counts)
        classify(self.pipeline.classifier, features, results)
        return results, self.fitted.float_best(features)


def fit_plan(recipe: Recipe, front_end: FrontEnd, plan: Plan) -> Candidate:
    """Return the pipeline that `plan` gives on the recipe's samples."""
    front, lessons = recipe.front(plan.conditioning), recipe.lessons(plan.conditioning)
    features, results = describe(front_end, front, lessons.counts)
    labels = recipe.samples.labels[lessons.sources]
    kept = teachable(results, labels)
    fitted = fit_classifier(features[kept], labels[kept], plan.design, recipe.brief.seed)
    pipeline = front_end.pipeline(*recipe.guard(plan.conditioning, front, fitted))
    return Candidate(front_end, pipeline, fitted)


def train(
    task: str, dataset: Dataset, options: Options, progress: Progress, **instrument: Any
) -> Model:
    """Return a model. `instrument` holds the task's own settings."""
    choose("recipe", options.recipe, choose("task", task, TRAINING).recipes)
    choose("learner", options.learner, LEARNERS)
    require_seed(options.seed)
    _check_classes(dataset, TASKS[task].item)
    background = _background(dataset, options.background)
    sensor = TRAINING[task].instrument(dataset, **instrument)
    brief = Brief(dataset.classes, fit_scaling(dataset), options.learner, options.seed)
    samples = samples_of(dataset, brief.scaling)
    folds = make_folds(samples)
    trainer = _Trainer(task, options.recipe, samples, brief)
    # One BLAS thread a fit is faster at these sizes, and makes the sums repeatable.
    with threadpool_limits(1):
        plan = trainer.choose(folds, progress)
        final, results, float_best = trainer.score_and_fit(plan, folds, progress)

    item = TASKS[task].item
    scored = teachable(results, samples.labels)
    truth, scored_folds = samples.labels[scored], Folds(folds.of[scored], folds.cut)
    scores = score(truth, results[scored], len(brief.classes))
    training = Training(
        learner=options.learner,
        seed=int(options.seed),
        settings=str(plan),
        sources=tuple(
            Source(e.file, e.label, len(e.recording.values), e.sha256()) for e in dataset.entries
        ),
        split=f"{folds.count} folds of {'blocks of time' if folds.cut else 'whole recordings'}",
        scored=scores.inputs,
        accuracy=scores.accuracy,
        balanced_accuracy=scores.balanced_accuracy,
        float_balanced_accuracy=balanced_accuracy(truth, float_best[scored]),
        changed_by_quantising=int((float_best != results[:, BEST])[scored].sum()),
        unknown=scores.unknown,
        invalid=float(np.mean(results[:, LABEL] == INVALID)),
        confusion=scores.confusion,
        cautions=tuple(cautions(samples[scored], scored_folds, brief.classes, item)),
    )
    model = Model(
        task=task,
        recipe=options.recipe,
        classes=brief.classes,
        background=background,
        scaling=brief.scaling,
        instrument=sensor,
        pipeline=final.pipeline,
        float_network=tuple(layer.stored() for layer in final.fitted.layers),
        training=training,
        self_test=_self_test(final, samples[scored]),
    )
    validate(model)
    return model


class _Trainer:
    def __init__(self, task: str, recipe: str, samples: Samples, brief: Brief) -> None:
        self.front_end = TASKS[task].front_ends[recipe]
        self.recipe = TRAINING[task].recipes[recipe]
        self.samples, self.brief = samples, brief

    def choose(self, folds: Folds, progress: Progress) -> Plan:
        rows = self._thinned(self.samples, _SEARCH_INPUTS)
        recipe = self.recipe(self.samples[rows], self.brief)
        return search(
            recipe, self.front_end, folds.of[rows], lambda *at: progress("Choosing settings", *at)
        )

    def score_and_fit(
        self, plan: Plan, folds: Folds, progress: Progress
    ) -> tuple[Candidate, Rows, Indices]:
        """Return the pipeline fitted to all, and what each input got while it was held out."""
        masks = [folds.of == fold for fold in np.unique(folds.of)]
        jobs = Parallel(n_jobs=-1, require="sharedmem", return_as="generator")(
            delayed(self._fit)(plan, ~held) for held in [*masks, folds.of < 0]
        )
        candidates = []
        for candidate in jobs:
            candidates.append(candidate)
            progress("Scoring and fitting", len(candidates), len(masks) + 1)
        runs = [
            c.run(self.samples.counts[held]) for c, held in zip(candidates, masks, strict=False)
        ]
        order = np.argsort(np.argsort(folds.of, kind="stable"))
        results, float_best = (np.concatenate(parts)[order] for parts in zip(*runs, strict=True))
        return candidates[-1], results, float_best

    def _fit(self, plan: Plan, taught: Any) -> Candidate:
        samples = self.samples[taught]
        recipe = self.recipe(samples[self._thinned(samples, _FIT_INPUTS)], self.brief)
        return fit_plan(recipe, self.front_end, plan)

    def _thinned(self, samples: Samples, inputs: int) -> Indices:
        affordable = inputs * _VALUES_AN_INPUT // samples.counts.shape[1]
        return samples.thinned(max(min(inputs, affordable), _LEAST, 20 * len(self.brief.classes)))


def _self_test(candidate: Candidate, samples: Samples) -> SelfTest:
    counts = samples.counts[np.linspace(0, len(samples) - 1, _SELF_TESTS).astype(int)]
    front_end, pipeline = candidate.front_end, candidate.pipeline
    sizes, classifier = front_end.sizes(pipeline.front), pipeline.classifier
    results = np.zeros(
        (len(counts), MEASURES + len(front_end.measures) + classifier.decision.outputs), np.int32
    )
    for inputs, result in zip(counts, results, strict=True):
        front_end.step(pipeline, sizes.new_state(classifier.network), inputs.data, result.data)
    return SelfTest(table("h", counts.ravel().tolist()), table("i", results.ravel().tolist()))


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
