"""`neuromast verify`."""

import json
import sys
from pathlib import Path
from typing import Any

from neuromast import api
from neuromast.cli.display import print_table, printable, progress_bars


def run(model: Path, as_json: bool = False, no_skip: bool = False, **options: Any) -> int:
    loaded = api.load(model)
    with progress_bars() as progress:
        verdicts = loaded.verify(progress=progress, **options)
    ran = [verdict for verdict in verdicts if not verdict.skipped]
    if as_json:
        print(
            json.dumps(
                [{"target": v.target, "inputs": v.inputs, "mismatches": v.mismatches} for v in ran]
            )
        )
    else:
        print_table(
            ["target", "inputs", "mismatches"], [[v.target, v.inputs, v.mismatches] for v in ran]
        )
    sys.stdout.flush()
    for verdict in verdicts:
        if reason := verdict.skipped or verdict.failure:
            what = "Skipped" if verdict.skipped else "Failed on"
            print(printable(f"{what} {verdict.target}: {reason}"), file=sys.stderr)
    skipped = len(ran) < len(verdicts)
    if skipped:
        print("`neuromast install-emulators` installs what is missing.", file=sys.stderr)
    return int(not ran or any(verdict.mismatches for verdict in ran) or (skipped and no_skip))
