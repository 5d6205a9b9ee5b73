"""What a user of a bare network needs to know about it."""

import json
from dataclasses import asdict

from neuromast_edge.model import Model
from neuromast_export.quantiser import output_bits

Files = dict[str, bytes]


def metadata(model: Model) -> dict[str, str]:
    """Return JSON texts by key."""
    layers, decision = model.classifier.network.layers, model.classifier.decision
    facts = {
        "task": model.task,
        "recipe": model.recipe,
        "classes": model.classes,
        "background": model.background,
        "input_samples": model.sizes.inputs,
        "input_scaling": {"offset": model.scaling.offset, "gain": model.scaling.gain},
        "instrument": asdict(model.instrument),
        "components_fraction_bits": output_bits(layers[0]),
        "scores_fraction_bits": output_bits(layers[-1]),
        "score_classes": decision.owners.tolist(),
        "score_targets": decision.targets.tolist(),
    }
    return {key: json.dumps(value) for key, value in facts.items()}
