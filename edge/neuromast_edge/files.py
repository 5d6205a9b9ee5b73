"""Write a file so that a failure or a power cut leaves the earlier one whole."""

import os
from pathlib import Path

from neuromast_edge.errors import NeuromastError


def write_atomically(path: Path, content: bytes) -> None:
    """Replace `path` with `content`, making its folder if need be."""
    partial = path.parent / f".{os.urandom(8).hex()}.partial"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("xb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise NeuromastError(
            f"{path}: cannot write it ({error.strerror}).\nChoose another place, or make room."
        ) from error
