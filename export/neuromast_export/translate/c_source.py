"""Put kernels, their records and their constants together as one C translation unit."""

from collections.abc import Sequence
from importlib import resources
from typing import Any

from neuromast_edge.records import hints, is_mutable
from neuromast_export.translate.c_functions import c_function
from neuromast_export.translate.c_records import c_struct, c_table, record_types
from neuromast_export.translate.subset import Function, Kernel, SubsetError, reachable

_LOWERINGS = resources.files("neuromast_export.translate") / "lowerings"


def c_source(roots: Sequence[Function], state: Any = None) -> str:
    """Return `roots` and all they need as static functions. `state` sizes the mutable records."""
    kernels = reachable(*roots)
    records = record_types(kind for kernel in kernels for kind in kernel.parameters.values())
    constants = [item for kernel in kernels for item in kernel.constants.items()]
    _refuse_clashes([
        *((kernel.name, kernel) for kernel in kernels),
        *((kind.__name__, kind) for kind in records),
        *constants,
    ])  # fmt: skip
    tables = {name: value for name, value in constants if isinstance(value, memoryview)}
    sizes = _mutable_records(state)
    integers = [
        f"    {name} = {value}," for name, value in dict(constants).items() if type(value) is int
    ]
    return "\n\n".join([
        (_LOWERINGS / "prelude.h").read_text("utf-8").strip(),
        *(["\n".join(["enum {", *integers, "};"])] if integers else []),
        *(c_table(name, value) for name, value in tables.items()),
        *(c_struct(kind, sizes.get(kind)) for kind in records),
        *(c_function(kernel, _lowering(kernel)) for kernel in kernels),
    ]) + "\n"  # fmt: skip


def _lowering(kernel: Kernel) -> str:
    """Return the hand-written fast path of a primitive, if it has one."""
    file = _LOWERINGS / f"{kernel.name}.h"
    ours = kernel.function.__module__.startswith("neuromast_edge.kernels.")
    return file.read_text("utf-8") if ours and file.is_file() else ""


def _mutable_records(state: Any) -> dict[Any, Any]:
    if not is_mutable(type(state)):
        return {}
    found = {type(state): state}
    for field in hints(type(state)):
        found.update(_mutable_records(getattr(state, field)))
    return found


def _refuse_clashes(definitions: list[tuple[str, Any]]) -> None:
    meanings: dict[str, Any] = {}
    for name, meaning in definitions:
        if meanings.setdefault(name, meaning) != meaning:
            raise SubsetError(f"`{name}` has two meanings in one program: rename one")
