"""Open a model on a Linux board, from the files that `export --board` wrote beside it."""

from collections.abc import Callable
from os import PathLike
from pathlib import Path

from neuromast_edge.engines.base import Engine
from neuromast_edge.engines.native import NativeEngine
from neuromast_edge.engines.onnx import OnnxEngine
from neuromast_edge.engines.reference import ReferenceEngine
from neuromast_edge.engines.tflite import TfliteEngine
from neuromast_edge.errors import about, choose
from neuromast_edge.model_file import read_model
from neuromast_edge.predictor import Predictor

LIBRARY_SUFFIX = ".native.so"  # Python would import NAME.so in place of a user's own NAME.py


def load(path: str | PathLike[str], engine: str = "native") -> Predictor:
    """Return the model in `NAME.nm`, run by its library and `NAME.onnx` or `NAME.tflite`."""
    file = Path(path).absolute()
    model, library = read_model(file), file.with_suffix(LIBRARY_SUFFIX)
    engines: dict[str, Callable[[], Engine]] = {
        "native": lambda: NativeEngine(model, library),
        "reference": lambda: ReferenceEngine(model),
        "onnx": lambda: OnnxEngine(model, library, file.with_suffix(".onnx").read_bytes()),
        "tflite": lambda: TfliteEngine(model, library, file.with_suffix(".tflite").read_bytes()),
    }
    with about(path):
        return Predictor(choose("engine", engine, engines)())
