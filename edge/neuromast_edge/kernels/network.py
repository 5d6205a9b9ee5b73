"""From features to scores: the part that ONNX or TFLite can stand in for."""

from dataclasses import dataclass

from neuromast_edge.kernels.buffers import Int16s
from neuromast_edge.kernels.dense import Layer, dense


@dataclass(frozen=True)
class Network:
    """Layers in order. The first is the K-L transform, and its outputs are the components."""

    features: int
    scores_at: int  # where the last layer's outputs start among the signals
    layers: tuple[Layer, ...]


def infer(network: Network, signals: Int16s) -> None:
    """Run every layer. `signals` holds the features, then each layer's outputs, end to end."""
    start = 0
    for layer in network.layers:
        end = start + layer.inputs
        dense(layer, signals[start:end], signals[end:])
        start = end
