import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from neuromast_edge.errors import NeuromastError
from neuromast_edge.scaling import Scaling
from support.tank import shots_of

SHOTS = np.abs(shots_of("glass", 600))


@pytest.mark.parametrize("kind", ["u2", ">i2", "i4", "i8", "u8", "f4", ">f4", "f8"])
def test_any_type_and_layout_gives_the_same_results(auto, kind):
    expected, shots = auto.predict(SHOTS).rows, SHOTS.astype(kind)
    assert np.array_equal(auto.predict(shots).rows, expected)
    assert np.array_equal(auto.predict(np.asfortranarray(shots)[::-1]).rows, expected[::-1])
    assert list(auto.predict(shots[7]).row) == expected[7].tolist()


def test_one_result_matches_its_row(auto):
    results, one = auto.predict(SHOTS[:3]), auto.predict(SHOTS[1].tolist())
    assert (one.label, one.best, one.confidence) == ("glass", "glass", results.confidence[1])
    assert one.scores == results.scores[1].tolist()
    assert one.figures == {"range_m": results.figures["range_m"][1]}
    assert repr(one) == repr(results[1]) == repr(list(results)[1])
    assert len(auto.predict(SHOTS[:0])) == 0 and len(results[1:]) == 2


def test_empty_triggers_at_the_start_are_not_taken_for_volts(auto):
    results = auto.predict(np.concatenate([np.full((20, 512), 0.25), SHOTS[:1]]))
    assert results.label.tolist() == ["invalid"] * 20 + ["glass"]


@given(
    arrays(
        st.sampled_from(["f2", "f4", "f8"]),
        (2, 9),
        elements={"allow_nan": False, "allow_infinity": False},
    ),
    st.sampled_from([0.0, 0.3, 32768.0]),
    st.integers(-20, 20),
)
def test_scaling_rounds_and_saturates(values, offset, exponent):
    with np.errstate(over="ignore"):
        expected = np.rint((values.astype(float) - offset) * 2.0**exponent).clip(-32768, 32767)
    assert np.array_equal(Scaling(offset, 2.0**exponent, False, 1.0).counts(values), expected)


@pytest.mark.parametrize(
    ("shots", "message"),
    [
        (SHOTS[:, :256], "256 samples, but the model needs 512"),
        (SHOTS.T, "one shot a row"),
        (np.where(np.arange(600)[:, None] == 599, np.nan, SHOTS), "sample 0 of row 599 is NaN"),
        (np.full(512, np.inf), "infinite"),
        (SHOTS / 4096, "trained on counts"),
        (SHOTS.astype(int) * 1000, "trained on counts"),
        ([[1, 2], [3]], "differ in length"),
        ("shots.npy", "not real numbers"),
    ],
)
def test_bad_input_is_named(auto, shots, message):
    with pytest.raises(NeuromastError, match=message):
        auto.predict(shots)
