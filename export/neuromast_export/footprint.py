"""What a model takes on a board, measured on the files that were built for it."""

from dataclasses import dataclass

import numpy as np

from neuromast_edge.model import Model
from neuromast_export.board_files import c_library
from neuromast_export.boards import Board
from neuromast_export.elf import read_image
from neuromast_export.extremes import extreme_inputs
from neuromast_export.formats.metadata import Files
from neuromast_export.native import library_source
from neuromast_export.processor import Processor

_EXTREMES = 32
_FIRMWARE_STACK_BYTES = 256  # of the serving loop, and of an interrupt on top of the model
_MICROPYTHON_BYTES = 12 * 1024  # of main.py, its buffers and the UART's


@dataclass(frozen=True)
class Footprint:
    """One way to run the model. RAM includes an input, the result and the stack."""

    form: str
    flash_bytes: int
    ram_bytes: int
    ram_limit: int
    instructions: int | None = None  # the most on the self-test's inputs
    worst_instructions: int | None = None  # the most on those and on extreme inputs


def c_processor(model: Model, name: str, board: Board, sources: Files) -> Processor:
    """Return the board's processor, loaded with an exported C library."""
    return Processor(board, c_library(sources), f"{name}_classify", _memory_bytes(model))


def footprints(model: Model, name: str, board: Board, files: Files) -> list[Footprint]:
    """Return the footprint of each form in `files`."""
    found = []
    if board.target:
        library, stack_bytes = _library(model, name, board, files)
        found.append(library)
    if board.firmware:
        image = read_image(files[f"{name}.elf"])
        ram_bytes = image.ram_bytes + stack_bytes + _FIRMWARE_STACK_BYTES
        counts = library.instructions, library.worst_instructions
        found.append(Footprint("firmware", image.flash_bytes, ram_bytes, board.ram_bytes, *counts))
    if board.micropython:
        sizes = {
            path: len(content) for path, content in files.items() if path.startswith("micropython/")
        }
        loaded = sum(size for path, size in sizes.items() if "viper_" in path or "vectors" in path)
        # Tables are copied as they load, and the self-test holds two more inputs for a moment.
        tables = sum(layer.weights.nbytes for layer in model.classifier.network.layers)
        ram_bytes = loaded + tables + 3 * _memory_bytes(model) + _MICROPYTHON_BYTES
        limit = min(board.heap_bytes or board.ram_bytes, board.ram_bytes)
        found.append(Footprint("MicroPython", sum(sizes.values()), ram_bytes, limit))
    return found


def excess(board: Board, measured: list[Footprint]) -> str | None:
    """Return the first way in which the model is too large, if there is one."""
    for form in measured:
        for what, used, limit in [
            ("bytes of flash", form.flash_bytes, board.flash_bytes),
            ("bytes of RAM", form.ram_bytes, form.ram_limit),
            ("instructions an input", form.worst_instructions, board.max_instructions),
        ]:
            if used is not None and limit is not None and used > limit:
                return f"as {form.form} it takes {used:,} {what}, and {board.name} allows {limit:,}"
    return None


def _memory_bytes(model: Model) -> int:
    state = sum(buffer.nbytes for buffer in vars(model.new_state()).values())
    return int(state + 2 * model.sizes.inputs + 4 * model.columns)


def _library(model: Model, name: str, board: Board, files: Files) -> tuple[Footprint, int]:
    if board.is_64_bit:
        entry = (
            "void entry(void *state, int16_t *input, int32_t *row) { neuromast_step(input, row); }"
        )
        sources = {"model.c": (library_source(model) + entry).encode()}
        processor = Processor(board, sources, "entry", _memory_bytes(model))
    else:
        processor = c_processor(model, name, board, files)
    usual = np.reshape(model.self_test.inputs, (-1, model.sizes.inputs))
    extreme = extreme_inputs(model.sizes.inputs, _EXTREMES, np.random.default_rng(0))
    counts = [processor.instructions(row.tobytes()) for row in (*usual, *extreme)]
    ram_bytes = _memory_bytes(model) + processor.stack_bytes()
    sizes = processor.image.flash_bytes, ram_bytes, board.ram_bytes
    return Footprint("C", *sizes, max(counts[: len(usual)]), max(counts)), processor.stack_bytes()
