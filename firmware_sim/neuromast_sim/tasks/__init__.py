"""The tasks that can be simulated."""

from collections.abc import Callable
from pathlib import Path

from neuromast_sim.tasks import echo

# Each takes a folder, a seed and its own keywords, and returns the files that it wrote.
SIMULATORS: dict[str, Callable[..., list[Path]]] = {"echo": echo.write_recordings}
