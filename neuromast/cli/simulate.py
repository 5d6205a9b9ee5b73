"""`neuromast simulate`."""

import sys
from pathlib import Path
from typing import Any

from neuromast import api


def run(task: str, output: Path, **settings: Any) -> None:
    paths = api.simulate(task, output, **settings)
    print(f"Wrote {len(paths)} simulated recordings to {output}.", file=sys.stderr)
