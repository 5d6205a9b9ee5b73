"""Choose a plan by cross-validation, one question at a time."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from sklearn.utils.class_weight import compute_sample_weight

from neuromast_edge.kernels.decision import BEST, CERTAIN, CONFIDENCE
from neuromast_edge.tasks.contract import FrontEnd
from neuromast_export.quantiser import Counts, Floats
from neuromast_train.classifier import fit_classifier
from neuromast_train.compiled import Rows, classify, describe, teachable
from neuromast_train.recipe import Plan, Recipe
from neuromast_train.samples import Indices

# A rival must lower the loss by a margin, and by more where its lead is uncertain.
_USUAL_MARGIN = 0.003
_RISKY_MARGIN = 0.01
_TYPICAL_LEAD = 0.005  # between plans that truly differ
_SURE_ERRORS = 2.5  # standard errors
_MAX_EPOCHS = 400  # enough to rank rivals


@dataclass(frozen=True)
class _Features:
    lessons: Counts
    sources: Indices
    exams: list[tuple[Counts, Rows]]


def search(
    recipe: Recipe,
    front_end: FrontEnd,
    folds: Indices,
    start: Plan,
    fits: Callable[[Plan], bool],
    progress: Callable[[int, int], None],
) -> Plan:
    """Return the best plan that fits. `folds` has each sample's fold."""
    judge, plan, stages = _Judge(recipe, front_end, folds), start, recipe.stages()
    for done, stage in enumerate(stages):
        progress(done, len(stages))
        rivals = [rival for rival in stage.rivals(plan) if rival != plan]
        leads = judge.leads(plan, rivals, _RISKY_MARGIN if stage.risky else _USUAL_MARGIN)
        winners = [rivals[at] for at in np.argsort(leads, kind="stable")[::-1] if leads[at] > 0]
        plan = next(filter(fits, winners), plan)
    progress(len(stages), len(stages))
    return plan


class _Judge:
    def __init__(self, recipe: Recipe, front_end: FrontEnd, folds: Indices) -> None:
        self.recipe, self.front_end, self.folds = recipe, front_end, folds
        self.labels = recipe.samples.labels
        self.shares = compute_sample_weight("balanced", self.labels) / len(self.labels)
        self.exams = recipe.exams()
        self.features = lru_cache(8)(self._features)
        self.losses: dict[Plan, Floats] = {}

    def leads(self, plan: Plan, rivals: list[Plan], margin: float) -> list[float]:
        """Return by how much each rival clears the bar."""
        new = [p for p in dict.fromkeys([plan, *rivals]) if rivals and p not in self.losses]
        for candidate in new:
            self.losses[candidate] = np.zeros(len(self.labels))
        Parallel(n_jobs=-1, require="sharedmem")(
            delayed(self._hold_out)(candidate, self.features(candidate.conditioning), fold)
            for candidate in new
            for fold in np.unique(self.folds)
        )
        leads = []
        for rival in rivals:
            gains = self.losses[plan] - self.losses[rival]
            gain = self.shares @ gains
            error = np.linalg.norm(self.shares * (gains - gain))
            doubt = min(margin * (error / _TYPICAL_LEAD) ** 2, _SURE_ERRORS * error)
            leads.append(float(gain - margin - doubt))
        return leads

    def _features(self, conditioning: Any) -> _Features:
        front, lessons = self.recipe.front(conditioning), self.recipe.lessons(conditioning)
        features, results = describe(self.front_end, front, lessons.counts)
        kept = teachable(results, self.labels[lessons.sources])
        exams = [describe(self.front_end, front, counts) for counts in self.exams]
        return _Features(features[kept], lessons.sources[kept], exams)

    def _hold_out(self, plan: Plan, features: _Features, fold: int) -> None:
        """Note the loss of each sample of one fold: half for its verdict, half for confidence."""
        taught, held = self.folds[features.sources] != fold, self.folds == fold
        labels = self.labels[features.sources[taught]]
        if len(np.unique(labels)) < len(self.recipe.brief.classes):
            self.losses[plan][held] = 1
            return
        design = replace(plan.design, epochs=min(plan.design.epochs, _MAX_EPOCHS))
        fitted = fit_classifier(features.lessons[taught], labels, design, self.recipe.brief.seed)
        for inputs, begun in features.exams:
            results = begun[held]
            classify(fitted.classifier, inputs[held], results)
            right = results[:, BEST] == self.labels[held]
            loss = (~right + (results[:, CONFIDENCE] / CERTAIN - right) ** 2) / 2
            self.losses[plan][held] += loss / len(features.exams)
