import hashlib
import json
import os
import struct
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import neuromast
from neuromast_edge import model_file
from neuromast_edge.errors import NeuromastError
from neuromast_export.extremes import extreme_inputs
from support.random_models import checked_results
from support.tank import clean_tank, share

FIXTURES = sorted((Path(__file__).parents[1] / "fixtures").glob("*.nm"))
CONTENT = FIXTURES[0].read_bytes()


def sealed(body, version=1):
    """Return a file with a right checksum, built from the layout in docs/model-file.md."""
    content = b"\x89NMAST\r\n" + struct.pack("<II", version, len(body)) + body
    return content + hashlib.sha256(content).digest()


def places(data):
    """Yield each container and key in parsed JSON, and only the first item of a table."""
    for key in data if isinstance(data, dict) else range(len(data)):
        yield data, key
        if isinstance(data[key], dict | list):
            yield from places(data[key])
        elif isinstance(data, list):
            return


@pytest.mark.parametrize("path", FIXTURES, ids=lambda path: path.name)
def test_stored_models_open_and_pass_their_self_test(path):
    model = neuromast.load(path)
    assert share(model, clean_tank(100), "best") > 0.85
    assert model_file.encode(model.model) == path.read_bytes()


@given(st.integers(1, len(CONTENT) - 1))
def test_a_cut_file_is_refused(length):
    with pytest.raises(NeuromastError, match="cut short"):
        model_file.decode(CONTENT[:length])


@given(st.integers(0, len(CONTENT) - 1), st.integers(0, 7))
def test_a_flipped_bit_is_refused(at, bit):
    with pytest.raises(NeuromastError):
        model_file.decode(CONTENT[:at] + bytes([CONTENT[at] ^ 1 << bit]) + CONTENT[at + 1 :])


@pytest.mark.parametrize("path", FIXTURES, ids=lambda path: path.name)
@settings(max_examples=400)
@given(
    place=st.integers(0, 10_000),
    value=st.sampled_from(
        [0, 1, -1, 2, 255, 513, 32767, -32768, 2**20, 2**31 - 1, 1 - 2**31, 2**40]
    )
    | st.sampled_from([None, 0.5, "x", [], {}, True]),
)
def test_an_edit_under_a_right_checksum_is_refused_or_safe(path, place, value):
    data = json.loads(path.read_bytes()[16:-32])
    spots = [*places(data["pipeline"]), *((data, key) for key in data)]
    container, key = spots[place % len(spots)]
    container[key] = value
    try:
        model = model_file.decode(sealed(json.dumps(data).encode()))
    except NeuromastError:
        return
    inputs = np.concatenate(
        [extreme_inputs(512, 15, np.random.default_rng(0)), clean_tank(2)["glass"]]
    )
    assert checked_results(model, inputs)[:, 1].max() < len(model.classes)


@pytest.mark.parametrize("engine", ["native", "reference"])
def test_a_changed_weight_fails_the_self_test(tmp_path, engine):
    data = json.loads(CONTENT[16:-32])
    last = data["pipeline"]["classifier"]["network"]["layers"][-1]
    last["weights"] = [-weight for weight in last["weights"]]
    (tmp_path / "m.nm").write_bytes(sealed(json.dumps(data).encode()))
    with pytest.raises(NeuromastError, match=r"m\.nm: the model failed its self-test"):
        neuromast.load(tmp_path / "m.nm", engine)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (sealed(b"{}", version=2), "Upgrade"),
        (sealed(b"[" * 100_000), "not valid"),
        (sealed(b"\xff"), "not valid"),
        (b"", "not a Neuromast model"),
    ],
    ids=["newer", "nested", "binary", "empty"],
)
def test_other_files_are_named(tmp_path, content, message):
    (tmp_path / "m.nm").write_bytes(content)
    with pytest.raises(NeuromastError, match=rf"(?s)m\.nm: .*{message}"):
        neuromast.load(tmp_path / "m.nm")


def test_a_failed_write_leaves_the_earlier_file_whole(auto, tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    (tmp_path / "m.nm").write_bytes(CONTENT)
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(NeuromastError, match="No space"):
        auto.save(tmp_path / "m.nm")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [CONTENT]
