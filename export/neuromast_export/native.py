"""The native engine's library: the kernels, specialised to one model."""

from neuromast_edge.engines.native import NativeEngine
from neuromast_edge.model import Model
from neuromast_export.compiler import host_library
from neuromast_export.translate.c_records import c_constant
from neuromast_export.translate.c_source import c_source

_ENTRIES = """
void neuromast_step(const int16_t *input, int32_t *result)
{{
    State state;
    step(&model, &state, input, result);
}}

void neuromast_steps(const int16_t *inputs, int32_t *results, int64_t count)
{{
    State state;
    for (int64_t n = 0; n < count; n++) {{
        /* Where a front end skips part of each input, the processor does not fetch ahead. */
        const int16_t *ahead = &inputs[(n + 4 < count ? n + 4 : n) * {inputs}];
        for (int32_t i = 0; i < {fetched}; i += 32) {{
            __builtin_prefetch(&ahead[i]);
        }}
        step(&model, &state, &inputs[n * {inputs}], &results[n * {columns}]);
    }}
}}
"""


def library_source(model: Model) -> str:
    """Return the C of the library that `NativeEngine` loads."""
    entries = _ENTRIES.format(
        inputs=model.sizes.inputs, fetched=min(model.sizes.read, 512), columns=model.columns
    )
    kernels = c_source([model.front_end.step], model.new_state())
    return "\n".join([kernels, *c_constant("model", model.pipeline), entries])


def native_engine(model: Model) -> NativeEngine:
    """Return the model compiled for this computer."""
    return NativeEngine(model, host_library(library_source(model)))
