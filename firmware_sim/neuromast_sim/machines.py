"""Run exported files on emulated machines. Each runner returns a row of results for each input."""

import os
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib import resources
from pathlib import Path
from typing import IO

import numpy as np
from numpy.typing import NDArray

from neuromast_edge.deployed import LIBRARY_SUFFIX
from neuromast_edge.frames import Answer, AnswerReader, encode_frame
from neuromast_edge.kernels.frames import HELLO, RESULT, SHOT
from neuromast_edge.model import Model
from neuromast_edge.model_file import encode
from neuromast_export.board_files import edge_runtime
from neuromast_export.boards import Board
from neuromast_export.compiler import build, scratch_folder
from neuromast_export.footprint import c_processor
from neuromast_export.formats.metadata import Files
from neuromast_export.native import model_library
from neuromast_export.templating import filled
from neuromast_sim.emulators import installed, program

Rows = NDArray[np.int32]

_RUN_ENGINE = str(resources.files("neuromast_sim") / "guests" / "run_engine.py")
_SECONDS = 120  # that a machine may take, and a second more for each 5,000 samples
_GARBAGE = bytes(range(256)) + encode_frame(SHOT, 0, bytes(64))[:40]


class Failed(Exception):
    """The target crashed, hung or failed its self-test."""


@dataclass(frozen=True)
class Job:
    """Files to run, and the inputs to give them."""

    model: Model
    name: str
    files: Files
    inputs: NDArray[np.int16]

    def rows(self, output: bytes) -> Rows:
        if len(output) != 4 * len(self.inputs) * self.model.columns:
            raise Failed(f"it gave {len(output)} bytes of results for {len(self.inputs)} inputs")
        return np.frombuffer(output, np.int32).reshape(len(self.inputs), -1)

    @property
    def seconds(self) -> float:
        return _SECONDS + self.inputs.size / 5000


def _output(job: Job, command: Sequence[object], folder: Path, given: bytes, **env: str) -> bytes:
    try:
        done = subprocess.run(
            list(map(str, command)), input=given, cwd=folder, env=os.environ | env,
            capture_output=True, timeout=job.seconds,
        )  # fmt: skip
    except subprocess.TimeoutExpired as error:
        raise Failed("it hung") from error
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().splitlines()[-2:]
        raise Failed(" ".join(said) or f"it ended with status {done.returncode}")
    return done.stdout


def in_python(job: Job, python: Sequence[object], engine: str) -> Rows:
    """Run an engine in another interpreter for this computer's architecture."""
    library = model_library(job.model).read_bytes()
    ours = {f"{job.name}.nm": encode(job.model), job.name + LIBRARY_SUFFIX: library}
    with scratch_folder(job.files | edge_runtime() | ours) as folder:
        command = [*python, _RUN_ENGINE, folder / f"{job.name}.nm", engine]
        return job.rows(_output(job, command, folder, job.inputs.tobytes(), PYTHONPATH=str(folder)))


def on_haswell(job: Job) -> Rows:
    """Run onnxruntime on a processor with AVX2 but no VNNI."""
    return in_python(job, [program("qemu-x86_64"), "-cpu", "Haswell", sys.executable], "onnx")


def on_aarch64(job: Job, board: Board) -> Rows:
    """Run a board's folder under Debian's arm64 CPython."""
    qemu, root = program("qemu-aarch64"), installed("arm64")
    with scratch_folder(job.files) as folder:
        python = [qemu, "-cpu", board.qemu_cpu or "max", "-L", root, root / "usr/bin/python3"]
        command = [*python, _RUN_ENGINE, folder / f"{job.name}.nm", "native"]
        paths = f"{folder}:{root / 'wheels'}"
        return job.rows(_output(job, command, folder, job.inputs.tobytes(), PYTHONPATH=paths))


