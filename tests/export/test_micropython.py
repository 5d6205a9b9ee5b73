import json
from dataclasses import replace
from types import SimpleNamespace

import pytest
from mpremote import mip

from neuromast_export.boards import ARCHITECTURES
from neuromast_export.exporting import format_files, write_files
from support.needs import run_micropython

NAME = "'); import os # ${name} 气泡\n"


@pytest.fixture
def folder(auto, tmp_path):
    model = replace(auto.model, classes=("bubbles", "glass", NAME))
    write_files(tmp_path, format_files(model, "wake", "micropython"))
    return tmp_path


@pytest.mark.parametrize("build", ["viper_x64", "bytecode"])
def test_nothing_is_allocated_for_a_shot(folder, build):
    if build == "bytecode":  # as on a port that cannot load machine code
        (folder / "wake/viper_x64.mpy").write_bytes((folder / "wake/viper_armv6m.mpy").read_bytes())
    source = """
import json, micropython, wake
from array import array
def serve(data, frame):
    sound = wake.self_test()
    micropython.heap_lock()
    wake.kernels.receive(data, 0, 200, wake.samples)
    label = wake.classify()
    wake.kernels.answer(82, wake.result, wake.COLUMNS, frame)
    micropython.heap_unlock()
    print(json.dumps([wake.BUILD, sound, label in wake.CLASSES + ("unknown",), wake.CLASSES[2]]))
serve(array("b", bytes(range(200))), array("b", bytes(200)))
"""
    assert json.loads(run_micropython(source, folder)) == [build, True, True, NAME]


def test_a_resized_buffer_is_refused(folder):
    source = "import wake\nwake.samples[:] = wake.samples[:9]\n"
    source += "try: wake.classify()\nexcept ValueError: print(1)"
    assert run_micropython(source, folder) == "1\n"


def test_mpremote_installs_machine_code_for_each_architecture(folder):
    board = {}
    transport = SimpleNamespace(
        fs_exists=lambda _: True, fs_writefile=lambda path, data, **_: board.update({path: data})
    )
    mip._install_package(transport, str(folder / "package.json"), None, "/lib", None, True)
    assert board == {
        f"/lib/wake/{path.name}": path.read_bytes() for path in (folder / "wake").iterdir()
    }
    for name, number in ARCHITECTURES.items():
        assert board[f"/lib/wake/viper_{name}.mpy"][2] >> 2 == number
