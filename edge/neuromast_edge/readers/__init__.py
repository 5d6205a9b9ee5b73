"""Read recordings, choosing the reader by the file's extension."""

from pathlib import Path

from neuromast_edge.errors import NeuromastError, about, require
from neuromast_edge.readers.arrays import read_npy, read_npz
from neuromast_edge.readers.delimited import read_delimited
from neuromast_edge.recording import Recording

READERS = {".npy": read_npy, ".npz": read_npz, ".csv": read_delimited, ".tsv": read_delimited}
FORMATS = ", ".join(READERS)


def read_recording(path: Path) -> Recording:
    """Return the recording in a file."""
    with about(path):
        require(path.exists(), "there is no such file.\nCheck the path.")
        reader = READERS.get(path.suffix.lower())
        if reader is None:
            raise NeuromastError(f"this kind of file cannot be read.\nSave it as one of {FORMATS}.")
        try:
            recording = reader(path)
        except OSError as error:
            raise NeuromastError(f"cannot read it ({error.strerror}).\nCheck the file.") from error
        require(recording.values.size, "it holds no samples.\nRecord it again, or remove it.")
        return recording


def is_visible(path: Path) -> bool:
    """Return False for what operating systems and editors leave in folders."""
    return not path.name.startswith((".", "~$", "__MACOSX"))


def recordings_in(folder: Path) -> list[Path]:
    """Return the files in and below `folder` that a reader takes, in order."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in READERS
        and path.name.lower() != "groups.csv"
        and not path.is_dir()
        and all(is_visible(Path(part)) for part in path.relative_to(folder).parts)
    )


def recordings_at(path: Path) -> list[Path]:
    """Return the file `path`, or the recordings in the folder `path`."""
    files = recordings_in(path) if path.is_dir() else [path]
    require(files, f"{path}: it holds no recordings.\nName files of type {FORMATS}.")
    return files
