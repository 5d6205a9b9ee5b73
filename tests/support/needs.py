"""Things that a test needs from outside. Without them it skips, which fails in CI."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from neuromast_sim.emulators import Missing, installed

ROOT = Path(__file__).parents[2]


def program(name):
    return shutil.which(name) or pytest.skip(f"{name} is not installed")


def real_data(name):
    folder = Path(os.environ.get("NEUROMAST_DATA", ROOT.parent / "shared" / "data")) / name
    return folder if folder.exists() else pytest.skip(f"no real data at {folder} (NEUROMAST_DATA)")


def run_micropython(source, folder=None):
    """Return what the real interpreter prints."""
    try:
        micropython = installed("micropython") / "bin" / "micropython"
    except Missing as reason:
        pytest.skip(str(reason))
    return subprocess.check_output([micropython, "-c", source], cwd=folder, text=True)


def mismatches(verdicts):
    """Return the mismatches by target, skipping the test if any target could not be run."""
    verdicts = list(verdicts)
    found = {v.target: v.failure or v.mismatches for v in verdicts if v.mismatches}
    if not found and (skipped := [f"{v.target}: {v.skipped}" for v in verdicts if v.skipped]):
        pytest.skip("; ".join(skipped))
    assert verdicts and all(v.inputs or v.skipped for v in verdicts)
    return found
