"""`verify` runs the exported files themselves, so it notices when one weight is wrong."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

from support.needs import mismatches


def flip_in_binary(path, weights):
    content = bytearray(path.read_bytes())
    content[content.index(weights) + 5] ^= 0x40
    path.write_bytes(content)


def flip_in_source(path, _):
    source = path.read_text()
    path.write_text(re.sub(r"(layers0_weights\[\d+\] = \{\s+)-?\d+", r"\g<1>126", source))


@pytest.mark.parametrize(
    ("choice", "file", "flip"),
    [
        ({"format": "c"}, "src/wake.c", flip_in_source),
        ({"format": "tflite"}, "wake.tflite", flip_in_binary),
        ({"format": "onnx"}, "wake.onnx", flip_in_binary),
        ({"format": "micropython"}, "wake/viper_x64.mpy", flip_in_binary),
        ({"board": "stm32f405"}, "wake.bin", flip_in_binary),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_one_flipped_weight_is_caught(auto, tmp_path, choice, file, flip):
    auto.export(tmp_path, name="wake", **choice)
    first = auto.model.classifier.network.layers[0]
    weights = np.reshape(first.weights, (first.outputs, -1))
    stored = weights.T.astype("<i4").tobytes()[3:] if file.endswith("onnx") else weights.tobytes()
    flip(tmp_path / file, stored)
    assert mismatches(auto.verify(exported=tmp_path, name="wake", inputs=30, **choice))


def test_the_command_exits_1_on_a_mismatch(cli, model_path):
    assert cli("export", model_path(), "-o", "out", "--format", "c", "--name", "wake")[0] == 0
    words = "verify", model_path(), "--format", "c", "--exported", "out", "--name", "wake", "--json"
    status, output, _ = cli(*words, "--inputs", 50)
    assert status == 0
    assert json.loads(output)[0] == {"target": "cortex-m0plus", "inputs": 50, "mismatches": 0}
    flip_in_source(Path("out/src/wake.c"), None)
    status, output, _ = cli(*words, "--inputs", 50)
    assert status == 1 and all(line["mismatches"] for line in json.loads(output))


def test_missing_emulators_are_named(cli, model_path, monkeypatch):
    monkeypatch.setenv("NEUROMAST_EMULATORS", "nowhere")
    words = "verify", model_path(), "--inputs", 20, "--json", "--board"
    status, output, messages = cli(*words, "rp2040")
    assert status == 0 and [line["target"] for line in json.loads(output)] == [
        "rp2040-cortex-m0plus"
    ]
    assert "Skipped rp2040-micropython-viper" in messages and "install-emulators" in messages
    assert cli(*words, "rp2040", "--no-skip")[0] == 1
    assert cli(*words, "esp32-s3")[:2] == (1, "[]\n")


@pytest.mark.parametrize("board", ["rp2040", "rp2350", "esp32-s3"])
def test_a_micropython_boards_own_folder(auto, tmp_path, board):
    auto.export(tmp_path, board=board)
    assert mismatches(auto.verify(board=board, exported=tmp_path, inputs=60)) == {}


def test_boards_and_the_export_report(cli, model_path):
    assert "jetson-orin-nano" in cli("boards")[1]
    status, output, _ = cli("export", model_path(), "-o", "out", "--board", "rp2040")
    assert status == 0 and "RAM with stack" in output and "MicroPython" in output
