"""The native engine's library: the kernels, specialised to one model."""

from pathlib import Path

from neuromast_edge.engines.native import NativeEngine
from neuromast_edge.engines.onnx import OnnxEngine
from neuromast_edge.engines.tflite import TfliteEngine
from neuromast_edge.model import Model
from neuromast_export.compiler import host_library
from neuromast_export.templating import filled
from neuromast_export.translate.c_records import c_constant
from neuromast_export.translate.c_source import c_source

_BLOCK_VALUES = 8192  # of signals in a block of inputs, so that they stay in the first cache


def library_source(model: Model) -> str:
    """Return the C of the library that `NativeEngine` loads."""
    state, sizes = model.new_state(), model.sizes
    constants = {
        "INPUTS": sizes.inputs,
        "FETCHED": min(sizes.read, 512),
        "FEATURES": sizes.features,
        "SIGNALS": len(state.signals),
        "COLUMNS": model.columns,
        "SCORES_COLUMN": model.scores_column,
        "BLOCK": min(max(_BLOCK_VALUES // len(state.signals), 1), 32),
    }
    return "\n".join([
        c_source([model.front_end.step], state, family="avx2"),
        *c_constant("model", model.pipeline),
        *(f"#define {name} {value}" for name, value in constants.items()),
        filled("neuromast_export", "templates/library_entries.c", digest=model.digest),
    ])  # fmt: skip


def model_library(model: Model) -> Path:
    """Return the model's library for this computer, building it on first use."""
    return host_library(library_source(model))


def native_engine(model: Model) -> NativeEngine:
    """Return the model compiled for this computer."""
    return NativeEngine(model, model_library(model))


def onnx_engine(model: Model) -> OnnxEngine:
    """Return the model with its network in onnxruntime."""
    from neuromast_export.formats.onnx import integer_graph

    return OnnxEngine(model, model_library(model), integer_graph(model))


def tflite_engine(model: Model) -> TfliteEngine:
    """Return the model with its network in LiteRT."""
    from neuromast_export.formats.tflite import flatbuffer

    return TfliteEngine(model, model_library(model), flatbuffer(model))
