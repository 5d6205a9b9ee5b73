"""Compiled kernels that take their records as arguments, so that one build serves a search."""

import ctypes
import threading
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from neuromast_edge.records import buffer_code, element_type, hints, is_mutable
from neuromast_export.compiler import host_library
from neuromast_export.translate.c_functions import C_TYPES
from neuromast_export.translate.c_source import c_source
from neuromast_export.translate.subset import Buffer, Function, check

_building = threading.Lock()


def run_rows(function: Function, *arguments: Any) -> NDArray[np.int32]:
    """Call a kernel for each row of its 2-D arguments, and return what the calls returned.

    Other arguments are the same in every call. Nothing checks that the buffers are long enough.
    """
    (count,) = {len(value) for value in arguments if getattr(value, "ndim", 0) == 2} or {1}
    returned = np.zeros(count, np.int32)
    marshalled: list[Any] = [ctypes.c_int64(count), ctypes.c_void_p(returned.ctypes.data)]
    with _building:
        entry, kinds = _entry(function), check(function).parameters.values()
    for kind, value in zip(kinds, arguments, strict=True):
        if isinstance(kind, Buffer):
            rows = np.asarray(value)
            if rows.dtype != np.dtype(kind.code) or not rows.flags.c_contiguous:
                raise TypeError(f"{function.__name__} needs contiguous {C_TYPES[kind.code]}")
            stride = rows.shape[1] if rows.ndim == 2 else 0
            marshalled += [ctypes.c_void_p(rows.ctypes.data), ctypes.c_int64(stride)]
        else:
            marshalled.append(value if kind is int else ctypes.byref(_marshal(value)))
    entry(*marshalled)
    return returned


def rows_source(function: Function) -> str:
    """Return the C of `rows`, which loops over a kernel."""
    kernel = check(function)
    parameters, arguments = ["int64_t rows_", "int32_t *returned_"], []
    for name, kind in kernel.parameters.items():
        if isinstance(kind, Buffer):
            parameters += [f"{C_TYPES[kind.code]} *{name}", f"int64_t {name}_stride"]
            arguments.append(f"{name} + row_ * {name}_stride")
        else:
            constant = "" if is_mutable(kind) else "const "
            parameters.append(
                f"int32_t {name}" if kind is int else f"{constant}{kind.__name__} *{name}"
            )
            arguments.append(name)
    call = f"{'returned_[row_] = ' * kernel.returns}{kernel.name}({', '.join(arguments)});"
    loop = f"for (int64_t row_ = 0; row_ < rows_; row_++) {call}"
    kernels = c_source([function], family="avx2")
    return f"#define UNROLL\n{kernels}\nvoid rows({', '.join(parameters)}) {{ {loop} }}\n"


@cache
def _entry(function: Function) -> Any:
    return ctypes.CDLL(str(host_library(rows_source(function)))).rows


@cache
def _structure(kind: Any) -> Any:
    fields: list[tuple[str, Any]] = []
    for name, hint in hints(kind).items():
        if element := element_type(hint):
            fields += [
                (name, ctypes.POINTER(_structure(element))),
                (f"{name}_count", ctypes.c_int32),
            ]
        elif buffer_code(hint):
            fields.append((name, ctypes.c_void_p))
        else:
            fields.append((name, ctypes.c_int32 if hint is int else _structure(hint)))
    return type(kind.__name__, (ctypes.Structure,), {"_fields_": fields})


def _marshal(record: Any) -> Any:
    """Return a C struct that points into the record's buffers."""
    kind: Any = type(record)
    members: list[Any] = []
    for name, hint in hints(kind).items():
        value = getattr(record, name)
        if element := element_type(hint):
            members += [(_structure(element) * len(value))(*map(_marshal, value)), len(value)]
        elif buffer_code(hint):
            members.append(np.asarray(value).ctypes.data)
        else:
            members.append(value if hint is int else _marshal(value))
    return _structure(kind)(*members)
