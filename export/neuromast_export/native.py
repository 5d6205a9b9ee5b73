"""The native engine's library: the kernels, specialised to one model."""

from importlib import resources

from neuromast_edge.engines.native import NativeEngine
from neuromast_edge.model import Model
from neuromast_export.compiler import host_library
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
        c_source([model.front_end.step], state),
        *c_constant("model", model.pipeline),
        *(f"#define {name} {value}" for name, value in constants.items()),
        (resources.files("neuromast_export") / "library_entries.c").read_text("utf-8"),
    ])  # fmt: skip


def native_engine(model: Model) -> NativeEngine:
    """Return the model compiled for this computer."""
    return NativeEngine(model, host_library(library_source(model)))
