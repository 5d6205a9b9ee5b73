"""Command-line options for lidar echoes. Each `dest` is a keyword of the Python call."""

import re
from argparse import ArgumentParser, ArgumentTypeError

SUMMARY = "lidar shots, or any waveform of a fixed length"
_UNITS = {"ps": 1e-12, "ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1.0, None: 1.0}


def seconds(text: str) -> float:
    """Return a time such as `2ns` or `2e-9` in seconds."""
    spelling = text.lower().replace("\N{MICRO SIGN}", "u").replace(",", ".")
    match = re.fullmatch(r"\s*([\d.]+(?:e[-+]?\d+)?)\s*([pnum]?s)?\s*", spelling)
    if not match:
        raise ArgumentTypeError(f"{text!r} is not a time; give it as in 2ns or 2e-9")
    return float(f"{float(match[1]) * _UNITS[match[2]]:.12g}")


def add_training_options(parser: ArgumentParser) -> None:
    """Add what `train echo` takes."""
    add = parser.add_argument_group("range").add_argument
    add(
        "--sample-interval",
        dest="sample_interval_s",
        type=seconds,
        metavar="TIME",
        help="as in 2ns; with it, ranges are in metres (default: from .npz files)",
    )
    add(
        "--range-zero",
        dest="range_zero_sample",
        type=float,
        metavar="SAMPLE",
        help="the sample at which the pulse leaves the window (default: from .npz files, or 0)",
    )
    add("--refractive-index", type=float, metavar="N", help="of the medium (default: 1.333)")


def add_simulation_options(parser: ArgumentParser) -> None:
    """Add what `simulate echo` takes."""
    add = parser.add_argument_group("scene (default: the published tank)").add_argument
    add(
        "--classes",
        nargs="+",
        type=str.lower,
        metavar="CLASS",
        help="from water, bubbles, glass, wall, seabed and surface (default: the first three)",
    )
    add("--recordings", type=int, metavar="N", help="of each class (default: 3)")
    add("--shots", type=int, metavar="N", help="in each recording (default: 200)")
    add("--samples", type=int, metavar="N", help="in each shot (default: 512)")
    add("--water", type=str.lower, help="clear, coastal (the default) or harbour")
    for flag, keyword, meaning in [
        ("--range", "range_m", "of the target, in metres (default: 2.2)"),
        ("--void-fraction", "void_fraction", "of the bubbles (default: 5e-5)"),
        ("--energy", "energy", "of the laser (default: 1)"),
        ("--offset", "offset_counts", "of the digitiser, in counts (default: 0)"),
        ("--sunlight", "sunlight_counts", "in counts (default: 0)"),
        ("--ringing", "ringing_counts", "height of electrical bursts, in counts (default: 0)"),
        ("--empty", "empty_share", "share of triggers with no pulse (default: 0.04)"),
        ("--miss", "miss_share", "share of shots that miss the bubbles (default: 0.05)"),
    ]:
        add(flag, dest=keyword, type=float, metavar="X", help=meaning)
