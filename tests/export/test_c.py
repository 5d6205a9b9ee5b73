"""The C export, as a firmware engineer would use it."""

import json
import subprocess
from dataclasses import replace

import pytest

import neuromast
from neuromast_export.exporting import format_files, identifier, write_files
from support.needs import program
from support.tank import shots_of

STRICT = ["-Wall", "-Wextra", "-Wconversion", "-Wshadow", "-pedantic", "-Werror"]
M4 = ["-mcpu=cortex-m4", "-mthumb", "-ffreestanding"]


@pytest.fixture
def run(model_path, tmp_path):
    """Export both recipes side by side, and run programs there."""
    for recipe in "auto", "classic":
        neuromast.load(model_path(recipe)).export(
            tmp_path / recipe, format="c", name=f"{recipe}_wake"
        )

    def call(name, *arguments, **options):
        command = [name if "/" in name else program(name), *arguments]
        return subprocess.check_output(command, cwd=tmp_path, **options).decode()

    return call


@pytest.mark.parametrize("recipe", ["auto", "classic"])
@pytest.mark.parametrize(
    "compiler",
    [["gcc", "-std=c99"], ["clang", "-std=c99"], ["arm-none-eabi-gcc", "-std=c99", *M4],
     ["clang", "-std=c99", "--target=thumbv7em-none-eabi", *M4]],
    ids=" ".join,
)  # fmt: skip
@pytest.mark.parametrize("level", ["-O0", "-O2", "-Os"])
def test_it_is_clean_and_needs_nothing(run, recipe, compiler, level):
    name = f"{recipe}_wake"
    for part in name, f"{name}_self_test":
        flags = [*STRICT, level, "-ffreestanding", "-fno-pic", "-fno-stack-protector"]
        run(*compiler, *flags, "-c", f"{recipe}/src/{part}.c")
    symbols = [line.split()[-2:] for line in run("nm", f"{name}.o").splitlines()]
    assert {symbol for kind, symbol in symbols if kind not in "tr"} == {
        f"{name}_classify",
        f"{name}_label_name",
    }


def test_two_models_link_into_one_cpp_program(run, tmp_path):
    (tmp_path / "main.cpp").write_text("""
        #include "auto_wake.h"
        #include "classic_wake.h"
        int main() {
            auto_wake_state first;
            classic_wake_state second;
            return !(auto_wake_self_test(&first) && classic_wake_self_test(&second));
        }
    """)
    sources = sorted(tmp_path.glob("*/src/*.c"))
    run("gcc", "-c", *sources)
    run(
        "g++", *STRICT, "-Iauto/src", "-Iclassic/src", "main.cpp", *(f"{s.stem}.o" for s in sources)
    )
    assert run("./a.out") == ""


def test_cmake_builds_the_example(run):
    run("cmake", "-S", "auto", "-B", "build")
    run("cmake", "--build", "build")
    lines = run("build/auto_wake_example", input=shots_of("glass", 3).tobytes()).splitlines()
    assert [line.split()[0] for line in lines] == ["glass"] * 3


def test_the_sketch_compiles_and_the_manifests_name_the_header(run, tmp_path):
    (tmp_path / "Arduino.h").write_text("""
        struct { void begin(long); void println(const char *); } extern Serial;
        void delay(long); int analogRead(int); enum { A0 };
    """)
    sketch = "auto/examples/Classify/Classify.ino"
    run(
        "g++",
        "-w",
        "-fpermissive",
        "-Iauto/src",
        "-include",
        "Arduino.h",
        "-x",
        "c++",
        "-fsyntax-only",
        sketch,
    )
    assert json.loads((tmp_path / "auto/library.json").read_text())["headers"] == "auto_wake.h"
    assert "includes=auto_wake.h\n" in (tmp_path / "auto/library.properties").read_text()


def test_class_names_stay_text(run, auto, tmp_path):
    name = '*/ "${name}" \\ ??/ %s 气泡\t7'
    model = replace(auto.model, classes=("bubbles", name, "water"))
    write_files(tmp_path / "odd", format_files(model, "odd", "c"))
    run(
        "gcc",
        "-std=c99",
        *STRICT,
        "-Iodd/src",
        "odd/extras/example.c",
        *tmp_path.glob("odd/src/*.c"),
    )
    assert run("./a.out", input=shots_of("glass", 1).tobytes()).startswith(name + " ")


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Wake v2.1", "wake_v2_1"),
        ("2027", "model_2027"),
        ("气泡", "model"),
        ("main", "model_main"),
        ("../x", "x"),
    ],
)
def test_any_file_name_gives_an_identifier(text, name):
    assert identifier(text) == name
