"""Find the emulators and foreign runtimes, or install them."""

import os
import shutil
import subprocess
import sys
from importlib import resources
from pathlib import Path

import platformdirs


class Missing(Exception):
    """An emulator is not installed, so its targets are skipped."""


def emulators_folder() -> Path:
    """Return where `install` puts what does not belong to the system."""
    default = platformdirs.user_data_path("neuromast") / "emulators"
    return Path(os.environ.get("NEUROMAST_EMULATORS") or default).absolute()


def program(name: str) -> str:
    """Return the path of a program on PATH."""
    path = shutil.which(name)
    if path is None:
        raise Missing(f"{name} is not installed")
    return path


def installed(name: str) -> Path:
    """Return the folder of one complete install."""
    folder = emulators_folder() / name
    if not (folder / ".complete").exists():
        raise Missing(f"{name} is not in {emulators_folder()}")
    return folder


def install() -> int:
    """Install whatever is missing, and return the script's exit status."""
    script = str(resources.files("neuromast_sim") / "install_emulators.sh")
    command = ["bash", script, str(emulators_folder()), sys.executable]
    return subprocess.run(command, stdout=sys.stderr.fileno()).returncode
