import numpy as np
import pytest

from neuromast_edge.errors import NeuromastError
from neuromast_edge.readers import read_recording

SHOTS = np.array([[3, -1, 4, 1, -5, 9.5, 2], [2, 7, 1, 8, 2, 8, 1]])
PLAIN = "3,-1,4,1,-5,9.5,2\n2,7,1,8,2,8,1\n"


def read_text(folder, text):
    (folder / "shots.CSV").write_bytes(text.encode())
    return read_recording(folder / "shots.CSV").values


@pytest.mark.parametrize(
    "text",
    [
        PLAIN,
        "\ufeff" + PLAIN.replace("\n", "\r\n"),
        PLAIN.replace(",", ";").replace(".", ","),
        PLAIN.replace(",", "\t"),
        PLAIN.replace(",", "  "),
        PLAIN.replace(",", ", "),
        PLAIN.replace("\n", ",\n,,,\n\n"),
        "Tank run 3, 2 March\n\ns0,s1,s2,s3,s4,s5,s6\n" + PLAIN,
        "# saved by a script\n#2 March\n" + PLAIN + "#end",
        "0,1,2,3,4,5,6\n" + PLAIN,
        ",0,1,2,3,4,5,6\n0,3,-1,4,1,-5,9.5,2\n1,2,7,1,8,2,8,1\n",
        '"3","-1","4","1","-5","9.5E0","2"\n2,7,1,8,2,8,1',
    ],
)
def test_text_as_people_save_it(tmp_path, text):
    assert np.array_equal(read_text(tmp_path, text), SHOTS)


@pytest.mark.parametrize("text", ["volts\n1.5\n-2\n0.25\n7\n", "volts\n1,5\n-2\n0,25\n7\n"])
def test_one_column_is_one_shot(tmp_path, text):
    assert read_text(tmp_path, text).tolist() == [[1.5, -2, 0.25, 7]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no samples"),
        ("a,b\nc,d\n", "no row of numbers"),
        ("2027\n" + PLAIN, "line 2 has 7 values, but line 1 has 1"),
        ("#N/A" + PLAIN[1:], "line 1, column 1"),
        ("NA,NA,NA,NA,NA,NA,NA\n" + PLAIN, "line 1, column 1"),
        pytest.param("1," + "\0" * 200_000, "not delimited text", id="nul"),
        (PLAIN + "1,2,3\n", "line 3 has 3 values"),
        (PLAIN.replace("-5", "x"), "line 1, column 5: 'x'"),
        (PLAIN.replace(",7,", ",,"), "line 2, column 2"),
        ("".join(f"{i * 2e-9},{i * i % 7}\n" for i in range(20)), "a time .* or an index"),
        ("12;1.204;7\n5;2.047;900\n", "thousands"),
    ],
)
def test_unclear_text_gets_a_message(tmp_path, text, message):
    with pytest.raises(NeuromastError, match=rf"shots\.CSV: .*{message}"):
        read_text(tmp_path, text)


@pytest.mark.parametrize("array", [SHOTS, SHOTS.astype(">f4"), np.asfortranarray(SHOTS)])
def test_numpy_files(tmp_path, array):
    np.save(tmp_path / "a.npy", array)
    np.savez_compressed(tmp_path / "a.npz", x=array, time=np.arange(7), sample_interval_s=2e-9)
    assert np.array_equal(read_recording(tmp_path / "a.npy").values, SHOTS)
    assert np.array_equal(read_recording(tmp_path / "a.npz").values, SHOTS)
    assert read_recording(tmp_path / "a.npz").sample_interval_s == 2e-9


@pytest.mark.parametrize("name", ["a.npy", "a.npz"])
def test_a_numpy_file_cut_anywhere_is_refused(tmp_path, name):
    (np.save if name == "a.npy" else np.savez)(tmp_path / name, SHOTS)
    whole = (tmp_path / name).read_bytes()
    for length in range(len(whole)):
        (tmp_path / name).write_bytes(whole[:length])
        with pytest.raises(NeuromastError, match=name):
            read_recording(tmp_path / name)


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"a": SHOTS, "b": SHOTS}, "which array"),
        ({"shots": np.array([{}], object)}, "plain numbers"),
        ({"shots": SHOTS[None]}, "shape"),
        ({"shots": SHOTS * 1j}, "real numbers"),
        ({"shots": SHOTS[:0]}, "no samples"),
        ({"shots": SHOTS, "sample_interval_s": "2ns"}, "one number"),
        ({"shots": SHOTS, "on_target": [True]}, "on_target"),
    ],
)
def test_unclear_arrays_get_a_message(tmp_path, arrays, message):
    np.savez(tmp_path / "a.npz", **arrays)
    with pytest.raises(NeuromastError, match=message):
        read_recording(tmp_path / "a.npz")
