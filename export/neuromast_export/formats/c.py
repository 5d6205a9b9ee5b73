"""The whole pipeline as a C99 library, laid out for CMake, Arduino and PlatformIO."""

import textwrap

from neuromast_edge.kernels.classifier import State
from neuromast_edge.kernels.decision import MEASURES
from neuromast_edge.model import Model
from neuromast_edge.tasks import TASKS
from neuromast_export.formats.metadata import Files
from neuromast_export.templating import filled
from neuromast_export.translate.c_functions import comment
from neuromast_export.translate.c_records import c_constant, c_struct, c_table
from neuromast_export.translate.c_source import c_source

# Each template, and where it goes.
_LAYOUT = {
    "model.h": "src/{name}.h",
    "model.c": "src/{name}.c",
    "self_test.c": "src/{name}_self_test.c",
    "example.c": "extras/example.c",
    "example.ino": "examples/Classify/Classify.ino",
    "CMakeLists.txt": "CMakeLists.txt",
    "library.properties": "library.properties",
    "library.json": "library.json",
}


def c_string(text: str) -> str:
    """Return a literal of the UTF-8 bytes of `text`, which no character can break out of."""
    plain = set(range(32, 127)) - set(b'"\\?')
    data = text.encode(errors="replace")
    return '"' + "".join(chr(b) if b in plain else f"\\{b:03o}" for b in data) + '"'


def files(model: Model, name: str) -> Files:
    measures, state = model.front_end.measures, model.new_state()
    columns = list(enumerate(measures, MEASURES))
    instrument = {key: value for key, value in vars(model.instrument).items() if value is not None}
    values = {
        "name": name,
        "NAME": name.upper(),
        "item": TASKS[model.task].item,
        "inputs": model.sizes.inputs,
        "classes": len(model.classes),
        "background": model.classes.index(model.background) if model.background else "(-3)",
        "scores": model.classifier.decision.outputs,
        "columns": model.columns,
        "scores_column": model.scores_column,
        "offset": model.scaling.offset,
        "gain": model.scaling.gain,
        "instrument": "".join(
            f"#define {name.upper()}_{key.upper()} ({value})\n" for key, value in instrument.items()
        ),
        "state": c_struct(State, state, f"{name}_state"),
        "measures": "".join(f"    int32_t {m}; {comment(text)}\n" for m, text in measures.items()),
        "copy_measures": "".join(f"    result->{m} = row[{at}];\n" for at, m in columns),
        "compare_measures": "".join(
            f"        same &= result.{m} == row[{at}];\n" for at, m in columns
        ),
        "kernels": c_source([model.front_end.step], family="arm", aliases={State: f"{name}_state"}),
        "constants": "\n\n".join(c_constant("model", model.pipeline)),
        "names": textwrap.indent(",\n".join(map(c_string, model.classes)), " " * 8),
        "test_inputs": c_table("test_inputs", model.self_test.inputs),
        "test_results": c_table("test_results", model.self_test.results),
        "tests": len(model.self_test.inputs) // model.sizes.inputs,
    }
    return {
        path.format(name=name): filled(
            "neuromast_export", f"templates/c/{template}", **values
        ).encode()
        for template, path in _LAYOUT.items()
    }
