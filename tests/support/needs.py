"""Things that a test needs from outside. Without them it skips, which fails in CI."""

import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def program(name):
    return shutil.which(name) or pytest.skip(f"{name} is not installed")


def real_data(name):
    folder = Path(os.environ.get("NEUROMAST_DATA", ROOT.parent / "shared" / "data")) / name
    return folder if folder.exists() else pytest.skip(f"no real data at {folder} (NEUROMAST_DATA)")
