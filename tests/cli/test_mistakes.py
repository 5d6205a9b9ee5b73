"""Each mistake exits 2 with a cause and a remedy, and changes no file."""

import shlex
from pathlib import Path

import numpy as np
import pytest

from support.tank import clean_tank

SHOTS = clean_tank(12)["water"]
NAN = np.where(np.arange(512) == 9, np.nan, SHOTS)
TRAIN = "train echo data -o m.nm"
TWO = {"data/a.npy": SHOTS, "data/b.npy": SHOTS}


@pytest.mark.parametrize(
    ("files", "command", "message"),
    [
        ({"a.npy": SHOTS[:, :256]}, "predict m.nm a.npy",
         "a.npy: shots have 256 samples, but the model needs 512"),
        ({"a.npy": SHOTS, "b.npy": NAN}, "predict m.nm a.npy b.npy",
         "b.npy: sample 9 of row 0 is NaN"),
        ({"a.npz": {"shots": SHOTS, "sample_interval_s": 1e-9}}, "predict m.nm a.npz",
         "a.npz: samples are 1e-09 s apart"),
        ({}, "predict m.nm a.npy", "a.npy: there is no such file"),
        ({}, "predict m.nm m.nm", "m.nm: this kind of file"),
        ({"a.npy": SHOTS}, "predict a.npy m.nm", "a.npy: it is not a Neuromast model"),
        ({"a.npy": SHOTS}, "predict cut.nm a.npy", "cut.nm: the model is cut short"),
        ({"a.npy": SHOTS}, "predict m.nm a.npy --engine gpu", "no engine 'gpu'"),
        ({}, "inspect altered.nm", "altered.nm: the model was altered"),
        ({}, "inspect .", "this is a folder"),
        ({"data/fish.npy": SHOTS}, "evaluate m.nm data", "fish.npy: the model has no class 'fish'"),
        ({}, TRAIN, "data: there is no such folder"),
        ({"data/a.npy": SHOTS}, TRAIN, "a single class"),
        (TWO | {"data/c/notes.txt": None}, TRAIN, "c: this class is empty"),
        (TWO | {"data/c.npy": SHOTS[:0]}, TRAIN, "c.npy: it holds no samples"),
        (TWO | {"data/c.npy": SHOTS[0]}, TRAIN, "the class c has only 1 shot."),
        (TWO | {"data/c.npy": NAN}, TRAIN, "c.npy: sample 9 of row 0 is NaN"),
        (TWO | {"data/c.npy": SHOTS[:, :99]}, TRAIN, "c.npy: shots have 99 samples"),
        (TWO | {"data/Unknown.npy": SHOTS}, TRAIN, "'Unknown' is a verdict"),
        ({"data/train/a.npy": SHOTS, "data/test/a.npy": SHOTS}, TRAIN, "splits, not classes"),
        (TWO, TRAIN + " --background c", "the background 'c'"),
        (TWO, TRAIN + " --learner svm", "no learner 'svm'"),
        (TWO, TRAIN + " --seed -1", "cannot be a seed"),
        (TWO, TRAIN + " --sample-interval 2", "not plausible"),
        (TWO, TRAIN + " --sample-interval soon", "is not a time"),
        (TWO, "train echo data -o data/a.npy", "must not replace this"),
        (TWO, "train echo data -o data", "this is a folder"),
        ({}, "export m.nm -o out", "--format --board is required"),
        ({}, "export m.nm -o out --format rust", "no format 'rust'"),
        ({}, "export m.nm -o out --board uno", "no board 'uno'"),
        ({}, "export m.nm -o out --board mine.toml", "mine.toml: cannot read it"),
        ({"main.py": None}, "export m.nm -o . --format micropython", "main.py: the export would"),
        ({"a.npy": SHOTS[:, :9]}, "verify m.nm a.npy", "a.npy: shots have 9 samples"),
        ({}, "verify m.nm --inputs 0", "cannot verify on 0 inputs"),
        ({}, "verify m.nm --format c --exported out", "m.h: this file of the export is missing"),
        (TWO, "simulate echo -o data", "it holds real recordings, such as a.npy"),
        ({}, "simulate echo -o data --shots 0", "cannot simulate"),
        ({}, "simulate echo -o data --energy nan", "energy cannot be nan"),
        ({}, "simulate echo -o m.nm", "cannot write it"),
    ],
)  # fmt: skip
def test_mistake(cli, model_path, files, command, message):
    model = model_path().read_bytes()
    Path("m.nm").write_bytes(model)
    Path("cut.nm").write_bytes(model[:-40])
    Path("altered.nm").write_bytes(model.replace(b"water", b"wader"))
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        with Path(name).open("wb") as file:
            np.savez(file, **content) if isinstance(content, dict) else np.save(file, content)
    before = {path: path.read_bytes() for path in Path().rglob("*.*")}
    status, output, messages = cli(*shlex.split(command))
    assert (status, output) == (2, "")
    assert message in messages and len(messages.splitlines()) == 2
    assert {path: path.read_bytes() for path in Path().rglob("*.*")} == before
