"""The published recipe: two principal components and a small sigmoid network."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from neuromast_edge.kernels.classifier import Classifier
from neuromast_edge.kernels.decision import NEAREST_TARGET
from neuromast_edge.kernels.echo_classic import Front
from neuromast_train.classifier import Design, Fitted
from neuromast_train.recipe import Plan, Recipe, Stage

_KEPT = 100
_TARGETS = {"water": 0.0, "bubbles": 1.0, "glass": -1.0}
_MIN_CONFIDENCE = 800  # within 0.2 of the targets


@dataclass(frozen=True)
class Published:
    """The conditioning, which has no settings."""

    def __str__(self) -> str:
        return "gated, shifted to the peak and thresholded"


class ClassicRecipe(Recipe):
    """Kept faithful for comparison, so it drops strong echoes and assumes that they go up."""

    def start(self) -> Plan:
        names = [name.casefold() for name in self.brief.classes]
        targets = tuple(map(tuple, np.eye(len(names)).tolist()))
        if sorted(names) == sorted(_TARGETS):
            targets = tuple((_TARGETS[name],) for name in names)
        competitive = self.brief.learner == "competitive"
        design = Design(
            self.brief.learner,
            components=2,
            hidden=4 if competitive else self._hidden_sizes(len(targets[0]))[-1],
            epochs=5000,
            activation="sigmoid",
            goal=0.001,
            targets=targets,
        )
        return Plan(Published(), design)

    def stages(self) -> Sequence[Stage]:
        design = self.start().design
        sizes = self._hidden_sizes(len(design.targets[0]) if design.targets else 1)
        if design.learner == "competitive":
            sizes = range(1, 9)
        return [Stage(lambda plan: [plan.designed(hidden=size) for size in sizes])]

    def smaller(self, plan: Plan) -> Iterable[Plan]:
        return [plan.designed(hidden=size) for size in (8, 5, 3) if size < plan.design.hidden]

    def front(self, conditioning: Published) -> Front:
        scaling, samples = self.brief.scaling, self.samples.counts.shape[1]
        zero = int(scaling.counts(np.zeros((1, 1)))[0, 0])
        kept = self.samples.counts[:, :_KEPT]
        peaks = np.maximum(kept.max(1).astype(int) - zero, 0)
        low, high = max(math.ceil(peaks.mean() / 2), 1), math.floor(peaks.mean() * 1.5)
        valid = (low <= peaks) & (peaks <= high)
        valid |= ~valid.any()
        return Front(
            samples=samples,
            length=kept.shape[1],
            zero=zero,
            min_peak=low,
            max_peak=high,
            peak_at=round(kept[valid].argmax(1).mean()),  # the least squared distance to all
            threshold=math.ceil(0.05 * peaks[valid].max()),
        )

    def guard(
        self, conditioning: Published, front: Front, fitted: Fitted
    ) -> tuple[Front, Classifier]:
        decision = fitted.classifier.decision
        if decision.rule == NEAREST_TARGET:
            decision = replace(decision, min_confidence=_MIN_CONFIDENCE)
        return front, replace(fitted.classifier, decision=decision)

    @staticmethod
    def _hidden_sizes(outputs: int) -> range:
        least = round(math.sqrt(2 + outputs))
        return range(least + 1, least + 11)
