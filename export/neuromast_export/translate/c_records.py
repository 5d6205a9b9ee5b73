"""Write records as C: their types, and a model's constants."""

import textwrap
from collections.abc import Iterable
from typing import Any

from neuromast_edge.records import buffer_code, element_type, hints, is_record
from neuromast_export.translate.c_functions import C_TYPES


def record_types(kinds: Iterable[Any]) -> list[Any]:
    """Return the record types among `kinds` and within them, the innermost first."""
    found: dict[Any, None] = {}
    for kind in filter(is_record, kinds):
        inner = (element_type(hint) or hint for hint in hints(kind).values())
        found.update(dict.fromkeys([*record_types(inner), kind]))
    return list(found)


def c_struct(kind: Any, sized_as: Any = None, name: str = "") -> str:
    """Return the typedef. Buffers are pointers, or arrays as long as those of `sized_as`."""
    members = []
    for field, hint in hints(kind).items():
        if (code := buffer_code(hint)) and sized_as is not None:
            members.append(f"{C_TYPES[code]} {field}[{max(len(getattr(sized_as, field)), 1)}];")
        elif code:
            constant = "const " if kind.__dataclass_params__.frozen else ""
            members.append(f"{constant}{C_TYPES[code]} *{field};")
        elif element := element_type(hint):
            members += [f"const {element.__name__} *{field};", f"int32_t {field}_count;"]
        else:
            members.append(f"{'int32_t' if hint is int else hint.__name__} {field};")
    body = textwrap.indent("\n".join(members), "    ")
    return f"typedef struct {{\n{body}\n}} {name or kind.__name__};"


def c_table(name: str, values: memoryview) -> str:
    """Return a constant array. C has no empty arrays, so an empty table holds one 0."""
    numbers = ", ".join(map(str, values.tolist() or [0]))
    body = textwrap.fill(numbers, 100, initial_indent="    ", subsequent_indent="    ")
    return f"static const {C_TYPES[values.format]} {name}[{max(len(values), 1)}] = {{\n{body}\n}};"


def c_constant(name: str, record: Any) -> list[str]:
    """Return the definitions of a frozen record and, before it, of its tables."""
    definitions: list[str] = []
    body = _initialiser(name, record, definitions)
    return [*definitions, f"static const {type(record).__name__} {name} = {body};"]


def _initialiser(name: str, record: Any, definitions: list[str]) -> str:
    members = []
    for field, hint in hints(type(record)).items():
        value, path = getattr(record, field), f"{name}_{field}"
        if isinstance(value, memoryview):
            definitions.append(c_table(path, value))
            members.append(f".{field} = {path}")
        elif isinstance(value, tuple):
            items = [_initialiser(f"{path}{i}", item, definitions) for i, item in enumerate(value)]
            definitions.append(
                f"static const {element_type(hint).__name__} {path}[] = {_braces(items)};"
            )
            members += [f".{field} = {path}", f".{field}_count = {len(value)}"]
        else:
            text = value if hint is int else _initialiser(path, value, definitions)
            members.append(f".{field} = {text}")
    return _braces(members)


def _braces(items: list[str]) -> str:
    return "{\n" + textwrap.indent(",\n".join(items), "    ") + ",\n}"
