"""The half of a pipeline that every task shares: network, then decision."""

from dataclasses import dataclass

from neuromast_edge.kernels.buffers import Int16s, Int32s
from neuromast_edge.kernels.decision import Decision, decide
from neuromast_edge.kernels.network import Network, infer


@dataclass(frozen=True)
class Classifier:
    """A network and the reading of its outputs."""

    network: Network
    decision: Decision


@dataclass
class State:
    """Working memory, owned by the caller."""

    signals: Int16s  # the features, then each layer's outputs
    work: Int16s  # the front end's own


def classify(classifier: Classifier, state: State, result: Int32s, scores_column: int) -> None:
    """Turn the features in `state.signals` into a verdict and scores in `result`."""
    network = classifier.network
    infer(network, state.signals)
    scores = state.signals[network.scores_at :]
    decide(classifier.decision, state.signals[network.features :], scores, result)
    for i in range(classifier.decision.outputs):
        result[scores_column + i] = scores[i]
