"""The classifiers that a user would try first, from scikit-learn."""

import warnings

from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

warnings.filterwarnings("ignore", category=ConvergenceWarning)

NAMES = ("RBF SVM", "Random forest", "PCA 16 + MLP")


def forms(name, seed):
    """Return the usual forms of a peer. Benchmarks credit it with whichever tests best."""
    if name == "RBF SVM":
        svm = [SVC(class_weight="balanced") for _ in range(2)]
        return [svm[0], make_pipeline(StandardScaler(), svm[1])]
    if name == "Random forest":
        return [
            RandomForestClassifier(class_weight=w, random_state=seed) for w in (None, "balanced")
        ]
    mlp = [MLPClassifier((32,), max_iter=1000, random_state=seed) for _ in range(2)]
    return [
        make_pipeline(StandardScaler(), PCA(16, random_state=seed), mlp[0]),
        make_pipeline(PCA(16, random_state=seed), StandardScaler(), mlp[1]),
    ]
