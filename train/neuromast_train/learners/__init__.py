"""The learners, as scikit-learn estimators."""

from neuromast_train.learners.bp import BPClassifier
from neuromast_train.learners.competitive import CompetitiveClassifier
from neuromast_train.learners.rprop import RpropClassifier

__all__ = ["BPClassifier", "CompetitiveClassifier", "RpropClassifier"]
