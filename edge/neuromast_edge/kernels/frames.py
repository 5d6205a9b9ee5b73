"""The UART frames of docs/uart.md: SLIP around kind, sequence, payload and CRC."""

from dataclasses import dataclass

from neuromast_edge.kernels.buffers import Int8s, Int16s, Int32s

END = 0xC0
ESCAPE = 0xDB
ESCAPED_END = 0xDC
ESCAPED_ESCAPE = 0xDD

SHOT = 0x53
RESULT = 0x52
HELLO = 0x48

HEAD_BYTES = 3
CRC_BYTES = 2


@dataclass
class Link:
    """A receiver's place in the stream. All zeros is a valid start."""

    count: int  # bytes since the last END
    crc: int
    escaped: int
    kind: int
    sequence: int
    low: int  # the first byte of a sample


def crc16(crc: int, byte: int) -> int:
    """Add a byte to a CRC with polynomial 0x1021."""
    mixed = (crc >> 8) ^ byte
    mixed ^= mixed >> 4
    return ((crc << 8) ^ (mixed << 12) ^ (mixed << 5) ^ mixed) & 65535


def take(link: Link, byte: int, shot: Int16s, samples: int) -> None:
    """Put one unescaped byte of a frame in its place."""
    at = link.count - HEAD_BYTES
    link.crc = crc16(65535 if link.count == 0 else link.crc, byte)
    if link.count == 0:
        link.kind = byte
    elif at < 0:
        link.sequence = (link.sequence >> 8) | (byte << 8)
    elif at & 1 == 0:
        link.low = byte
    elif at < 2 * samples:
        shot[at >> 1] = (((byte << 8) | link.low) ^ 32768) - 32768
    link.count = min(link.count + 1, 16777216)


def receive(link: Link, data: Int8s, start: int, stop: int, shot: Int16s, samples: int) -> int:
    """Read up to the end of the first sound frame and return the index after it, or -1 for none."""
    for i in range(start, stop):
        byte = data[i] & 255
        if byte == END:
            count = link.count
            link.count = 0
            link.escaped = 0
            if count >= HEAD_BYTES + CRC_BYTES and link.crc == 0:
                if count != HEAD_BYTES + 2 * samples + CRC_BYTES:
                    link.kind = HELLO
                return i + 1
        elif byte == ESCAPE:
            link.escaped = 1
        else:
            if link.escaped == 1:
                byte = END if byte == ESCAPED_END else ESCAPE
            link.escaped = 0
            take(link, byte, shot, samples)
    return -1


def has_shot(link: Link) -> int:
    """Return 1 if the frame just received was a whole shot, else 0."""
    return 1 if link.kind == SHOT else 0


def put(frame: Int8s, at: int, byte: int) -> int:
    """Write one byte, escaped if need be, and return the next index."""
    if byte != END and byte != ESCAPE:
        frame[at] = (byte ^ 128) - 128
        return at + 1
    frame[at] = ESCAPE - 256
    frame[at + 1] = (ESCAPED_END if byte == END else ESCAPED_ESCAPE) - 256
    return at + 2


def answer(link: Link, kind: int, values: Int32s, count: int, frame: Int8s) -> int:
    """Frame `count` values in reply, and return the length: at most 8 * count + 12 bytes."""
    frame[0] = END - 256
    at = 1
    crc = 65535
    for i in range(HEAD_BYTES + 4 * count + CRC_BYTES):
        place = i - HEAD_BYTES
        byte = kind
        if place >= 4 * count:
            byte = crc >> 8  # adding the high byte leaves the low one on top
        elif place >= 0:
            byte = (values[place >> 2] >> (8 * (place & 3))) & 255
        elif i > 0:
            byte = (link.sequence >> (8 * (i - 1))) & 255
        crc = crc16(crc, byte)
        after = put(frame, at, byte)
        at = after
    frame[at] = END - 256
    return at + 1
