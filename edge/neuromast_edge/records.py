"""Kernel records seen from outside: their field types, and their form as plain data."""

import dataclasses
import math
import typing
from functools import cache
from typing import Any, TypeVar

from neuromast_edge.errors import NeuromastError, require
from neuromast_edge.kernels.buffers import table

Record = TypeVar("Record")
_type_hints = cache(typing.get_type_hints)


def hints(subject: Any) -> dict[str, Any]:
    """Return the types of a record's fields, or of a kernel's parameters and result."""
    return _type_hints(subject, include_extras=True)


def buffer_code(kind: Any) -> str | None:
    """Return the `array` type code of a buffer type, or None for any other type."""
    if typing.get_origin(kind) is typing.Annotated and typing.get_args(kind)[0] is memoryview:
        return str(typing.get_args(kind)[1])
    return None


def element_type(kind: Any) -> Any:
    """Return `T` of `tuple[T, ...]`, or None for any other type."""
    return typing.get_args(kind)[0] if typing.get_origin(kind) is tuple else None


def is_record(kind: Any) -> bool:
    """Return whether `kind` is a dataclass."""
    return isinstance(kind, type) and dataclasses.is_dataclass(kind)


def is_mutable(kind: Any) -> bool:
    """Return whether `kind` is a record that holds state."""
    return is_record(kind) and not kind.__dataclass_params__.frozen


def to_data(value: Any) -> Any:
    """Return a record as the dicts, lists and scalars that JSON holds."""
    if is_record(type(value)):
        return {name: to_data(getattr(value, name)) for name in hints(type(value))}
    if isinstance(value, memoryview):
        return value.tolist()
    return [to_data(item) for item in value] if isinstance(value, tuple) else value


def from_data(kind: type[Record], data: Any, **field_types: Any) -> Record:
    """Rebuild a record from `to_data`'s form, refusing any value of another type.

    `field_types` gives the types of the fields that the record declares as Any.
    """
    return typing.cast(Record, _record(kind, hints(kind) | field_types, data, kind.__name__))


def _record(kind: Any, fields: dict[str, Any], data: Any, where: str) -> Any:
    require(isinstance(data, dict) and data.keys() == fields.keys(), f"{where} has wrong fields")
    return kind(**{key: _value(fields[key], data[key], f"{where}.{key}") for key in fields})


def _value(kind: Any, data: Any, where: str) -> Any:
    if is_record(kind):
        return _record(kind, hints(kind), data, where)
    if code := buffer_code(kind):
        try:
            return table(code, iter(data))
        except (TypeError, OverflowError) as error:
            raise NeuromastError(f"{where} holds a value that does not fit") from error
    if element := element_type(kind):
        require(isinstance(data, list), f"{where} is not a list")
        return tuple(_value(element, item, where) for item in data)
    require(type(data) in (typing.get_args(kind) or (kind,)), f"{where} has the wrong type")
    require(type(data) is not int or abs(data) < 2**31, f"{where} is out of range")
    require(type(data) is not float or math.isfinite(data), f"{where} is not finite")
    return data
