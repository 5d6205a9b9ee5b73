"""A whole integer pipeline, fitted to one plan."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from neuromast_edge.kernels.buffers import table
from neuromast_edge.kernels.decision import MEASURES
from neuromast_edge.model import SelfTest
from neuromast_edge.tasks.contract import FrontEnd
from neuromast_export.quantiser import Counts
from neuromast_train.classifier import Fitted, fit_classifier
from neuromast_train.compiled import Rows, classify, describe, teachable
from neuromast_train.recipe import Plan, Recipe
from neuromast_train.samples import Indices, Samples

_SELF_TESTS = 3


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


def self_test(candidate: Candidate, samples: Samples) -> SelfTest:
    """Return a few valid inputs, with the reference's results for them."""
    samples = samples[teachable(candidate.run(samples.counts)[0], samples.labels)]
    counts = samples.counts[np.linspace(0, len(samples) - 1, _SELF_TESTS).astype(int)]
    front_end, pipeline = candidate.front_end, candidate.pipeline
    sizes, classifier = front_end.sizes(pipeline.front), pipeline.classifier
    results = np.zeros(
        (len(counts), MEASURES + len(front_end.measures) + classifier.decision.outputs), np.int32
    )
    for inputs, result in zip(counts, results, strict=True):
        front_end.step(pipeline, sizes.new_state(classifier.network), inputs.data, result.data)
    return SelfTest(table("h", counts.ravel().tolist()), table("i", results.ravel().tolist()))