def on_arm(job: Job, board: Board) -> Rows:
    """Run a 32-bit shared library from a program linked against it."""
    qemu, root, name = program("qemu-arm"), installed("armhf"), job.name
    main = filled("neuromast_sim", "guests/run_library.c", name=name, NAME=name.upper())
    library = {f"lib{name}.so": job.files[f"lib{name}.so"]}
    sources = {"main.c": main.encode(), f"{name}.h": job.files[f"c/src/{name}.h"], **library}
    runner = build(sources, ["-O2", *board.compiler_flags, "-L.", f"-l{name}"])
    with scratch_folder(library | {"main": runner}) as folder:
        (folder / "main").chmod(0o755)
        machine = [qemu, "-cpu", board.qemu_cpu or "max", "-L", root, "-E", "LD_LIBRARY_PATH=."]
        return job.rows(_output(job, [*machine, "./main"], folder, job.inputs.tobytes()))


def on_cortex_m(job: Job, board: Board) -> Rows:
    """Compile the exported C for a Cortex-M, and run it under Unicorn."""
    processor, size = c_processor(job.model, job.name, board, job.files), 4 * job.model.columns
    return job.rows(b"".join(processor.call(row.tobytes(), size) for row in job.inputs))


def _stream(job: Job) -> bytes:
    """Return the inputs as frames, with garbage and a broken frame here and there."""
    return b"".join(
        _GARBAGE * (n % 16 == 1) + encode_frame(SHOT, n, row.astype("<i2").tobytes())
        for n, row in enumerate(job.inputs)
    )


def _answered(job: Job, answers: Sequence[Answer]) -> Rows:
    if not answers or answers[0] != Answer(
        HELLO, 0, (1, job.model.sizes.inputs, job.model.columns)
    ):
        raise Failed("it failed its self-test" if answers else "it never said hello")
    results = [answer for answer in answers if answer.kind == RESULT]
    if [answer.sequence for answer in results] != [n & 0xFFFF for n in range(len(job.inputs))]:
        raise Failed(f"it answered {len(results)} of {len(job.inputs)} frames")
    return job.rows(b"".join(np.array(answer.values, np.int32).tobytes() for answer in results))


def on_micropython(job: Job, build_name: str) -> Rows:
    """Run the package's `main.py` on the real interpreter, with a 128 kB heap."""
    micropython = installed("micropython") / "bin" / "micropython"
    harness = filled("neuromast_sim", "guests/run_main.py.in", name=job.name, build=build_name)
    with scratch_folder(job.files | {"run_main.py": harness.encode()}) as folder:
        output = _output(
            job, [micropython, "-X", "heapsize=128k", "run_main.py"], folder, _stream(job)
        )
    return _answered(job, AnswerReader().feed(output))


def through_uart(job: Job, board: Board) -> Rows:
    """Boot the flash image in QEMU, and send it frames on its first serial port."""
    qemu = [program("qemu-system-arm"), "-M", str(board.qemu_machine), "-kernel", f"{job.name}.bin"]
    command = [*qemu, "-display", "none", "-monitor", "none", "-serial", "stdio", "-no-reboot"]
    with (
        scratch_folder(job.files) as folder,
        subprocess.Popen(
            command,
            0,
            cwd=folder,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        ) as process,
    ):
        deadline = threading.Timer(job.seconds, process.kill)
        deadline.start()
        try:
            return _answered(job, _converse(process, job))
        finally:
            deadline.cancel()
            process.kill()


def _converse(process: "subprocess.Popen[bytes]", job: Job) -> list[Answer]:
    assert process.stdin and process.stdout
    reader, answers = AnswerReader(), list[Answer]()
    sender = threading.Thread(target=_send, args=(process.stdin, _stream(job)), daemon=True)
    while len(answers) <= len(job.inputs) and (data := process.stdout.read(4096)):
        answers += reader.feed(data)
        if answers and answers[0].values[:1] != (1,):
            break
        if answers and not sender.ident:  # the UART drops what arrives before the hello
            sender.start()
    return answers


def _send(pipe: IO[bytes], data: bytes) -> None:
    with suppress(OSError, ValueError):  # the machine has stopped, which the reader reports
        pipe.write(data)
