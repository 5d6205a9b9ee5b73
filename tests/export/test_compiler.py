import ctypes
from concurrent.futures import ThreadPoolExecutor

import pytest

from neuromast_edge.errors import NeuromastError
from neuromast_export import compiler


def test_builds_at_once_share_one_file_that_is_then_reused(monkeypatch):
    source = "int answer(void) { return 42; }"
    with ThreadPoolExecutor(3) as pool:
        (path,) = set(pool.map(compiler.host_library, [source] * 3))
    assert ctypes.CDLL(str(path)).answer() == 42
    monkeypatch.delattr(compiler, "build")
    assert compiler.host_library(source) == path


def test_a_cache_that_cannot_be_made_names_the_setting(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("NEUROMAST_CACHE", str(tmp_path / "file" / "cache"))
    with pytest.raises(NeuromastError, match="NEUROMAST_CACHE"):
        compiler.host_library("")
