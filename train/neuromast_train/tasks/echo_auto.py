"""The default recipe. It starts from the most tolerant plan, and leaves it only on evidence."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from neuromast_edge.kernels.classifier import Classifier
from neuromast_edge.kernels.echo_auto import Front
from neuromast_edge.kernels.echo_window import FIRST_RETURN, FIXED, PEAK, UNIT
from neuromast_edge.tasks.echo import NO_KNEE, TASK
from neuromast_export.quantiser import Counts
from neuromast_train.classifier import Design, Fitted
from neuromast_train.compiled import describe
from neuromast_train.novelty import with_reach
from neuromast_train.recipe import Brief, Lessons, Plan, Recipe, Stage
from neuromast_train.samples import Indices, Samples
from neuromast_train.tasks.echo_budget import smaller_plans
from neuromast_train.tasks.echo_drift import clipped, drifted, nudged, unclipped, varied
from neuromast_train.tasks.echo_front import (
    PATCH,
    Conditioning,
    fit_front,
    leading_edges,
    with_envelope,
    with_mean_edge,
)
from neuromast_train.tasks.echo_survey import survey

_COPIES = 2000  # the fewest redrawn shots, where they are short
_COPY_VALUES = 1 << 22
# Shots this much varied still get a label. More would let walls pass as strong targets.
_FAMILIAR_EXTENT = 0.5


class AutoRecipe(Recipe):
    """Conditioning that survives drift, with the network chosen by cross-validation."""

    def __init__(self, samples: Samples, brief: Brief) -> None:
        super().__init__(samples, brief)
        self.survey = survey(samples)
        has_signal = np.ptp(samples.counts.astype(np.int32), axis=1) > self.survey.floor
        has_signal |= (np.bincount(samples.labels, has_signal) == 0)[samples.labels]
        self._with_signal = np.flatnonzero(has_signal)
        self.survey = with_mean_edge(self.survey, samples.counts[has_signal])
        self._lessons: dict[tuple[bool, float], Lessons] = {}

    def start(self) -> Plan:
        learner = self.brief.learner
        design = Design(learner, 12, 16, epochs=400 if learner == "bp" else 150, decay=1e-3)
        # Neurons that settle without labels would be spent on the variations.
        vary = learner != "competitive"
        plan = Plan(Conditioning(baseline=self.survey.trace.quiet_length > 0, vary=vary), design)
        if self.survey.photons:
            # Single photons make a ragged edge and a poor divisor, and each one of them counts.
            plan = plan.conditioned(align=False, divisor=FIXED, knee=UNIT // 64, coarseness=1)
            return plan.conditioned(vary=False).designed(components=16, decay=4e-3)
        if self.survey.steady:
            return plan
        # With no first pulse to go by, the samples are just features, of unknown importance.
        plan = plan.conditioned(align=False, divisor=PEAK, knee=NO_KNEE)
        plan = plan.conditioned(drift=False, vary=vary and plan.conditioning.baseline)
        return plan.designed(components=16, hidden=32, activation="tanh", standardise=True)

    def stages(self) -> Sequence[Stage]:
        steady = self.survey.steady
        front = [
            Stage(_other_references, risky=steady),
            Stage(lambda p: [p.conditioned(vary=False)], risky=True),
            Stage(lambda p: [p.conditioned(knee=k) for k in (UNIT // 64, UNIT // 8, NO_KNEE)]),
            Stage(lambda p: [p.conditioned(coarseness=c) for c in (0, 1, 2)]),
            Stage(lambda p: [p.conditioned(patch=n) for n in (0, PATCH, 2 * PATCH)]),
            Stage(_without_drift, risky=True),
            Stage(lambda p: [p.designed(standardise=not p.design.standardise)]),
        ]
        if self.brief.learner == "competitive":
            return [
                *front,
                Stage(lambda p: [p.designed(components=n) for n in (4, 8, 24)]),
                Stage(lambda p: [p.designed(hidden=n) for n in (8, 32)]),
            ]
        return [
            *front,
            Stage(lambda p: [p.designed(components=n) for n in (8, 16, 32)]),
            Stage(lambda p: [p.designed(decay=d) for d in (1e-4, 4e-3, 1.5e-2)]),
            Stage(lambda p: [p.designed(hidden=32, activation=a) for a in ("relu", "tanh")]),
        ]

    def smaller(self, plan: Plan) -> Iterable[Plan]:
        return smaller_plans(plan)

    def cautions(self) -> Sequence[str]:
        if self.survey.rail is None:
            return ()
        return [
            "Most shots are clipped at the end of the digitiser's range, which hides the laser's "
            "energy. With a brighter or dimmer laser, labels may be unknown or wrong. "
            "Lower the gain until the first return fits, and record again."
        ]

    def front(self, conditioning: Conditioning) -> Front:
        return fit_front(self.survey, conditioning, self.samples[self._with_signal])

    def lessons(self, conditioning: Conditioning) -> Lessons:
        return self._redrawn(conditioning.drift, 1.0 * conditioning.vary)

    def exams(self) -> Sequence[Counts]:
        rng = np.random.default_rng([self.brief.seed, 1])
        other_day = drifted(self.survey, unclipped(self.survey, self.samples.counts), rng)
        return [self.samples.counts, clipped(self.survey, other_day)]

    def guard(
        self, conditioning: Conditioning, front: Front, fitted: Fitted
    ) -> tuple[Front, Classifier]:
        tolerant = conditioning.drift or conditioning.divisor != FIXED
        familiar = self._redrawn(tolerant, _FAMILIAR_EXTENT * conditioning.vary)
        features = describe(TASK.front_ends["auto"], front, familiar.counts)[0]
        classifier = with_reach(fitted.classifier, features, self.samples.labels[familiar.sources])
        return with_envelope(front, familiar.counts, self._redrawn(tolerant, 0).counts), classifier

    @cached_property
    def _copied(self) -> Indices:
        """The samples to redraw, with each class equally often."""
        rows, labels = self._with_signal, self.samples.labels[self._with_signal]
        count = max(len(rows), min(_COPIES, _COPY_VALUES // self.samples.counts.shape[1]))
        rng, each = np.random.default_rng([self.brief.seed, 2]), count // len(self.brief.classes)
        return np.concatenate(
            [np.resize(rng.permutation(rows[labels == c]), each) for c in np.unique(labels)]
        )

    def _redrawn(self, drift: bool, extent: float) -> Lessons:
        """Return the shots with signal, followed by any redrawn ones."""
        if (drift, extent) not in self._lessons:
            rng = np.random.default_rng([self.brief.seed, 3])
            copied = self._copied if drift or extent else self._copied[:0]
            counts = unclipped(self.survey, self.samples.counts[copied])
            copies = replace(self.samples[copied], counts=counts)
            edges = leading_edges(self.survey, counts)
            if extent and self.survey.steady:
                counts = varied(self.survey, copies, edges, extent, rng)
            elif extent:
                counts = nudged(self.survey, counts, extent, rng)
            if drift:
                counts = drifted(self.survey, counts, rng)
            counts = clipped(self.survey, counts)
            if self.survey.steady:
                # A copy that triggers on noise, or on its target, is on the wrong scale throughout.
                kept = np.abs(leading_edges(self.survey, counts) - edges) <= self.survey.trace.rise
                counts, copied = counts[kept], copied[kept]
            self._lessons[drift, extent] = Lessons(
                np.concatenate([self.samples.counts[self._with_signal], counts]),
                np.concatenate([self._with_signal, copied]),
            )
        return self._lessons[drift, extent]


def _other_references(plan: Plan) -> list[Plan]:
    """Return the other marks to align on and divide by."""
    marks = [(True, FIRST_RETURN), (True, PEAK), (True, FIXED), (False, PEAK), (False, FIXED)]
    return [
        plan.conditioned(
            align=align, divisor=divisor, drift=plan.conditioning.drift or divisor == FIXED
        )
        for align, divisor in marks
    ]


def _without_drift(plan: Plan) -> list[Plan]:
    """Return plans for classes that differ in the very height or level that drift changes."""
    still = plan.conditioned(divisor=FIXED, drift=False, vary=False)
    return [still, still.conditioned(baseline=False)]
