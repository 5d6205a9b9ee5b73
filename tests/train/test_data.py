import numpy as np
import pytest

from neuromast_edge.errors import NeuromastError
from neuromast_train.cautions import cautions
from neuromast_train.dataset import read_dataset
from neuromast_train.folds import make_folds
from neuromast_train.samples import Samples


def samples(sizes):
    """Return random samples from the number of rows of each (class, group)."""
    labels, groups = np.repeat(list(sizes), list(sizes.values()), axis=0).T
    return Samples(
        np.random.default_rng(0).integers(0, 999, (len(labels), 8), np.int16), labels, groups
    )


@pytest.fixture
def folder(tmp_path):
    for name in "water.npy", "Water/b.NPY", "fish/a.npy", "fish/day 2/b.npy", "fish/._a.npy":
        (tmp_path / name).parent.mkdir(exist_ok=True)
        with (tmp_path / name).open("wb") as file:
            np.save(file, np.ones((3, 8)))
    (tmp_path / "notes.txt").write_text("calm")
    return tmp_path


def test_both_layouts_and_stray_files(folder):
    dataset = read_dataset(folder)
    assert dataset.classes == ("Water", "fish")
    assert len({entry.group for entry in dataset.entries}) == len(dataset.entries) == 4


@pytest.mark.parametrize(
    "text",
    [
        "file,group\nfish/a.npy,1\nwater.npy,1\n",
        "\ufeffDives\r\n\r\nGroup; File\r\nA;FISH\\a.npy\r\na;water.npy",
    ],
)
def test_groups_tie_files_together(folder, text):
    (folder / "groups.csv").write_text(text)
    groups = {entry.file: entry.group for entry in read_dataset(folder).entries}
    assert groups["fish/a.npy"] == groups["water.npy"]
    assert len(set(groups.values())) == 3


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a.npy,1", "no header"),
        ("file,group\nc.npy,1", "line 2: there is no recording c.npy"),
        ("file,group\na.npy", "line 2 needs"),
        ("file,group\na.npy,1\na.npy,2", "line 3: .* another group"),
    ],
)
def test_a_bad_groups_file_is_named(folder, text, message):
    (folder / "groups.csv").write_text(text)
    with pytest.raises(NeuromastError, match=f"groups.csv: .*{message}"):
        read_dataset(folder)


def test_groups_stay_whole_and_a_lone_recording_is_cut_in_time():
    data = samples(
        {(0, 0): 30, (0, 1): 50, (0, 2): 9, (1, 0): 20, (1, 3): 20, (1, 4): 5, (2, 5): 30}
    )
    folds = make_folds(data)
    assert folds.cut == (2,)
    assert all(len(set(folds.of[data.groups == group])) == 1 for group in range(5))
    assert folds.of[data.labels == 2].tolist() == [0] * 10 + [1] * 10 + [2] * 10


def test_thinning_spares_the_rare_class():
    data = samples({(0, 0): 1000, (1, 1): 30})
    assert np.bincount(data[data.thinned(200)].labels).tolist() == [170, 30]


def test_each_doubt_is_put_into_words():
    def doubts(data):
        return " ".join(cautions(data, make_folds(data), ["water", "fish"], "shot"))

    sound = samples({(0, 0): 60, (0, 1): 60, (1, 2): 60, (1, 3): 60})
    assert doubts(sound) == ""
    sound.counts[60:70] = sound.counts[:10]
    assert doubts(sound).startswith("20 shots have an exact duplicate")
    thin = doubts(samples({(0, 0): 60, (0, 1): 60, (1, 2): 25}))
    assert "only one recording or group of fish" in thin and "few shots of fish (25)" in thin
