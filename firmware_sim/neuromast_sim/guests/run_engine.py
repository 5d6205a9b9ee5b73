"""Usage: run_engine.py MODEL ENGINE. Rows of int16 in, rows of int32 out.

It runs in other interpreters, which have only NumPy, the edge runtime and one network runtime.
"""

import sys
from pathlib import Path

import numpy as np

from neuromast_edge import deployed
from neuromast_edge.engines.base import Engine
from neuromast_edge.engines.split import Counts, SplitEngine
from neuromast_edge.model_file import read_model


class MicroEngine(SplitEngine):
    """The network in TFLite Micro, which takes one input at a time."""

    def __init__(self, path: Path) -> None:
        from tflite_micro.python.tflite_micro import runtime

        graph = path.with_suffix(".tflite").read_bytes()
        self._interpreter = runtime.Interpreter.from_bytes(graph, arena_size=1 << 22)
        super().__init__(read_model(path), path.with_suffix(deployed.LIBRARY_SUFFIX))

    def _infer(self, features: Counts) -> tuple[Counts, Counts]:
        outputs = []
        for row in features:
            self._interpreter.set_input(row[None], 0)
            self._interpreter.invoke()
            outputs.append([self._interpreter.get_output(i).copy() for i in range(2)])
        components, scores = map(np.concatenate, zip(*outputs, strict=True))
        return components, scores


if __name__ == "__main__":
    file, name = Path(sys.argv[1]), sys.argv[2]
    engine: Engine = MicroEngine(file) if name == "micro" else deployed.load(file, name).engine
    inputs = np.frombuffer(sys.stdin.buffer.read(), np.int16).reshape(-1, engine.model.sizes.inputs)
    sys.stdout.buffer.write(engine.run(inputs).tobytes())
