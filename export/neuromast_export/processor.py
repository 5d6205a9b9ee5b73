"""Run a C function on a bare Arm processor under Unicorn, and count what it takes."""

from collections.abc import Mapping
from typing import Any

import unicorn
from unicorn import arm64_const, arm_const

from neuromast_edge.errors import NeuromastError
from neuromast_export.boards import Board
from neuromast_export.elf import link, read_image

_CODE, _STOP, _RAM, _VARIABLES = 0x1000_0000, 0x0FFF_0000, 0x2000_0000, 0x3000_0000
_PAGE = 0x1_0000
_STACK_BYTES = 0x1_0000
_PAINT = b"\xa5"
_SCRIPT = """
SECTIONS {{
    . = {code};
    .text : {{ *(.text*) *(.rodata*) *(.data*) }}
    . = {variables};
    .bss : {{ *(.bss*) }}
    /DISCARD/ : {{ *(.ARM.exidx*) *(.eh_frame*) }}
}}
"""
_CORTEX_M = {
    "cortex_m0": arm_const.UC_CPU_ARM_CORTEX_M0,
    "cortex_m0plus": arm_const.UC_CPU_ARM_CORTEX_M0,  # the same instructions
    "cortex_m3": arm_const.UC_CPU_ARM_CORTEX_M3,
    "cortex_m4": arm_const.UC_CPU_ARM_CORTEX_M4,
    "cortex_m7": arm_const.UC_CPU_ARM_CORTEX_M7,
    "cortex_m33": arm_const.UC_CPU_ARM_CORTEX_M33,
}


def _pages(size: int) -> int:
    return (size // _PAGE + 1) * _PAGE


class Processor:
    """Calls `void entry(state, input, output)`. Flash is read-only, and RAM starts as garbage."""

    def __init__(
        self, board: Board, sources: Mapping[str, bytes], entry: str, memory_bytes: int
    ) -> None:
        """`memory_bytes` is enough for any one of the three arguments."""
        script = _SCRIPT.format(code=_CODE, variables=_VARIABLES).encode()
        target = str(board.target).split(".")[0].replace("linux-gnueabi", "freestanding-eabi")
        flags = [
            "-target",
            target.replace("linux-gnu", "freestanding"),
            f"-mcpu={board.cpu}",
            f"-Wl,--entry={entry}",
        ]
        self.image = read_image(link({**sources, "link.ld": script}, flags))
        self._thumb = not board.has_linux
        self._cpu, self._registers = _start(board)
        self._cpu.mem_map(
            _STOP,
            _PAGE + _pages(len(self.image.binary())),
            unicorn.UC_PROT_READ | unicorn.UC_PROT_EXEC,
        )
        self._cpu.mem_write(_CODE, self.image.binary())
        size = _STACK_BYTES + 3 * _pages(memory_bytes)
        self._cpu.mem_map(_RAM, size, unicorn.UC_PROT_READ | unicorn.UC_PROT_WRITE)
        self._cpu.mem_write(_RAM, _PAINT * size)
        self._cpu.mem_map(_VARIABLES, _pages(self.image.ram_bytes))
        self._arguments = [_RAM + _STACK_BYTES + i * _pages(memory_bytes) for i in range(3)]
        self._lengths: dict[tuple[int, int], int] = {}

    def call(self, content: bytes, output_bytes: int) -> bytes:
        """Return the output for one input."""
        self._cpu.mem_write(self._arguments[1], content)
        values = (*self._arguments, _RAM + _STACK_BYTES, _STOP | self._thumb)
        for register, value in zip(self._registers, values, strict=True):
            self._cpu.reg_write(register, value)
        try:
            self._cpu.emu_start(self.image.entry, _STOP)
        except unicorn.UcError as error:
            raise NeuromastError(f"the emulated processor faulted: {error}") from error
        return bytes(self._cpu.mem_read(self._arguments[2], output_bytes))

    def instructions(self, content: bytes) -> int:
        """Return how many instructions one input takes."""
        blocks: list[tuple[int, int]] = []
        hook = self._cpu.hook_add(
            unicorn.UC_HOOK_BLOCK, lambda _, at, size, __: blocks.append((at, size))
        )
        self._cpu.ctl_flush_tb()  # code that is already translated would not call the hook
        self.call(content, 1)
        self._cpu.hook_del(hook)
        return sum(map(self._length, blocks))

    def stack_bytes(self) -> int:
        """Return the most stack that any call has used."""
        return len(bytes(self._cpu.mem_read(_RAM, _STACK_BYTES)).lstrip(_PAINT))

    def _length(self, block: tuple[int, int]) -> int:
        if block not in self._lengths:
            code, at, count = self._cpu.mem_read(*block), 0, 0
            while at < len(code):
                at, count = at + (2 if self._thumb and code[at + 1] < 0xE8 else 4), count + 1
            self._lengths[block] = count
        return self._lengths[block]


def _start(board: Board) -> tuple[Any, list[int]]:
    """Return a processor with its float unit on, and its argument, stack and link registers."""
    names = ("X0", "X1", "X2", "SP", "LR") if board.is_64_bit else ("R0", "R1", "R2", "SP", "LR")
    if board.is_64_bit:
        cpu = unicorn.Uc(unicorn.UC_ARCH_ARM64, unicorn.UC_MODE_ARM)
        cpu.ctl_set_cpu_model(arm64_const.UC_CPU_ARM64_MAX)
        cpu.reg_write(arm64_const.UC_ARM64_REG_CPACR_EL1, 3 << 20)
        return cpu, [getattr(arm64_const, f"UC_ARM64_REG_{name}") for name in names]
    if board.has_linux:
        cpu = unicorn.Uc(unicorn.UC_ARCH_ARM, unicorn.UC_MODE_ARM)
        cpu.reg_write(arm_const.UC_ARM_REG_FPEXC, 1 << 30)
    else:
        cpu = unicorn.Uc(unicorn.UC_ARCH_ARM, unicorn.UC_MODE_THUMB)
        cpu.ctl_set_cpu_model(_CORTEX_M[board.core])
    return cpu, [getattr(arm_const, f"UC_ARM_REG_{name}") for name in names]
