"""`neuromast train`."""

import sys
from pathlib import Path
from typing import Any

from neuromast import api
from neuromast.cli.display import print_training, printable, progress_bars
from neuromast_edge.model_file import require_replaceable
from neuromast_edge.tasks import TASKS


def run(task: str, data: Path, output: Path, **options: Any) -> None:
    require_replaceable(output)
    with progress_bars() as progress:
        model = api.train(task, data, progress=progress, **options)
    model.save(output)
    print_training(model.model, TASKS[task].item)
    sys.stdout.flush()
    for caution in model.training.cautions:
        print(f"Do not trust this score yet. {printable(caution)}", file=sys.stderr)
    print(f"Wrote {output}.", file=sys.stderr)
