import numpy as np
import pytest
from scipy.optimize import approx_fprime
from sklearn.datasets import make_blobs, make_moons
from sklearn.metrics import pairwise_distances_argmin
from sklearn.utils.estimator_checks import check_estimator

from neuromast_train.learners import BPClassifier, CompetitiveClassifier, RpropClassifier
from neuromast_train.learners.backprop import Examples, Net

LEARNERS = [
    RpropClassifier(),
    RpropClassifier(loss="squared", activation="sigmoid"),
    BPClassifier(),
    BPClassifier(mode="plain", max_epochs=30, batch_size=4),
    BPClassifier(mode="shuffled", max_epochs=30, batch_size=4),
    CompetitiveClassifier(),
]


@pytest.mark.parametrize("learner", LEARNERS, ids=repr)
def test_scikit_learns_estimator_checks(learner):
    outcomes = check_estimator(learner, on_fail=None, on_skip=None)
    assert len(outcomes) > 40
    assert [(o["check_name"], o["exception"]) for o in outcomes if o["status"] == "failed"] == []


@pytest.mark.parametrize("activation", ["sigmoid", "tanh", "relu"])
@pytest.mark.parametrize("loss", ["squared", "cross_entropy"])
def test_the_gradient_matches_finite_differences(activation, loss):
    rng, net = np.random.RandomState(0), Net([4, 5, 6, 3], activation, loss, decay=0.01)
    examples = Examples(
        rng.randn(4, 30), np.eye(3)[:, rng.randint(3, size=30)], rng.dirichlet([1] * 30)
    )
    vector = net.start(rng).astype(float)
    numeric = approx_fprime(vector, lambda v: net.error_and_gradient(v, examples)[0], 1e-7)
    assert net.error_and_gradient(vector, examples)[1] == pytest.approx(numeric, abs=1e-5)


@pytest.mark.parametrize(
    "learner",
    [RpropClassifier(), BPClassifier(max_epochs=600), BPClassifier(mode="shuffled", max_epochs=60),
     BPClassifier(mode="plain", max_epochs=60), CompetitiveClassifier(neurons_per_class=8)],
    ids=repr,
)  # fmt: skip
def test_a_curved_boundary_is_learned(learner):
    learner.set_params(random_state=0).fit(*make_moons(300, noise=0.1, random_state=0))
    assert learner.score(*make_moons(300, noise=0.1, random_state=1)) > 0.97


def test_shuffling_helps_where_examples_come_class_by_class():
    x, y = make_moons(300, noise=0.3, shuffle=False, random_state=0)
    errors = [
        BPClassifier(mode=mode, max_epochs=5, random_state=0).fit(x, y).loss_curve_[-1]
        for mode in ("shuffled", "plain")
    ]
    assert errors[0] < errors[1] / 2


def test_rprop_stops_at_its_goal_with_bounded_weights():
    x, y = make_blobs(90, cluster_std=0.2, random_state=0)
    learner = RpropClassifier(
        loss="squared", targets=[[0], [1], [-1]], decay=0, goal=1e-3, max_weight=2
    )
    learner.set_params(max_epochs=5000, random_state=0).fit(x, y)
    assert learner.n_epochs_ < 5000
    assert np.mean((learner.outputs(x)[:, 0] - np.array([0, 1, -1])[y]) ** 2) <= 1.001e-3
    assert max(np.abs(weights).max() for weights in learner.coefs_) <= 2


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("batch_size", [1, 128])
def test_no_neuron_is_dead(seed, batch_size):
    rng = np.random.default_rng(seed)
    x = np.concatenate([rng.normal(0, 0.01, (100, 2)), rng.standard_cauchy((20, 2))]).round(2)
    learner = CompetitiveClassifier(
        neurons_per_class=12, rate=0.9, max_epochs=5, batch_size=batch_size
    )
    learner.set_params(random_state=seed).fit(x, np.arange(120) % 2)
    assert len(set(pairwise_distances_argmin(x, learner.prototypes_))) == 24


def test_neurons_settle_without_looking_at_labels():
    x, y = make_blobs(90, random_state=0)
    first, second = (CompetitiveClassifier(random_state=0).fit(x, z) for z in (y, np.roll(y, 7)))
    assert np.array_equal(first.prototypes_, second.prototypes_)
