"""Everything that `verify` can run a model on."""

import platform
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from os import PathLike

from neuromast_edge.engines.onnx import OnnxEngine
from neuromast_edge.engines.tflite import TfliteEngine
from neuromast_edge.errors import choose, require
from neuromast_export.boards import Board, board_names, read_board
from neuromast_export.exporting import FORMATS
from neuromast_export.formats.micropython import compiled, kernels_source
from neuromast_export.native import model_library, native_engine
from neuromast_sim import machines
from neuromast_sim.emulators import Missing, installed
from neuromast_sim.machines import Job, Rows

_UART_VALUES = 100_000  # QEMU takes a byte at a time


@dataclass(frozen=True)
class Target:
    """A place to run exported files."""

    name: str
    source: str | Board | None  # the format or board whose files it runs
    run: Callable[[Job], Rows]
    max_values: int | None = None


def _split(engine: type[OnnxEngine | TfliteEngine], suffix: str, job: Job) -> Rows:
    library = model_library(job.model)
    return engine(job.model, library, job.files[job.name + suffix]).run(job.inputs)


def _in_environment(environment: str, engine: str, job: Job) -> Rows:
    return machines.in_python(job, [installed(environment) / "bin" / "python"], engine)


def _on_x86(run: Callable[[Job], Rows], job: Job) -> Rows:
    if platform.machine() != "x86_64":
        raise Missing("it needs an x86-64 computer")
    return run(job)


def _micropython(viper: bool, job: Job) -> Rows:
    """This computer cannot run a board's machine code, so it gets the same viper built for it."""
    files = {path.removeprefix("micropython/"): content for path, content in job.files.items()}
    ours = f"{job.name}/viper_x64.mpy"
    if not viper:
        files.pop(ours, None)
    elif ours not in files:
        files[ours] = compiled(kernels_source(job.model, viper=True), "x64")
    return machines.on_micropython(replace(job, files=files), "viper_x64" if viper else "bytecode")


def _micropython_targets(prefix: str, source: str | Board) -> list[Target]:
    return [
        Target(f"{prefix}micropython-viper", source, partial(_on_x86, partial(_micropython, True))),
        Target(f"{prefix}micropython-bytecode", source, partial(_micropython, False)),
    ]


def format_targets(form: str) -> list[Target]:
    """Return the targets that run the files of one format."""
    if form == "onnx":
        return [
            Target("onnxruntime", form, partial(_split, OnnxEngine, ".onnx")),
            Target("onnxruntime-haswell", form, partial(_on_x86, machines.on_haswell)),
        ]
    if form == "tflite":
        return [
            Target("litert", form, partial(_split, TfliteEngine, ".tflite")),
            Target("tflite-micro", form, partial(_in_environment, "tflite-micro", "micro")),
            Target("tflite-runtime", form, partial(_in_environment, "tflite-runtime", "tflite")),
        ]
    if form == "micropython":
        return _micropython_targets("", form)
    boards = map(read_board, ("rp2040", "stm32f405", "rp2350"))
    return [Target(_core(b), form, partial(machines.on_cortex_m, board=b)) for b in boards]


def _core(board: Board) -> str:
    return board.core.replace("_", "-")


def board_targets(board: Board) -> list[Target]:
    """Return the targets that run the files of one board."""
    if board.has_linux:
        run = machines.on_aarch64 if board.is_64_bit else machines.on_arm
        return [Target(board.name, board, partial(run, board=board))]
    targets = []
    if board.target:
        on_core = partial(machines.on_cortex_m, board=board)
        targets.append(Target(f"{board.name}-{_core(board)}", board, on_core))
    if board.firmware and board.qemu_machine:
        booted = partial(machines.through_uart, board=board)
        targets.append(Target(f"{board.name}-uart", board, booted, _UART_VALUES))
    return targets + (_micropython_targets(f"{board.name}-", board) if board.micropython else [])


def choose_targets(form: str | None, board: str | PathLike[str] | None) -> list[Target]:
    """Return the targets of a format or a board, or else all."""
    require(not (form and board), "both a format and a board were given.\nGive one of the two.")
    if form:
        choose("format", form, FORMATS)
        return format_targets(form)
    return board_targets(read_board(board)) if board else all_targets()


def all_targets() -> list[Target]:
    """Return every format's targets, and those of boards that run something more."""
    native = Target("native", None, lambda job: native_engine(job.model).run(job.inputs))
    formats = [t for form in FORMATS for t in format_targets(form)]
    boards = [
        board for board in map(read_board, board_names()) if board.has_linux or board.firmware
    ]
    return [native, *formats, *(board_targets(board)[-1] for board in boards)]
