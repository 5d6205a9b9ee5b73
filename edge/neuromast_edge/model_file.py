"""Read and write the model file of docs/model-file.md."""

import hashlib
import json
import struct
from pathlib import Path

from neuromast_edge.errors import NeuromastError, require
from neuromast_edge.files import write_atomically
from neuromast_edge.model import Model
from neuromast_edge.readers import READERS
from neuromast_edge.records import from_data, to_data
from neuromast_edge.tasks import TASKS
from neuromast_edge.validation import validate

MAGIC = b"\x89NMAST\r\n"
FORMAT_VERSION = 1
MAX_BYTES = 64 << 20
_HEADER = struct.Struct("<8sII")  # magic, version, length of the body
_DIGEST_BYTES = 32


class _NewerError(NeuromastError):
    """A sound file that this release cannot run."""


def encode(model: Model) -> bytes:
    """Return the bytes of a model file."""
    body = json.dumps(to_data(model), separators=(",", ":"), allow_nan=False).encode()
    content = _HEADER.pack(MAGIC, FORMAT_VERSION, len(body)) + body
    return content + hashlib.sha256(content).digest()


def decode(content: bytes) -> Model:
    """Return the validated model in `content`."""
    require(content and MAGIC.startswith(content[: len(MAGIC)]), "it is not a Neuromast model")
    require(len(content) <= MAX_BYTES, f"it is larger than a model can be ({MAX_BYTES >> 20} MB)")
    require(len(content) >= _HEADER.size, "the model is cut short")
    _, version, length = _HEADER.unpack_from(content)
    end = _HEADER.size + length
    require(len(content) >= end + _DIGEST_BYTES, "the model is cut short")
    require(
        hashlib.sha256(content[:end]).digest() == content[end:],
        "the model was altered or damaged (its checksum is wrong)",
    )
    if version != FORMAT_VERSION:
        raise _NewerError(f"it has model format {version}, and this release reads {FORMAT_VERSION}")
    try:
        return _parse(content[_HEADER.size : end])
    except (ValueError, TypeError, KeyError, RecursionError) as error:
        cause = (
            str(error).splitlines()[0].rstrip(".") if type(error) is NeuromastError else repr(error)
        )
        raise NeuromastError(f"the model is not valid: {cause}") from error


def _parse(body: bytes) -> Model:
    data = json.loads(body)
    task = TASKS[data["task"]]
    pipeline = task.front_ends[data["recipe"]].pipeline
    model = from_data(Model, data, instrument=task.instrument, pipeline=pipeline)
    validate(model)
    return model


def is_model_file(path: Path) -> bool:
    """Return whether `path` is named as a model, or starts like one."""
    with path.open("rb") as file:
        return path.suffix.lower() == ".nm" or file.read(len(MAGIC)) == MAGIC


def read_model(path: Path) -> Model:
    """Return the validated model in a file."""
    try:
        with path.open("rb") as file:
            return decode(file.read(MAX_BYTES + 1))
    except OSError as error:
        raise NeuromastError(
            f"{path}: cannot read it ({error.strerror}).\nName a file that `neuromast train` wrote."
        ) from error
    except _NewerError as error:
        raise NeuromastError(f"{path}: {error}.\nUpgrade Neuromast.") from error
    except NeuromastError as error:
        raise NeuromastError(f"{path}: {error}.\nCopy the model again, or train anew.") from error


def require_replaceable(path: Path) -> None:
    """Raise if `path` holds something other than a model, such as a recording named by mistake."""
    require(not path.is_dir(), f"{path}: this is a folder.\nName a file, as in {path / 'wake.nm'}.")
    require(
        not path.exists() or (path.is_file() and path.suffix.lower() not in READERS),
        f"{path}: a model must not replace this.\nChoose another name, such as wake.nm.",
    )


def write_model(model: Model, path: Path) -> None:
    """Write a model file, leaving an earlier one whole on failure."""
    require_replaceable(path)
    write_atomically(path, encode(model))
