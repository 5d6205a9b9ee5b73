"""The host's side of the UART frames of docs/uart.md."""

import struct
from binascii import crc_hqx
from dataclasses import dataclass

from neuromast_edge.kernels.frames import CRC_BYTES, HEAD_BYTES

_HEAD = struct.Struct("<BH")
_MAX_BYTES = 4096  # twice the longest answer


@dataclass(frozen=True)
class Answer:
    """A frame from a board."""

    kind: int
    sequence: int
    values: tuple[int, ...]


def encode_frame(kind: int, sequence: int, payload: bytes = b"") -> bytes:
    """Return the bytes to send."""
    body = _HEAD.pack(kind, sequence & 0xFFFF) + payload
    body += crc_hqx(body, 0xFFFF).to_bytes(CRC_BYTES, "big")
    return b"\xc0" + body.replace(b"\xdb", b"\xdb\xdd").replace(b"\xc0", b"\xdb\xdc") + b"\xc0"


class AnswerReader:
    """Bytes in, answers out. Anything else on the line is dropped."""

    def __init__(self) -> None:
        self._rest = b""

    def feed(self, data: bytes) -> list[Answer]:
        """Return the answers that `data` completes."""
        *frames, rest = (self._rest + data).split(b"\xc0")
        self._rest = rest[-_MAX_BYTES:]
        answers = []
        for frame in frames:
            body = frame.replace(b"\xdb\xdc", b"\xc0").replace(b"\xdb\xdd", b"\xdb")
            count, odd = divmod(len(body) - HEAD_BYTES - CRC_BYTES, 4)
            if count >= 0 and not odd and not crc_hqx(body, 0xFFFF):
                kind, sequence = _HEAD.unpack_from(body)
                answers.append(Answer(kind, sequence, struct.unpack_from(f"<{count}i", body, 3)))
        return answers
