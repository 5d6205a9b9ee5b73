"""Tiny integer models for underwater sensors, with one answer on every target."""

from typing import TYPE_CHECKING, Any

from neuromast_edge.errors import NeuromastError

if TYPE_CHECKING:
    from neuromast.api import Model, load, simulate, train

__all__ = ["Model", "NeuromastError", "load", "simulate", "train"]


def __getattr__(name: str) -> Any:
    """Import NumPy only on first use, so that `neuromast --help` is quick."""
    if name in __all__:
        from neuromast import api

        return getattr(api, name)
    raise AttributeError(f"module 'neuromast' has no attribute {name!r}")
