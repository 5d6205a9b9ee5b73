"""Valid models with constants drawn from the edges of what validation admits."""

from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from neuromast_edge.kernels import echo_auto, echo_classic
from neuromast_edge.kernels.buffers import table
from neuromast_edge.kernels.classifier import Classifier
from neuromast_edge.kernels.decision import Decision
from neuromast_edge.kernels.dense import Layer
from neuromast_edge.kernels.echo_levels import Trace
from neuromast_edge.kernels.echo_window import Window
from neuromast_edge.model import FloatLayer, SelfTest
from neuromast_edge.model_file import read_model
from neuromast_edge.tasks import TASKS
from neuromast_edge.tasks.echo import MAX_HEIGHT_Q4
from neuromast_edge.validation import MAX_SUM, validate
from neuromast_export.quantiser import join
from support.checking import checking

TEMPLATE = read_model(Path(__file__).parents[1] / "fixtures" / "format1-auto.nm")


def _within(rng, low, high):
    """Return either limit, a value near zero or one anywhere."""
    small = min(max(int(rng.integers(-40, 400)), low), high)
    return int(rng.choice([low, high, small, small, rng.integers(low, high + 1)]))


def _table(rng, code, count, low, high):
    return table(code, [_within(rng, low, high) for _ in range(count)])


def random_layer(rng, inputs, outputs):
    limit = min(63, 15000 // inputs)
    weights = 2 * rng.integers(-limit, limit + 1, (outputs, inputs))
    weights[0] = 2 * limit * rng.choice([-1, 1])
    shifts = rng.choice([2, 5, 7, 8, 9, 12, 22], outputs)
    room = MAX_SUM - 32768 * np.abs(weights).sum(1) - (1 << shifts - 1)
    biases = [2 * _within(rng, -((left - 1) // 2), (left - 1) // 2 - 1) + 1 for left in room]
    tables = table("b", weights.ravel().tolist()), table("i", biases), table("b", shifts.tolist())
    return Layer(inputs, outputs, int(rng.integers(4)), 10, *tables)


def _classifier(rng, features):
    widths = [features, *map(int, rng.integers(1, 20, rng.integers(2, 5)))]
    layers = [random_layer(rng, *pair) for pair in pairwise(widths)]
    classes, outputs, rule = int(rng.integers(2, 6)), widths[-1], int(rng.integers(2))
    components = int(rng.choice([0, widths[1]]))
    decision = Decision(
        rule=rule,
        classes=classes,
        outputs=outputs,
        slope_q12=_within(rng, 0, 16383),
        owners=_table(rng, "h", outputs * (1 - rule), 0, classes - 1),
        targets=_table(rng, "h", classes * outputs * rule, -32768, 32767),
        min_confidence=_within(rng, 0, 1000),
        components=components,
        centres=_table(rng, "h", classes * components, -32768, 32767),
        sharpness_q12=_table(rng, "h", classes * components, 0, 16383),
        reach=_table(rng, "i", classes, 0, 2**30 - 1),
    )
    return Classifier(join(layers), decision)


def _classic_front(rng, samples):
    length = _within(rng, 1, min(samples, 100))
    low, high = _within(rng, 0, 300), _within(rng, 300, 98302)
    zero, threshold = _within(rng, -32768, 32767), _within(rng, 0, 4000)
    return echo_classic.Front(
        samples, length, zero, low, high, _within(rng, 0, length - 1), threshold
    )


def _auto_front(rng, samples):
    quiet = _within(rng, 0, min(samples, 256))
    trigger, bright, height, slack = (_within(rng, 1, MAX_HEIGHT_Q4) for _ in range(4))
    trace = Trace(
        samples=samples,
        polarity=int(rng.choice([-1, 1])),
        quiet_start=_within(rng, 0, samples - quiet),
        quiet_length=quiet,
        baseline_q4=_within(rng, -32768 * 16, 32767 * 16),
        trigger_q4=trigger,
        search=_within(rng, 0, samples),
        rise=_within(rng, 1, samples),
        bright_q4=bright,
        flat=_within(rng, 0, samples),
    )
    shift = int(rng.choice([0, 0, 1, 3, 10 if samples > 1024 else 2]))
    bins = _within(rng, 1, min(max(samples >> shift, 1), 256))
    window = Window(
        trace=trace,
        start=int(rng.choice([0, 1, _within(rng, -samples, samples)])),
        bins=bins,
        bin_shift=shift,
        align=int(rng.integers(2)),
        edge_q4=_within(rng, 0, samples * 16),
        divisor=int(rng.integers(3)),
        height_q4=height,
        headroom=_within(rng, 0, 8),
        ceiling_q4=_within(rng, 1, MAX_HEIGHT_Q4),
        floor=_within(rng, 0, 65535),
        slack_q4=slack,
    )
    backdrop, low, high = (_table(rng, "h", bins + n, -32768, 32767) for n in (0, 1, 1))
    patch, knee = 2 * _within(rng, 0, 16), _within(rng, 0, 32767)
    tail, ripple, steady = _within(rng, 2, bins + 2), _within(rng, 0, 65535), int(rng.integers(2))
    return echo_auto.Front(window, backdrop, low, high, tail, ripple, patch, knee, steady)


def checked_results(model, inputs):
    """Return the reference's results, computed in checking mode."""
    step, state = checking(model.front_end.step), model.new_state()
    results = np.zeros((len(inputs), model.columns), np.int32)
    for counts, result in zip(inputs, results, strict=True):
        step(model.pipeline, state, counts.data, result.data)
    return results


def random_model(recipe, seed):
    rng = np.random.default_rng(seed)
    samples = int(rng.choice([4, 7, 33, 100, 257, 2100]))
    front = {"auto": _auto_front, "classic": _classic_front}[recipe](rng, samples)
    front_end = TASKS["echo"].front_ends[recipe]
    classifier = _classifier(rng, front_end.sizes(front).features)
    classes = classifier.decision.classes
    model = replace(
        TEMPLATE,
        recipe=recipe,
        classes=tuple(f"class {i}" for i in range(classes)),
        background=None,
        pipeline=front_end.pipeline(front, classifier),
        float_network=tuple(
            FloatLayer(
                layer.activation, ((0.0,) * layer.inputs,) * layer.outputs, (0.0,) * layer.outputs
            )
            for layer in classifier.network.layers
        ),
        training=replace(TEMPLATE.training, confusion=((0,) * classes,) * classes),
    )
    inputs = rng.integers(-500, 500, (2, samples), np.int16)
    results = checked_results(model, inputs).ravel().tolist()
    model = replace(
        model, self_test=SelfTest(table("h", inputs.ravel().tolist()), table("i", results))
    )
    validate(model)
    return model
