"""Write a model into a folder, in a format or for a board, harming none of the user's files."""

import hashlib
import json
import keyword
import re
import sys
from dataclasses import dataclass
from importlib import import_module
from os import PathLike
from pathlib import Path

from neuromast_edge.errors import NeuromastError, choose, require
from neuromast_edge.files import write_atomically
from neuromast_edge.model import Model
from neuromast_export.board_files import board_files
from neuromast_export.boards import read_board
from neuromast_export.footprint import Footprint, excess, footprints
from neuromast_export.formats.metadata import Files

FORMATS = {
    name: f"neuromast_export.formats.{name}" for name in ("onnx", "tflite", "c", "micropython")
}
_MANIFEST = ".neuromast-export.json"
# Headers and modules that a model of the same name would hide.
_TAKEN = {
    *sys.stdlib_module_names, *keyword.kwlist,
    "arduino", "boot", "machine", "main", "micropython", "network", "stddef", "stdint", "stdio",
}  # fmt: skip


@dataclass(frozen=True)
class Exported:
    """What an export wrote and, for a board, what each form of the model takes there."""

    files: list[Path]
    footprints: list[Footprint]


def identifier(text: str) -> str:
    """Return a name that is safe for a file, a C prefix and a Python module."""
    name = re.sub(r"[^a-z0-9]+", "_", text.lower()).strip("_")[:40]
    is_safe = name[:1].isalpha() and name not in _TAKEN
    return name if is_safe else f"model_{name}".rstrip("_")


def format_files(model: Model, name: str, form: str) -> Files:
    """Return the files of one format."""
    files: Files = import_module(choose("format", form, FORMATS)).files(model, name)
    return files


def export(
    model: Model, name: str, folder: Path, form: str | None, board: str | PathLike[str] | None
) -> Exported:
    """Write the files of a format or a board, unless the model is too large for that board."""
    require(bool(form) != bool(board), "an export needs a format or a board.\nGive one of the two.")
    name = identifier(name)
    if not board:
        return Exported(write_files(folder, format_files(model, name, str(form))), [])
    profile = read_board(board)
    files = board_files(model, name, profile)
    measured = footprints(model, name, profile, files)
    reason = excess(profile, measured)
    require(not reason, f"the model does not fit: {reason}.\nTrain again with --board {board}.")
    return Exported(write_files(folder, files), measured)


def write_files(folder: Path, files: Files) -> list[Path]:
    """Write the files. Only those that an export wrote, and that are unchanged, are replaced."""
    digests = _read_manifest(folder)
    for name, content in files.items():
        path = folder / name
        if path.exists():
            require(
                path.is_file()
                and _digest(path.read_bytes()) in (digests.get(name), _digest(content)),
                f"{path}: the export would overwrite this, which is yours or was edited.\n"
                "Move it, or name another folder with -o.",
            )
    for name, content in files.items():
        write_atomically(folder / name, content)
    digests |= {name: _digest(content) for name, content in files.items()}
    write_atomically(folder / _MANIFEST, json.dumps(digests, indent=1).encode())
    return [folder / name for name in files]


def _read_manifest(folder: Path) -> dict[str, str]:
    path = folder / _MANIFEST
    try:
        return dict(json.loads(path.read_bytes())) if path.exists() else {}
    except (ValueError, TypeError) as error:
        raise NeuromastError(f"{path}: it is damaged.\nExport to another folder.") from error


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
