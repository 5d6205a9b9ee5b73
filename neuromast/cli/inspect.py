"""`neuromast inspect`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from neuromast.cli.display import print_facts, print_training, printable
from neuromast_edge.errors import about, require
from neuromast_edge.model import Model
from neuromast_edge.model_file import FORMAT_VERSION, is_model_file, read_model
from neuromast_edge.readers import read_recording
from neuromast_edge.recording import Recording
from neuromast_edge.scaling import refuse_gaps
from neuromast_edge.tasks import TASKS


def run(path: Path, as_json: bool = False) -> None:
    require(not path.is_dir(), f"{path}: this is a folder.\nName a model or a recording.")
    model = read_model(path) if path.is_file() and is_model_file(path) else None
    facts = _model_facts(model) if model else _recording_facts(read_recording(path))
    if as_json:
        print(json.dumps(facts | ({"training": asdict(model.training)} if model else {})))
        return
    print_facts([(name, _shown(value)) for name, value in facts.items()])
    if model:
        print()
        print_training(model, TASKS[model.task].item)
        for caution in model.training.cautions:
            print(printable(caution))


def _model_facts(model: Model) -> dict[str, Any]:
    layers = model.classifier.network.layers
    return {
        "kind": "model",
        "format_version": FORMAT_VERSION,
        "task": model.task,
        "recipe": model.recipe,
        "learner": model.training.learner,
        "seed": model.training.seed,
        "classes": list(model.classes),
        "background": model.background,
        "samples": model.sizes.inputs,
        **asdict(model.instrument),
        "input_offset": model.scaling.offset,
        "input_gain": model.scaling.gain,
        "layer_widths": [model.sizes.features, *(layer.outputs for layer in layers)],
        "weights": sum(len(layer.weights) for layer in layers),
    }


def _recording_facts(recording: Recording) -> dict[str, Any]:
    values = np.asarray(recording.values)
    with about(recording.name):
        refuse_gaps(values)
    return {
        "kind": "recording",
        "shots": len(values),
        "samples": values.shape[1],
        "channels": 1,
        "sample_interval_s": recording.sample_interval_s,
        "type": values.dtype.name,
        "lowest": values.min().item(),
        "highest": values.max().item(),
        "first_values": values[0, :8].tolist(),
    }


def _shown(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(_shown, value))
    return (
        "not given" if value is None else f"{value:g}" if isinstance(value, float) else str(value)
    )
