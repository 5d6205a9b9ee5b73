import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import neuromast
from support.needs import ROOT
from support.tank import clean_tank, shots_of


def test_the_demo_and_what_it_leaves(cli):
    status, output, _ = cli("demo")
    assert status == 0 and "labels changed by quantising" in output and "million" in output
    assert "stm32f405-cortex-m4" in output and Path("demo/stm32f405/wake.bin").exists()

    scores = json.loads(cli("evaluate", "demo/wake.nm", "demo/test", "--json")[1])
    assert scores["on_target"]["accuracy"] >= 0.991 > scores["accuracy"] > 0.9
    assert scores["balanced_accuracy"] == pytest.approx(scores["accuracy"])
    assert scores["unknown"] < 0.02 and 0.02 < scores["invalid"] < 0.08
    assert scores["trained_on"] == []
    assert "trained on bubbles/simulated1.npz" in cli("evaluate", "demo/wake.nm", "demo/train")[2]

    facts = json.loads(cli("inspect", "demo/wake.nm", "--json")[1])
    assert (facts["background"], facts["sample_interval_s"]) == ("water", 2e-9)
    assert facts["training"]["cautions"] == []
    assert "whole recordings" in cli("inspect", "demo/wake.nm")[1]


def test_the_demo_overwrites_nothing_of_a_users(cli):
    Path("wake.nm").write_text("mine")
    assert cli("demo", "-o", ".")[0] == 2
    assert Path("wake.nm").read_text() == "mine"


def test_predict_prints_a_line_a_shot_on_every_engine(cli, model_path, auto):
    shots = np.concatenate([*clean_tank(2).values(), np.zeros((1, 512), np.int16)])
    np.save("a.npy", shots)
    np.savetxt("b.csv", shots, "%d", ",")
    status, output, messages = cli("predict", model_path(), "a.npy", "b.csv")
    assert (status, messages) == (0, "")
    for engine in "reference", "onnx", "tflite":
        assert cli("predict", model_path(), ".", "--engine", engine)[1] == output
    lines = [json.loads(line) for line in output.splitlines()]
    assert [(x["file"], x["index"]) for x in lines] == [
        (f, i) for f in ("a.npy", "b.csv") for i in range(7)
    ]
    assert [x["label"] for x in lines[:7]] == [*np.repeat(auto.classes, 2), "invalid"]
    assert [x["confidence"] for x in lines[7:]] == auto.predict(shots).confidence.tolist()
    assert lines[2]["range_m"] == pytest.approx(2.2, abs=0.2) and lines[4]["range_m"] is None


def test_names_stay_text_and_doubts_are_voiced(cli):
    names = ['[bold]"a"', "气泡\x1b[2J*\\"]
    Path("data").mkdir()
    for name, shots in zip(names, clean_tank(20).values(), strict=False):
        np.save(f"data/{name}.npy", shots)
    status, output, messages = cli(
        "train", "echo", "data", "-o", "new/m.nm", "--sample-interval", "2 ns"
    )
    assert status == 0 and names[0] in output and "\x1b" not in output + messages
    assert "only one recording" in messages and "few shots" in messages
    lines = [json.loads(line) for line in cli("predict", "new/m.nm", "data")[1].splitlines()]
    assert {line["best"] for line in lines} == set(names) and "range_m" in lines[0]


def test_simulate_repeats_by_seed_and_inspect_reads_it(cli):
    for folder, seed in ("a", 1), ("b", 1), ("c", 2):
        assert (
            cli(
                "simulate", "echo", "-o", folder, "--seed", seed, "--shots", 9, "--classes", "Wall"
            )[0]
            == 0
        )
    a, b, c = (json.loads(cli("inspect", f"{f}/wall/simulated2.npz", "--json")[1]) for f in "abc")
    assert a == b != c
    assert (a["shots"], a["samples"], a["channels"], a["sample_interval_s"]) == (9, 512, 1, 2e-9)
    assert a["first_values"] == np.load("a/wall/simulated2.npz")["shots"][0, :8].tolist()


def test_a_closed_pipe_ends_quietly(model_path, tmp_path):
    np.save(tmp_path / "a.npy", shots_of("water", 3000))
    command = [sys.executable, "-m", "neuromast", "predict", model_path(), tmp_path / "a.npy"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert json.loads(process.stdout.readline())["index"] == 0
        process.stdout.close()
        assert process.stderr.read() == b""


@pytest.mark.parametrize(
    ("code", "heavy"),
    [
        ("import neuromast.cli.main", "numpy"),
        ("import neuromast; neuromast.load(sys.argv[1])", "scipy"),
    ],
)
def test_start_up_loads_nothing_heavy(model_path, code, heavy):
    script = f"import sys; {code}; print({heavy!r} in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script, model_path()]).strip() == b"False"


def test_the_example(tmp_path):
    output = subprocess.check_output(
        [sys.executable, ROOT / "examples" / "echo.py"], cwd=tmp_path, text=True
    )
    assert "bubbles" in output
    assert neuromast.load(tmp_path / "wake.nm").classes == ("bubbles", "glass", "water")
