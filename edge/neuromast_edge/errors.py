"""The one exception that stands for a user's mistake."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from numbers import Integral
from typing import TypeVar

Choice = TypeVar("Choice")


class NeuromastError(ValueError):
    """Bad input. The message names the file, the cause and the remedy."""


def require(condition: object, complaint: str) -> None:
    """Raise `complaint` unless `condition` holds."""
    if not condition:
        raise NeuromastError(complaint)


def choose(what: str, name: str, choices: Mapping[str, Choice]) -> Choice:
    """Return the choice that the user named."""
    require(name in choices, f"there is no {what} {name!r}.\nChoose from {', '.join(choices)}.")
    return choices[name]


def require_seed(seed: int) -> None:
    """Raise unless every random generator takes `seed`."""
    require(
        isinstance(seed, Integral) and 0 <= seed < 2**31,
        f"{seed} cannot be a seed.\nUse a whole number from 0 to {2**31 - 1}.",
    )


@contextmanager
def about(name: object) -> Iterator[None]:
    """Put a file's name before any complaint from the block."""
    try:
        yield
    except NeuromastError as error:
        raise NeuromastError(f"{name}: {error}") from error
