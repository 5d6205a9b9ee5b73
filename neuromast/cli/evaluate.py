"""`neuromast evaluate`."""

import json
import sys
from dataclasses import asdict
from pathlib import Path

from neuromast import api
from neuromast.cli.display import print_confusion, print_facts, printable
from neuromast_edge.tasks import TASKS


def run(model: Path, data: Path, as_json: bool = False) -> None:
    loaded = api.load(model)
    evaluation = loaded.evaluate(data)
    if evaluation.trained_on:
        files = printable(", ".join(evaluation.trained_on))
        print(f"Do not trust this score. The model was trained on {files}.", file=sys.stderr)
    if as_json:
        print(json.dumps(asdict(evaluation)))
        return
    item = TASKS[loaded.model.task].item
    print(f"All {evaluation.inputs:,} {item}s:")
    print_confusion(evaluation.classes, evaluation.confusion)
    subsets = {"with signal": evaluation.with_signal, "on target": evaluation.on_target}
    print_facts([
        ("accuracy", f"{evaluation.accuracy:.1%}"),
        ("balanced accuracy", f"{evaluation.balanced_accuracy:.1%}"),
        ("unknown", f"{evaluation.unknown:.1%}"),
        ("invalid", f"{evaluation.invalid:.1%}"),
        *(
            (f"accuracy {name}", f"{scores.accuracy:.1%} of {scores.inputs:,} {item}s")
            for name, scores in subsets.items()
            if scores and scores.inputs < evaluation.inputs
        ),
    ])  # fmt: skip
