"""Every engine and target gives the reference's results exactly, for every recipe and learner."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import neuromast
from neuromast.api import ENGINES
from neuromast_export.extremes import extreme_inputs
from neuromast_export.generic import run_rows
from neuromast_sim import scenarios
from neuromast_sim.targets import all_targets, format_targets
from neuromast_sim.verification import trial_inputs, verify
from support.needs import mismatches
from support.random_models import checked_results, random_model
from support.tank import tank

RECIPES = ["auto", "classic"]
KINDS = [(recipe, learner) for recipe in RECIPES for learner in ("rprop", "bp", "competitive")]


def varied_shots():
    rng = np.random.default_rng(0)
    unseen = [scenarios.unseen_shots(kind, 4, rng).counts for kind in scenarios.UNSEEN_KINDS]
    return np.concatenate([*tank(25, seed=5).values(), *unseen, extreme_inputs(512, 60, rng)])


def assert_engines_agree(model, inputs):
    expected = checked_results(model, inputs)
    for name, start in ENGINES.items():
        engine = start(model)
        assert np.array_equal(engine.run(inputs), expected), name
        assert [list(engine.run_one(row.tobytes())) for row in inputs] == expected.tolist(), name


@pytest.mark.parametrize(("recipe", "learner"), KINDS)
def test_trained_models(model_path, recipe, learner):
    assert_engines_agree(neuromast.load(model_path(recipe, learner)).model, varied_shots())


@pytest.mark.parametrize("recipe", RECIPES)
@pytest.mark.parametrize("seed", range(8))
def test_random_models(recipe, seed):
    model = random_model(recipe, seed)
    assert_engines_agree(model, extreme_inputs(model.sizes.inputs, 40, np.random.default_rng(seed)))


@pytest.mark.parametrize("recipe", RECIPES)
@settings(max_examples=150)
@given(seed=st.integers(100, 2**32))
def test_the_build_that_training_uses(recipe, seed):
    model = random_model(recipe, seed)
    inputs = extreme_inputs(model.sizes.inputs, 24, np.random.default_rng(seed))
    results = np.zeros((len(inputs), model.columns), np.int32)
    written = run_rows(model.front_end.step, model.pipeline, model.new_state(), inputs, results)
    assert np.array_equal(results, checked_results(model, inputs))
    assert (written == 1).all()


def test_results_do_not_depend_on_batch_or_thread(auto):
    shots = varied_shots()
    expected = auto.predict(shots).rows
    with ThreadPoolExecutor(4) as pool:
        tails = list(
            pool.map(lambda start: auto.predict(shots[start:]).rows, range(len(shots) + 1))
        )
    assert all(np.array_equal(rows, expected[start:]) for start, rows in enumerate(tails))


@pytest.mark.parametrize("recipe", RECIPES)
@pytest.mark.parametrize("target", all_targets(), ids=lambda target: target.name)
def test_every_target(model_path, recipe, target):
    model = neuromast.load(model_path(recipe)).model
    inputs = trial_inputs(model, [varied_shots()], 40 if target.max_values else 400)
    assert mismatches(verify(model, "wake", [target], inputs)) == {}


@pytest.mark.parametrize("recipe", RECIPES)
@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("form", ["tflite", "c", "micropython"])
def test_random_models_in_every_format(recipe, seed, form):
    model = random_model(recipe, seed)
    inputs = extreme_inputs(model.sizes.inputs, 40, np.random.default_rng(seed))
    assert mismatches(verify(model, "random", format_targets(form), inputs)) == {}
