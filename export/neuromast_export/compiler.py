"""Run `zig cc`, and cache the libraries that it builds for this computer."""

import hashlib
import os
import platform
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import platformdirs

from neuromast_edge.errors import NeuromastError, require
from neuromast_edge.files import write_atomically

LIBRARY_FLAGS = ("-O3", "-shared", "-fPIC", "-fno-stack-protector")


def cache_folder() -> Path:
    """Return the folder for built libraries."""
    folder = Path(os.environ.get("NEUROMAST_CACHE") or platformdirs.user_cache_dir("neuromast"))
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise NeuromastError(
            f"{folder}: cannot keep compiled models here ({error.strerror}).\n"
            "Set NEUROMAST_CACHE to a folder that you can write to."
        ) from error
    return folder.resolve()


@contextmanager
def scratch_folder(files: Mapping[str, bytes]) -> Iterator[Path]:
    """Yield a temporary folder that holds the files."""
    with tempfile.TemporaryDirectory() as folder:
        for name, content in files.items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_bytes(content)
        yield Path(folder)


def build(sources: Mapping[str, bytes], flags: Sequence[str]) -> bytes:
    """Return what `zig cc` makes of some files, of which it compiles those named `*.c`."""
    with scratch_folder(sources) as folder:
        compiled = [name for name in sources if name.endswith(".c")]
        caches = {"ZIG_GLOBAL_CACHE_DIR": str(cache_folder() / "zig"), "ZIG_LOCAL_CACHE_DIR": "zig"}
        done = subprocess.run(
            [_zig(), "cc", "-std=c99", "-g0", *flags, *compiled, "-o", "built"],
            cwd=folder,
            env=os.environ | caches,
            capture_output=True,
            text=True,
        )
        errors = [line for line in done.stderr.splitlines() if "error" in line]
        require(
            not done.returncode,
            f"the C compiler failed: {(errors or [done.stderr[-200:]])[0]}\n"
            "Check the board's target and cpu, and that the disk has room.",
        )
        return Path(folder, "built").read_bytes()


def host_library(source: str) -> Path:
    """Return the path of `source` built for this computer, building it on first use."""
    key = hashlib.sha256(
        "\0".join([source, sys.platform, platform.machine(), *_host_flags()]).encode()
    )
    path = cache_folder() / f"{key.hexdigest()[:32]}.so"
    if not path.exists():
        write_atomically(
            path, build({"model.c": source.encode()}, [*LIBRARY_FLAGS, *_host_flags()])
        )
    return path


@cache
def _host_flags() -> tuple[str, ...]:
    """Name the processor, so that computers which share a cache never swap libraries."""
    simd = np.show_config(mode="dicts")["SIMD Extensions"]
    has_avx2 = {"AVX2", "X86_V3"} & {*simd.get("baseline", []), *simd.get("found", [])}
    processor = "-mcpu=x86_64_v3+fast_gather" if has_avx2 else "-mcpu=baseline"
    # Linking libc would add seconds to the first build; Python's own supplies memcpy and memset.
    return (
        (processor, "-nostdlib", "-ffreestanding", "-fbuiltin")
        if sys.platform == "linux"
        else (processor,)
    )


def _zig() -> str:
    package = find_spec("ziglang")
    if package is None or package.origin is None:
        raise NeuromastError("The C compiler is missing.\nInstall it with `pip install ziglang`.")
    return str(Path(package.origin).with_name("zig"))
