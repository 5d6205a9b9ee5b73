import re
from pathlib import Path

import pytest

import neuromast
from neuromast_edge import deployed
from neuromast_edge.errors import NeuromastError
from neuromast_export.boards import board_names, read_board
from neuromast_export.compiler import host_library
from neuromast_export.native import library_source
from support.needs import ROOT
from support.tank import clean_tank, share


def profile(folder, text):
    (folder / "mine.toml").write_bytes(text.encode())
    return folder / "mine.toml"


@pytest.mark.parametrize("board", board_names())
def test_every_board_gets_files_a_report_and_a_page(auto, tmp_path, board):
    exported = auto.export(tmp_path, board=board)
    assert exported.footprints and all(path.stat().st_size for path in exported.files)
    for form in exported.footprints:
        assert form.flash_bytes > 720 and form.ram_bytes > 1024  # the weights, and a shot
        assert form.form == "MicroPython" or 500 < form.instructions <= form.worst_instructions
    assert any(
        re.search(rf"--board {board}\s", page.read_text()) for page in ROOT.glob("docs/boards/*.md")
    )


def test_the_tank_model_is_small_on_a_cortex_m4(auto, tmp_path):
    library, firmware = auto.export(tmp_path, board="stm32f405").footprints
    assert library.worst_instructions <= 10_000
    assert library.flash_bytes <= 8192 and library.ram_bytes <= 1536
    assert firmware.flash_bytes == pytest.approx(
        (tmp_path / "auto_rprop.bin").stat().st_size, abs=16
    )


@pytest.mark.parametrize(
    "limit", ["flash_bytes = 2000", "ram_bytes = 1000", "max_instructions = 900"]
)
def test_a_model_that_does_not_fit_is_refused(auto, tmp_path, limit):
    board = profile(tmp_path, f'\ufefflike = "RP2350"\r\n{limit}\r\n')
    with pytest.raises(NeuromastError, match="does not fit: as C it takes"):
        auto.export(tmp_path / "out", board=board)
    assert not (tmp_path / "out").exists()


def test_training_keeps_within_a_board(auto, tmp_path):
    core = 'target = "thumb-freestanding-eabi"\ncpu = "cortex_m4"\n'
    core += "ram_bytes = 4000\nflash_bytes = 20000\n"
    usual = (
        auto.export(tmp_path / "a", board=profile(tmp_path, core)).footprints[0].worst_instructions
    )
    board = profile(tmp_path, core + f"max_instructions = {usual - 1000}")
    model = neuromast.train("echo", clean_tank(100), board=board)
    assert (
        model.export(tmp_path / "b", board=board).footprints[0].worst_instructions <= usual - 1000
    )
    assert share(model, clean_tank(200, seed=2)) >= 0.97
    with pytest.raises(NeuromastError, match="even the smallest model does not fit"):
        neuromast.train(
            "echo", clean_tank(20), board=profile(tmp_path, core + "max_instructions = 99")
        )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("flash_bytes = ", "cannot read it"),
        ("ram_bytes = 9", "needs flash_bytes"),
        ('like = "rp2040"\nram = 9', "no key 'ram'"),
        ('like = "rp2040"\nram_bytes = "64k"', "ram_bytes has the wrong type"),
        ('like = "rp2040"\ncpu = "avr"', "no cpu 'avr'"),
        ('like = "rp2040"\n[uart]\ntx = "0); import os #"', "tx has the wrong type"),
    ],
)
def test_a_bad_profile_is_named(tmp_path, text, message):
    with pytest.raises(NeuromastError, match=f"mine.toml: .*{message}"):
        read_board(profile(tmp_path, text))


def test_an_export_replaces_only_its_own_unedited_files(auto, model_path, tmp_path):
    auto.export(tmp_path, format="micropython", name="wake")
    first = (tmp_path / "wake/bytecode.mpy").read_bytes()
    neuromast.load(model_path("classic")).export(tmp_path, format="micropython", name="wake")
    second = (tmp_path / "wake/bytecode.mpy").read_bytes()
    (tmp_path / "main.py").write_text("mine")
    with pytest.raises(NeuromastError, match="would overwrite"):
        auto.export(tmp_path, format="micropython", name="wake")
    assert (tmp_path / "main.py").read_text() == "mine"
    assert first != second == (tmp_path / "wake/bytecode.mpy").read_bytes()


def test_another_models_library_is_never_called(auto, model_path, tmp_path):
    other = neuromast.load(model_path("classic")).model
    auto.save(tmp_path / "wake.nm")
    (tmp_path / "wake.native.so").write_bytes(
        Path(host_library(library_source(other))).read_bytes()
    )
    with pytest.raises(NeuromastError, match="built for another model"):
        deployed.load(tmp_path / "wake.nm")
