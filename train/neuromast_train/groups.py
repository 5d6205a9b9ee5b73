"""`groups.csv`: which recordings must stay on one side of a split."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path, PureWindowsPath

from neuromast_edge.errors import NeuromastError, about, require
from neuromast_edge.readers.delimited import read_lines, split_row


def read_groups(folder: Path, files: Sequence[Path]) -> dict[Path, str]:
    """Return each file's group. A file that is not listed is a group of its own."""
    listed: dict[Path, str] = {}
    by_ending = defaultdict(list)
    for file in files:
        parts = file.as_posix().casefold().split("/")
        for start in range(len(parts)):
            by_ending["/".join(parts[start:])].append(file)
    for table in (path for path in folder.iterdir() if path.name.lower() == "groups.csv"):
        with about(table):
            for number, name, group in _rows(table):
                found = by_ending[PureWindowsPath(name).as_posix().casefold()]
                require(found, f"line {number}: there is no recording {name}.\nCorrect the name.")
                for file in found:
                    require(
                        listed.setdefault(file, group) == group,
                        f"line {number}: {name} is already in another group.\nList it once.",
                    )
    return {f: f"group {listed[f]}" if f in listed else f"file {f.as_posix()}" for f in files}


def _rows(table: Path) -> Iterator[tuple[int, str, str]]:
    """Yield the line number, file and group of each row below the header."""
    lines = read_lines(table)
    for at, (_, text) in enumerate(lines):
        for separator in ",;\t|":
            header = [cell.casefold() for cell in split_row(text, separator)]
            if {"file", "group"} <= set(header):
                for number, row in lines[at + 1 :]:
                    cells = dict(zip(header, split_row(row, separator), strict=False))
                    require(
                        cells.get("file") and cells.get("group"),
                        f"line {number} needs a file and a group.\nComplete it, or remove it.",
                    )
                    yield number, cells["file"], cells["group"].casefold()
                return
    raise NeuromastError("it has no header.\nStart it with the line `file,group`.")
