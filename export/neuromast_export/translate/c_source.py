"""Put kernels, their records and their constants together as one C translation unit."""

from collections.abc import Mapping, Sequence
from importlib import resources
from typing import Any

from neuromast_edge.records import hints, is_mutable
from neuromast_export.translate.c_functions import c_function
from neuromast_export.translate.c_records import c_struct, c_table, record_types
from neuromast_export.translate.subset import Function, Kernel, SubsetError, reachable

_LOWERINGS = resources.files("neuromast_export.translate") / "lowerings"


def c_source(
    roots: Sequence[Function],
    state: Any = None,
    family: str | None = None,
    aliases: Mapping[type, str] | None = None,
) -> str:
    """Return `roots` and all they need as static functions.

    `state` sizes the mutable records, `family` names the lowerings to include, and `aliases` names
    the types that already stand for some records.
    """
    aliases = aliases or {}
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
        *filter(None, (_fragment("prelude"), _fragment(f"{family}/prelude"))),
        *(["\n".join(["enum {", *integers, "};"])] if integers else []),
        *(c_table(name, value) for name, value in tables.items()),
        *(f"typedef {name} {kind.__name__};" for kind, name in aliases.items()),
        *(c_struct(kind, sizes.get(kind)) for kind in records if kind not in aliases),
        *(c_function(kernel, _lowering(kernel, family)) for kernel in kernels),
    ]) + "\n"  # fmt: skip


def _lowering(kernel: Kernel, family: str | None) -> str:
    """Return the hand-written fast path of a primitive, if it has one."""
    ours = kernel.function.__module__.startswith("neuromast_edge.kernels.")
    return _fragment(f"{family}/{kernel.name}") if ours else ""


def _fragment(name: str) -> str:
    file = _LOWERINGS / f"{name}.h"
    return file.read_text("utf-8").rstrip() if file.is_file() else ""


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
