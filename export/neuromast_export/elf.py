"""Link C for a bare processor, and read the result."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from elftools.elf.elffile import ELFFile

from neuromast_export.compiler import build

# The flags that flash and instruction counts are measured with.
BARE_FLAGS = (
    "-O2", "-ffreestanding", "-fno-stack-protector", "-fomit-frame-pointer", "-fno-unwind-tables",
    "-ffunction-sections", "-fdata-sections", "-Wl,--gc-sections",
)  # fmt: skip


@dataclass(frozen=True)
class Image:
    """A linked program."""

    entry: int
    segments: Sequence[tuple[int, bytes]]  # each one's address, and its bytes in flash
    ram_bytes: int

    @property
    def flash_bytes(self) -> int:
        return sum(len(content) for _, content in self.segments)

    def binary(self) -> bytes:
        """Return the bytes of flash from its first address on."""
        flash, origin = b"", self.segments[0][0]
        for address, content in self.segments:
            flash = flash.ljust(address - origin, b"\xff") + content
        return flash


def link(sources: Mapping[str, bytes], flags: Sequence[str]) -> bytes:
    """Return the ELF file of some C files, their headers and a `link.ld`."""
    includes = sorted({f"-I{path.rpartition('/')[0]}" for path in sources if "/" in path})
    return build(sources, [*BARE_FLAGS, *flags, *includes, "-T", "link.ld"])


def read_image(elf: bytes) -> Image:
    """Return what an ELF file puts in flash and RAM."""
    file = ELFFile(io.BytesIO(elf))
    loaded = [s for s in file.iter_sections() if s["sh_flags"] & 2 and s["sh_size"]]
    stored = [(s["sh_addr"], s.data()) for s in loaded if s["sh_type"] != "SHT_NOBITS"]
    ram_bytes = sum(s["sh_size"] for s in loaded if s["sh_flags"] & 1)
    return Image(file["e_entry"], sorted(stored), ram_bytes)
