"""The network in onnxruntime."""

from pathlib import Path

from neuromast_edge.engines.split import Counts, SplitEngine
from neuromast_edge.errors import NeuromastError
from neuromast_edge.model import Model


class OnnxEngine(SplitEngine):
    """Runs the integer graph that was exported for `model`."""

    def __init__(self, model: Model, library: Path, graph: bytes) -> None:
        try:
            import onnxruntime
        except ImportError as error:
            raise NeuromastError("the onnx engine is missing.\nInstall onnxruntime.") from error
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # the layers are too small to share out
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        super().__init__(model, library)

    def _infer(self, features: Counts) -> tuple[Counts, Counts]:
        components, scores = self._session.run(["components", "scores"], {"features": features})
        return components, scores
