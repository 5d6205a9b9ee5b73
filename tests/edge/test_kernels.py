"""Kernels against oracles written another way."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.special import expit, softmax

import neuromast
from neuromast_edge.kernels import activations, echo_auto
from neuromast_edge.kernels.arithmetic import first_peak, widen
from neuromast_edge.kernels.decision import INVALID, LABEL, choose_highest
from neuromast_export.generic import run_rows
from neuromast_export.quantiser import run_layer
from neuromast_train.compiled import describe
from neuromast_train.tasks.echo_front import conditioned
from support.random_models import random_layer
from support.tank import shots_of, tank

VALUES = arrays(np.int16, st.integers(1, 70))


def test_sigmoid_and_tanh_at_every_input():
    x = np.arange(-32768, 32768)
    for kernel, exact in (activations.sigmoid_q15, expit), (activations.tanh_q15, np.tanh):
        y = np.array([kernel(int(value)) for value in x])
        assert np.abs(y - 32768 * exact(x / 1024)).max() < 3
        assert (np.diff(y) >= 0).all() and y.max() == 32767


@given(VALUES)
def test_peak_and_extremes(values):
    assert first_peak(values.data, len(values)) == values.argmax()
    assert run_rows(first_peak, values, len(values))[0] == values.argmax()
    extremes = np.array([5, 9], np.int16)
    run_rows(widen, values, len(values), extremes)
    assert extremes.tolist() == [min(values.min(), 5), max(values.max(), 9)]


@given(st.integers(0, 2**32), VALUES)
def test_a_dense_layer_rounds_to_the_nearest(seed, x):
    layer = replace(random_layer(np.random.default_rng(seed), len(x), 5), activation=0)
    sums = np.reshape(layer.weights, (5, -1)) @ x.astype(float) + layer.biases
    exact = sums / 2.0 ** np.array(layer.shifts)
    assert not (exact % 1 == 0.5).any()
    assert np.array_equal(run_layer(layer, x[None])[0], np.rint(exact).clip(-32768, 32767))


@given(arrays(np.int16, 3, elements=st.integers(-4000, 4000)))
def test_confidence_is_the_softmax(auto, scores):
    classifier, result = auto.model.classifier, np.zeros(3, np.int32)
    choose_highest(classifier.decision, scores.data, result.data)
    chances = softmax(scores * 2.0 ** -classifier.network.layers[-1].fraction_bits)
    assert result[1] == chances.argmax()
    assert result[2] / 1000 == pytest.approx(chances.max(), abs=0.005)


def test_classic_conditioning_is_the_published_one(model_path):
    model, shots = (
        neuromast.load(model_path("classic")).model,
        np.concatenate([*tank(400).values()]),
    )
    kept = np.maximum(shots[:, :100], 0)
    peaks = kept.max(1)
    valid = np.abs(peaks / peaks.mean() - 1) <= 0.5
    kept, places = kept[valid], kept[valid].argmax(1)
    mark = min(range(100), key=lambda n: ((places - n) ** 2).sum())
    moved = np.array(
        [np.roll(np.pad(k, 100), mark - at)[100:200] for k, at in zip(kept, places, strict=True)]
    )
    features, results = describe(model.front_end, model.pipeline.front, shots)
    assert np.array_equal(results[:, LABEL] != INVALID, valid)
    assert np.array_equal(features[valid], np.where(moved < 0.05 * kept.max(), 0, moved))


def test_auto_conditioning_against_floats(auto):
    window, shots = auto.model.pipeline.front.window, shots_of("glass", 50)
    assert (window.align, window.bin_shift) == (1, 0)
    for shot, bins in zip(shots, conditioned(window, shots)[0], strict=True):
        heights = shot - shot[:16].mean()
        first = np.argmax(heights >= window.trace.trigger_q4 / 16)
        top = heights[first : first + window.trace.rise].max()
        at = np.argmax(heights >= top / 2)
        edge = np.interp(top / 2, heights[at - 1 : at + 1], [at - 1, at])
        places = edge - window.edge_q4 / 16 + window.start + np.arange(window.bins)
        assert np.abs(bins / 2048 - np.interp(places, np.arange(512), heights) / top).max() < 0.04


def test_compression_follows_a_square_root():
    values = np.arange(256, 16384)
    compressed = np.array([echo_auto.compress(int(value), 256) for value in values])
    assert np.corrcoef(compressed, np.sqrt(values))[0, 1] > 0.995
    assert [echo_auto.compress(value, 256) for value in (-900, 0, 200)] == [-900, 0, 200]
