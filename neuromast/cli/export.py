"""`neuromast export`."""

import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

from neuromast import api
from neuromast.cli.display import print_table


def run(model: Path, output: Path, as_json: bool = False, **options: Any) -> None:
    exported = api.load(model).export(output, **options)
    if as_json:
        sizes = [asdict(footprint) for footprint in exported.footprints]
        print(json.dumps({"files": list(map(str, exported.files)), "footprints": sizes}))
    elif exported.footprints:
        header = ["form", "flash, bytes", "RAM with stack", "instructions an input", "at worst"]
        rows = [
            [f.form, f.flash_bytes, f.ram_bytes, f.instructions, f.worst_instructions]
            for f in exported.footprints
        ]
        print_table(
            header, [["not measured" if cell is None else cell for cell in row] for row in rows]
        )
    print(f"Wrote {len(exported.files)} files to {output}.", file=sys.stderr)
