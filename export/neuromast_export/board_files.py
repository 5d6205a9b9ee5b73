"""The files for one board."""

from importlib import resources
from pathlib import Path

from neuromast_edge.deployed import LIBRARY_SUFFIX
from neuromast_edge.kernels import frames
from neuromast_edge.model import Model
from neuromast_edge.model_file import encode
from neuromast_export.boards import Board
from neuromast_export.compiler import LIBRARY_FLAGS, build
from neuromast_export.elf import link, read_image
from neuromast_export.formats import c
from neuromast_export.formats.metadata import Files
from neuromast_export.native import library_source
from neuromast_export.templating import filled
from neuromast_export.translate.c_source import c_source


def within(folder: str, files: Files) -> Files:
    """Return the files moved into `folder`."""
    return {f"{folder}/{path}": content for path, content in files.items()}


def c_library(files: Files) -> Files:
    """Return those files of a C export that a program links."""
    return {path: content for path, content in files.items() if "src" in Path(path).parts[:-1]}


def board_files(model: Model, name: str, board: Board) -> Files:
    """Return everything that the board can run."""
    if board.is_64_bit:
        return _python_folder(model, name, board)
    files = within("c", c.files(model, name)) if board.target else {}
    if board.has_linux:
        flags = [*LIBRARY_FLAGS, *board.compiler_flags, f"-Wl,-soname,lib{name}.so"]
        files[f"lib{name}.so"] = build(c_library(files), flags)
    if board.firmware:
        files |= _firmware(c_library(files), name, board)
    if board.micropython:
        from neuromast_export.formats import micropython

        files |= within(
            "micropython", micropython.files(model, name, [board.micropython], board.uart)
        )
    return files


def _python_folder(model: Model, name: str, board: Board) -> Files:
    """Return the model for each engine, with the edge runtime, which needs only NumPy."""
    from neuromast_export.formats import onnx, tflite

    flags = [*LIBRARY_FLAGS, *board.compiler_flags, "-nostdlib", "-ffreestanding"]
    return {
        f"{name}.nm": encode(model),
        name + LIBRARY_SUFFIX: build({"model.c": library_source(model).encode()}, flags),
        **onnx.files(model, name),
        **tflite.files(model, name),
        **edge_runtime(),
    }


def edge_runtime() -> Files:
    """Return the source of `neuromast_edge`."""
    edge = Path(str(resources.files("neuromast_edge")))
    return {
        p.relative_to(edge.parent).as_posix(): p.read_bytes() for p in sorted(edge.rglob("*.py"))
    }


def _firmware(library: Files, name: str, board: Board) -> Files:
    serve = filled(
        "neuromast_export",
        "templates/serve.c",
        name=name,
        NAME=name.upper(),
        kernels=c_source([frames.receive, frames.has_shot, frames.answer]),
        hello=frames.HELLO,
        result=frames.RESULT,
    )
    sources = {"serve.c": serve.encode()} | {
        file: filled("neuromast_boards", f"{board.firmware}/{file}", baud=board.uart.baud).encode()
        for file in ("board.c", "link.ld")
    }
    elf = link(library | sources, [*board.compiler_flags, "-Wl,--entry=reset"])
    return {
        f"{name}.elf": elf,
        f"{name}.bin": read_image(elf).binary(),
        **within("firmware", sources),
    }
