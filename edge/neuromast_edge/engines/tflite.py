"""The network in LiteRT or, on a board that has that instead, in tflite-runtime."""

import threading
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from neuromast_edge.engines.split import Counts, SplitEngine
from neuromast_edge.errors import NeuromastError
from neuromast_edge.model import Model


def _runtime() -> Any:
    for package in ("ai_edge_litert", "tflite_runtime"):
        with suppress(ImportError):
            return import_module(f"{package}.interpreter")
    raise NeuromastError(
        "the tflite engine is missing.\nInstall ai-edge-litert, or tflite-runtime with NumPy 1."
    )


class TfliteEngine(SplitEngine):
    """Runs the flatbuffer that was exported for `model`."""

    def __init__(self, model: Model, library: Path, graph: bytes) -> None:
        runtime = _runtime()
        # The default delegate takes no int16 layer, and only announces itself on standard error.
        resolver = runtime.OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
        self._interpreter = runtime.Interpreter(
            model_content=graph, experimental_op_resolver_type=resolver
        )
        self._input = self._interpreter.get_input_details()[0]["index"]
        self._outputs = [output["index"] for output in self._interpreter.get_output_details()]
        self._rows = 0
        self._lock = threading.Lock()
        super().__init__(model, library)

    def _infer(self, features: Counts) -> tuple[Counts, Counts]:
        with self._lock:
            if len(features) != self._rows:
                self._interpreter.resize_tensor_input(self._input, features.shape)
                self._interpreter.allocate_tensors()
                self._rows = len(features)
            self._interpreter.set_tensor(self._input, features)
            self._interpreter.invoke()
            components, scores = map(self._interpreter.get_tensor, self._outputs)
        return components, scores
