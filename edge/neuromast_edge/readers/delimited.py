"""Delimited text with a shot a row, or one shot as a column."""

import csv
import re
import warnings
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from neuromast_edge.errors import NeuromastError, require
from neuromast_edge.recording import Recording

MAX_BYTES = 2 << 30
_PADDING = ' \t,;|"'
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?|[-+]?(nan|inf)", re.I | re.ASCII)
_GAP = re.compile(r"#?n/?a|null|none|#[A-Z/0]+[!?]", re.I)
_COMMENT = re.compile(r"#(?![A-Z/0]{3})")  # not a spreadsheet's #N/A
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([.,]\d{3})+")
_SMALL = re.compile(r"[-+]?\d{1,3}")

Line = tuple[int, str]  # its number in the file, and its text


def read_lines(path: Path) -> list[Line]:
    """Return the lines of a text file that hold more than separators."""
    require(
        path.stat().st_size <= MAX_BYTES,
        f"it is larger than {MAX_BYTES >> 30} GB.\nSave it as .npy, or split it.",
    )
    try:
        text = path.read_text("utf-8-sig")
    except UnicodeDecodeError as error:
        raise NeuromastError("it is not UTF-8 text.\nSave it as CSV UTF-8.") from error
    return [line for line in enumerate(text.split("\n"), 1) if line[1].strip(_PADDING)]


def read_delimited(path: Path) -> Recording:
    """Read the numbers below any title and header."""
    lines = [line for line in read_lines(path) if not _COMMENT.match(line[1])]
    require(lines, "it holds no samples.\nRecord it again, or remove it.")
    separator = _separator(lines[len(lines) // 2][1])
    start = next((i for i, (_, text) in enumerate(lines) if _is_data(text, separator)), None)
    require(start is not None, "it has no row of numbers.\nSave one shot a row, numbers only.")
    lines = lines[start:]
    indexed = _cells(lines[0][1], separator)[0] == "" and _is_axis(
        _cells(lines[0][1], separator)[1:]
    )
    if indexed or _is_axis(_cells(lines[0][1], separator)):
        lines = lines[1:]  # a header of sample numbers or times
        require(lines, "it holds no samples.\nRecord it again, or remove it.")
    _refuse_grouped_digits(lines, separator)
    values = _numbers(lines, separator)
    if values.shape[1] == 1:
        return Recording(str(path), values.T)
    require(
        indexed or not _is_axis(values[:, 0].tolist()),
        "the first column counts steadily, so it is either a time (with a shot a column) or an "
        "index (with a shot a row).\nSave one shot a row, without that column.",
    )
    return Recording(str(path), values[:, 1:] if indexed else values)


def _separator(text: str) -> str | None:
    """Return the separator of a row of numbers; None stands for spaces."""
    for mark in ";\t|":
        if mark in text.strip():
            return mark
    return "," if "," in text and not re.search(r"\d +[-+\d]", text) else None


def _cells(text: str, separator: str | None) -> list[str]:
    if separator is None:
        return text.split()
    return split_row(text.rstrip(separator + " "), separator)


def split_row(text: str, separator: str) -> list[str]:
    """Return the cells of a line, without quotes or padding."""
    try:
        row = next(csv.reader([text], delimiter=separator, skipinitialspace=True))
    except csv.Error as error:
        raise NeuromastError(f"it is not delimited text ({error}).\nSave it again.") from error
    return [cell.strip() for cell in row]


def _is_data(text: str, separator: str | None) -> bool:
    """Most cells decide, so that a first row with a bad cell is reported and not skipped."""
    cells = _cells(text, separator)
    return 2 * sum(bool(_NUMBER.fullmatch(cell) or _GAP.fullmatch(cell)) for cell in cells) > len(
        cells
    )


def _is_axis(cells: list[Any]) -> bool:
    """Return whether the cells rise in even steps, as no measurement does for long."""
    try:
        steps = np.diff([float(str(cell).replace(",", ".")) for cell in cells])
    except ValueError:
        return False
    return bool(len(steps) >= 5 and steps.min() > 0 and steps.max() < 1.5 * steps.min())


def _refuse_grouped_digits(lines: list[Line], separator: str | None) -> None:
    cells = [(number, cell) for number, text in lines[:8] for cell in _cells(text, separator)]
    grouped = [(number, cell) for number, cell in cells if _GROUPED.fullmatch(cell)]
    small = sum(bool(_SMALL.fullmatch(cell)) for _, cell in cells)
    if grouped and small and len(grouped) + small == len(cells):
        raise NeuromastError(
            f"line {grouped[0][0]}: {grouped[0][1]} could be a decimal or a number of thousands.\n"
            "Save the numbers without thousands separators."
        )


def _numbers(lines: list[Line], separator: str | None) -> NDArray[Any]:
    texts = [text.rstrip(f"{separator or ''} \t") for _, text in lines]
    load = partial(np.loadtxt, delimiter=separator, quotechar='"', comments=None, ndmin=2)
    with suppress(ValueError, DeprecationWarning), warnings.catch_warnings():
        warnings.simplefilter("error")  # or NumPy 1 would cut 0.7 to 0
        return load(texts, np.int32)  # several times faster than floats
    try:
        return load(texts if separator == "," else [text.replace(",", ".") for text in texts])
    except ValueError as error:
        _explain(lines, separator, error)


def _explain(lines: list[Line], separator: str | None, error: ValueError) -> NoReturn:
    width = len(_cells(lines[0][1], separator))
    for number, text in lines:
        cells = _cells(text, separator)
        for column, cell in enumerate(cells, 1):
            require(
                _NUMBER.fullmatch(cell) and not (separator == "," and "," in cell),
                f"line {number}, column {column}: {cell[:40]!r} is not a plain number.\n"
                "Correct the cell, or remove the row.",
            )
        require(
            len(cells) == width,
            f"line {number} has {len(cells)} values, but line {lines[0][0]} has {width}.\n"
            "Make every row one whole shot.",
        )
    raise NeuromastError(f"{error}\nSave one shot a row, numbers only.") from error
