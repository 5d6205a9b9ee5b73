import numpy as np
import pytest
from sklearn.base import clone
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, Normalizer, StandardScaler
from sklearn.svm import SVC

import neuromast
from neuromast_edge.kernels.decision import BEST, CONFIDENCE
from neuromast_train.classifier import Design, fit_classifier
from neuromast_train.compiled import classify, describe
from support.needs import mismatches
from support.tank import clean_tank, share

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(
    "pipeline",
    [
        make_pipeline(StandardScaler(), PCA(8), MLPClassifier((12, 6), random_state=0)),
        make_pipeline(PCA(6, whiten=True), MLPClassifier((9,), "logistic", random_state=0)),
        make_pipeline(MinMaxScaler(), MLPClassifier((9,), "tanh", random_state=0)),
        make_pipeline(StandardScaler(), PCA(5), LogisticRegression()),
        LogisticRegression(C=1e-4),
    ],
    ids=range(5),
)
def test_the_integer_form_answers_as_the_pipeline_does(auto, pipeline, classes):
    shots = np.concatenate([*clean_tank(200, void_fraction=1e-5).values()][:classes])
    features, results = describe(auto.model.front_end, auto.model.pipeline.front, shots)
    labels = np.repeat(range(classes), 200)
    fitted = fit_classifier(features, labels, Design("", 0, 0, 0, estimator=pipeline), 0)
    classify(fitted.classifier, features, results)
    chances = clone(pipeline).fit(features * 1.0, labels).predict_proba(features * 1.0)
    assert np.array_equal(fitted.float_best(features), chances.argmax(1))
    assert np.mean(results[:, BEST] == chances.argmax(1)) >= 0.99
    assert np.abs(results[:, CONFIDENCE] / 1000 - chances.max(1)).mean() < 0.01


def test_a_pipeline_trains_saves_and_exports_like_any_model(tmp_path):
    pipeline = make_pipeline(StandardScaler(), PCA(10), MLPClassifier((16,)))
    neuromast.train("echo", clean_tank(60), learner=pipeline).save(tmp_path / "m.nm")
    model = neuromast.load(tmp_path / "m.nm")
    assert "MLPClassifier" in model.training.settings and not hasattr(pipeline[-1], "coefs_")
    assert share(model, clean_tank(200, seed=2)) >= 0.97
    for form in "c", "tflite", "micropython":
        assert mismatches(model.verify(format=form, inputs=50)) == {}


@pytest.mark.parametrize(
    ("learner", "message"),
    [
        (SVC(), "SVC cannot be exported"),
        (make_pipeline(Normalizer(), LogisticRegression()), "not linear"),
    ],
)
def test_other_pipelines_are_refused(learner, message):
    with pytest.raises(neuromast.NeuromastError, match=message):
        neuromast.train("echo", clean_tank(10), recipe="classic", learner=learner)
