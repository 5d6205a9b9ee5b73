"""Board profiles: those that ship in `neuromast_boards`, and users' own."""

from dataclasses import dataclass, fields
from importlib import resources
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import tomllib

from neuromast_edge.errors import NeuromastError, about, choose, require
from neuromast_edge.records import from_data, to_data

_PROFILES = resources.files("neuromast_boards") / "profiles"
CORTEX_M = ("cortex_m0", "cortex_m0plus", "cortex_m3", "cortex_m4", "cortex_m7", "cortex_m33")
# MicroPython's, by their numbers in sys.implementation._mpy.
ARCHITECTURES = {
    "x64": 2, "armv6m": 4, "armv7m": 5, "armv7em": 6, "armv7emsp": 7, "armv7emdp": 8,
    "xtensawin": 10, "rv32imc": 11,
}  # fmt: skip


@dataclass(frozen=True)
class Uart:
    """The serial port that firmware answers on. Without pins, it has the port's usual ones."""

    number: int = 1
    baud: int = 460_800
    tx: int | None = None
    rx: int | None = None


@dataclass(frozen=True)
class Board:
    """A profile; docs/boards.md explains each key."""

    name: str = ""
    description: str = ""
    flash_bytes: int = 0
    ram_bytes: int = 0
    max_instructions: int | None = None
    target: str | None = None
    cpu: str | None = None
    qemu_cpu: str | None = None
    firmware: str | None = None
    qemu_machine: str | None = None
    micropython: str | None = None
    heap_bytes: int | None = None
    uart: Uart = Uart()

    @property
    def has_linux(self) -> bool:
        return "-linux-" in (self.target or "")

    @property
    def is_64_bit(self) -> bool:
        return (self.target or "").startswith("aarch64-")

    @property
    def core(self) -> str:
        """The cpu without its optional features, as in `cortex_m33` of `cortex_m33+dsp`."""
        return str(self.cpu).partition("+")[0]

    @property
    def compiler_flags(self) -> list[str]:
        return ["-target", str(self.target), f"-mcpu={self.cpu}"]


def board_names() -> list[str]:
    """Return the names of the profiles that ship."""
    return sorted(file.name.removesuffix(".toml") for file in _PROFILES.iterdir())


def read_board(name: str | PathLike[str]) -> Board:
    """Return the profile with this name, or in this `.toml` file."""
    path = Path(name)
    if path.suffix.lower() != ".toml":
        return _parse(fspath(name).lower(), _shipped(fspath(name)))
    with about(path):
        try:
            return _parse(path.stem, tomllib.loads(path.read_text("utf-8-sig")))
        except (OSError, UnicodeDecodeError, RecursionError, tomllib.TOMLDecodeError) as error:
            raise NeuromastError(f"cannot read it ({error}).\nName a UTF-8 TOML file.") from error


def _shipped(name: str) -> dict[str, Any]:
    file = choose("board", name.lower(), {n: _PROFILES / f"{n}.toml" for n in board_names()})
    return tomllib.loads(file.read_text("utf-8"))


def _parse(name: str, given: dict[str, Any]) -> Board:
    base = _shipped(str(given.pop("like"))) if "like" in given else {}
    require(isinstance(given.get("uart", {}), dict), "uart must be a table.\nWrite [uart].")
    uart = base.get("uart", {}) | given.get("uart", {})
    for kind, keys in (Board, given), (Uart, uart):
        for key in keys:
            choose("key", key, {field.name: field for field in fields(kind)})
    data = to_data(Board(name)) | base | given | {"uart": to_data(Uart()) | uart}
    try:
        board = from_data(Board, data)
    except NeuromastError as error:
        raise NeuromastError(f"{error}.\nSizes are whole numbers, and names are quoted.") from error
    _validate(board)
    return board


def _validate(board: Board) -> None:
    require(
        min(board.flash_bytes, board.ram_bytes, board.uart.baud) > 0
        and (board.target or board.micropython),
        "a profile needs flash_bytes, ram_bytes, and a target or micropython.\n"
        'Give them, or start from another profile with like = "NAME".',
    )
    if board.has_linux:
        require(
            (board.target or "").startswith(("aarch64-", "arm-")) and board.cpu,
            "a Linux board needs an aarch64 or arm target, and a cpu.\nSee pi4 and pi-32bit.",
        )
    elif board.target:
        choose("target", board.target, dict.fromkeys(["thumb-freestanding-eabi"]))
        choose("cpu", board.core, dict.fromkeys(CORTEX_M))
    if board.micropython:
        choose("MicroPython architecture", board.micropython, ARCHITECTURES)
    if board.firmware:
        choose("firmware", board.firmware, dict.fromkeys(["stm32f405"]))
        require(board.cpu == "cortex_m4", "this firmware is for a cortex_m4.\nLeave it out.")
