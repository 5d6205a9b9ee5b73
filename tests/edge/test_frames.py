"""The board's framing kernels against the host's, which uses the standard library's CRC."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from neuromast_edge.frames import Answer, AnswerReader, encode_frame
from neuromast_edge.kernels import frames
from neuromast_edge.kernels.buffers import table, zeros
from support.checking import checking

AWKWARD = st.sampled_from([0xC0, 0xDB, 0xDC, 0xDD]) | st.integers(0, 255)
PAYLOADS = st.lists(AWKWARD, min_size=8, max_size=8).map(bytes)
GARBAGE = st.lists(AWKWARD, max_size=40).map(bytes)


def received(stream, piece):
    """Return each frame's sequence number and shot, or None for a frame that is no shot."""
    link, shot, found = frames.Link(0, 0, 0, 0, 0, 0), zeros("h", 4), []
    for start in range(0, len(stream), piece):
        data, at = memoryview(stream[start : start + piece]).cast("b"), 0
        while (at := checking(frames.receive)(link, data, at, len(data), shot, 4)) >= 0:
            found.append((link.sequence, shot.tobytes() if frames.has_shot(link) else None))
    return found


@given(
    st.lists(st.tuples(GARBAGE, st.integers(0, 65535), PAYLOADS)), st.sampled_from([1, 7, 10_000])
)
def test_garbage_costs_no_whole_frame(parts, piece):
    stream = b"".join(junk + encode_frame(frames.SHOT, n, shot) for junk, n, shot in parts)
    assert [f for f in received(stream, piece) if f[1]] == [(n, shot) for _, n, shot in parts]


@given(PAYLOADS, st.integers(1, 13), st.integers(0, 7))
def test_a_damaged_shot_is_never_taken_for_another(shot, at, bit):
    frame = bytearray(encode_frame(frames.SHOT, 1, shot))
    frame[at] ^= 1 << bit
    assert received(bytes(frame), 99) in ([], [(1, shot)])


def test_any_other_sound_frame_asks_for_a_hello():
    others = [(frames.HELLO, b""), (frames.SHOT, bytes(6)), (frames.SHOT, bytes(99)), (7, bytes(8))]
    stream = b"".join(encode_frame(kind, 5, payload) for kind, payload in others)
    assert received(stream, 3) == [(5, None)] * 4


@given(
    st.lists(st.integers(-(2**30), 2**30 - 1) | st.just(-1061109568), max_size=9),
    st.integers(0, 65535),
    GARBAGE,
)
def test_answers_are_read_back_a_byte_at_a_time(values, sequence, junk):
    link, frame = frames.Link(0, 0, 0, 0, sequence, 0), zeros("b", 8 * len(values) + 12)
    length = checking(frames.answer)(link, frames.RESULT, table("i", values), len(values), frame)
    sent, reader = frame.tobytes()[:length], AnswerReader()
    assert sent == encode_frame(frames.RESULT, sequence, np.array(values, "<i4").tobytes())
    answers = [answer for byte in junk + sent for answer in reader.feed(bytes([byte]))]
    assert answers[-1] == Answer(frames.RESULT, sequence, tuple(values))
