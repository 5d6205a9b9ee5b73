"""Run `zig cc`, and cache the libraries that it builds for this computer."""

import hashlib
import os
import platform
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import platformdirs

from neuromast_edge.errors import NeuromastError
from neuromast_edge.files import write_atomically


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


def zig_cc(arguments: Sequence[str], folder: Path) -> None:
    """Run the compiler in `folder`."""
    caches = {
        "ZIG_GLOBAL_CACHE_DIR": str(cache_folder() / "zig"),
        "ZIG_LOCAL_CACHE_DIR": str(folder / "zig"),
    }
    done = subprocess.run(
        [_zig(), "cc", *arguments],
        cwd=folder,
        env=os.environ | caches,
        capture_output=True,
        text=True,
    )
    if done.returncode:
        raise RuntimeError(f"zig cc {' '.join(arguments)} failed:\n{done.stderr}")


def compile_library(source: str, target_flags: Sequence[str]) -> bytes:
    """Return `source` as a shared library."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "model.c").write_text(source, "utf-8")
        flags = ["-std=c99", "-O3", "-g0", "-shared", "-fPIC", "-fno-stack-protector"]
        zig_cc([*flags, *target_flags, "model.c", "-o", "model.so"], folder)
        return (folder / "model.so").read_bytes()


def host_library(source: str) -> Path:
    """Return the path of `source` built for this computer, building it on first use."""
    key = hashlib.sha256(
        "\0".join([source, sys.platform, platform.machine(), *_host_flags()]).encode()
    )
    path = cache_folder() / f"{key.hexdigest()[:32]}.so"
    if not path.exists():
        write_atomically(path, compile_library(source, _host_flags()))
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
