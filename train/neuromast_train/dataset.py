"""Labelled recordings: `CLASS.ext` or `CLASS/*.ext`, with an optional `groups.csv`."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from neuromast_edge.errors import NeuromastError, about, require
from neuromast_edge.readers import FORMATS, is_visible, read_recording, recordings_in
from neuromast_edge.recording import Recording, as_rows
from neuromast_train.groups import read_groups

_LAYOUT = f"Save each class as CLASS.ext or CLASS/*.ext, where .ext is one of {FORMATS}."


@dataclass(frozen=True)
class Entry:
    """One recording of one class."""

    recording: Recording
    file: str  # within the data folder
    label: str
    group: str  # entries of one group stay on one side of a split

    def sha256(self) -> str:
        """Return a digest of the values, whatever type and format they were saved in."""
        digest, values = hashlib.sha256(), self.recording.values
        for start in range(0, len(values), 1024):
            digest.update(np.ascontiguousarray(values[start : start + 1024], "<f4").data)
        return digest.hexdigest()


@dataclass(frozen=True)
class Dataset:
    """Entries, and the name by which messages refer to them."""

    name: str
    entries: Sequence[Entry]

    @property
    def classes(self) -> tuple[str, ...]:
        return tuple(sorted({entry.label for entry in self.entries}))


def as_dataset(data: str | PathLike[str] | Mapping[str, ArrayLike]) -> Dataset:
    """Return a data folder, or arrays by class name, as a data set."""
    return dataset_of(data) if isinstance(data, Mapping) else read_dataset(Path(data))


def read_dataset(folder: Path) -> Dataset:
    """Return the recordings in a data folder."""
    require(folder.is_dir(), f"{folder}: there is no such folder.\n{_LAYOUT}")
    paths = recordings_in(folder)
    files = [path.relative_to(folder) for path in paths]
    require(files, f"{folder}: it holds no recordings.\n{_LAYOUT}")
    for child in sorted(folder.iterdir()):
        if child.is_dir() and is_visible(child) and all(f.parts[0] != child.name for f in files):
            raise NeuromastError(
                f"{child}: this class is empty.\nAdd recordings ({FORMATS}), or remove the folder."
            )
    _refuse_splits(folder, files)
    groups = read_groups(folder, files)
    spellings: dict[str, str] = {}  # Water.npy and water/ are one class, as they are on Windows
    entries = []
    for path, file in zip(paths, files, strict=True):
        name = file.parts[0] if len(file.parts) > 1 else file.stem
        label = spellings.setdefault(name.casefold(), name)
        entries.append(Entry(read_recording(path), file.as_posix(), label, groups[file]))
    return Dataset(str(folder), entries)


def _refuse_splits(folder: Path, files: list[Path]) -> None:
    top = {file.parts[0].lower(): file.parts[0] for file in files}
    if "train" in top and top.keys() & {"test", "val", "valid", "validation"}:
        raise NeuromastError(
            f"{folder}: its folders are splits, not classes.\n"
            f"Name one, as in {folder / top['train']}."
        )


def dataset_of(arrays: Mapping[str, ArrayLike]) -> Dataset:
    """Return one recording a class, from arrays by class name."""
    entries = []
    for label, values in arrays.items():
        name = str(label)
        with about(name):
            rows = as_rows(values)[0]
            require(rows.size, "this class is empty.\nAdd rows, or leave the class out.")
        entries.append(Entry(Recording(name, rows), name, name, name))
    require(entries, "the data holds no classes.\nGive an array for each class.")
    return Dataset("the data", sorted(entries, key=lambda entry: entry.label))
