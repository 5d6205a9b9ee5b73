"""The types of the kernel subset. Every plain `int` is 32 bits wide."""

from array import array
from collections.abc import Iterable
from typing import Annotated, TypeAlias

Int8s: TypeAlias = Annotated[memoryview, "b"]
Int16s: TypeAlias = Annotated[memoryview, "h"]
Int32s: TypeAlias = Annotated[memoryview, "i"]

# A local that always fits 16 bits. Saying so doubles the lanes of a vectorised loop.
Int16: TypeAlias = int


def table(code: str, values: Iterable[int]) -> memoryview:
    """Return a constant buffer of type `code`; a value that does not fit raises OverflowError."""
    return memoryview(array(code, values)).toreadonly()


def zeros(code: str, length: int) -> memoryview:
    """Return a writable buffer of type `code`."""
    return memoryview(array(code, [0]) * length)
