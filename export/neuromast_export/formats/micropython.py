"""The whole pipeline as a MicroPython package, with a `main.py` that serves a UART."""

import json
import subprocess
from collections.abc import Sequence
from pathlib import Path

import mpy_cross

from neuromast_edge.errors import NeuromastError
from neuromast_edge.kernels import frames
from neuromast_edge.model import Model
from neuromast_edge.tasks import TASKS
from neuromast_export.boards import ARCHITECTURES, Uart
from neuromast_export.compiler import scratch_folder
from neuromast_export.formats.metadata import Files
from neuromast_export.templating import filled
from neuromast_export.translate.micropython import Module


def kernels_source(model: Model, viper: bool) -> str:
    """Return the module of kernels."""
    module, link = Module(viper), frames.Link(0, 0, 0, 0, 0, 0)
    module.add(model.front_end.step, model=model.pipeline, state=model.new_state())
    module.add(frames.receive, link=link, samples=model.sizes.inputs)
    module.add(frames.has_shot, link=link)
    module.add(frames.answer, link=link)
    return module.source()


def compiled(source: str, architecture: str | None = None) -> bytes:
    """Return a `.mpy`. Boards never compile viper themselves: 1.26 and 1.27 do it wrongly."""
    with scratch_folder({"model.py": source.encode()}) as folder:
        flags = [f"-march={architecture}"] if architecture else []
        command = [mpy_cross.mpy_cross, *flags, "-X", "heapsize=200000000", "model.py"]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        if done.returncode:
            raise NeuromastError(
                f"mpy-cross cannot build this model ({done.stderr.strip().splitlines()[-1]}).\n"
                "Train a smaller one, or export it as C."
            )
        return Path(folder, "model.mpy").read_bytes()


def files(
    model: Model,
    name: str,
    architectures: Sequence[str] = tuple(ARCHITECTURES),
    uart: Uart | None = None,
) -> Files:
    uart, viper = uart or Uart(), kernels_source(model, viper=True)
    pins = "".join(
        f", {k}=machine.Pin({n})" for k, n in (("tx", uart.tx), ("rx", uart.rx)) if n is not None
    )
    values = {
        "name": name,
        "item": TASKS[model.task].item,
        "inputs": model.sizes.inputs,
        "columns": model.columns,
        "measures": "".join(f"{measure}, " for measure in model.front_end.measures),
        "classes": repr(model.classes),
        "offset": model.scaling.offset,
        "gain": model.scaling.gain,
        "architectures": {number: key for key, number in ARCHITECTURES.items()},
        "test_inputs": repr(model.self_test.inputs.tobytes()),
        "test_results": repr(model.self_test.results.tobytes()),
        "uart": f"{uart.number}, baudrate={uart.baud}{pins}",
        "result": frames.RESULT,
        "hello": frames.HELLO,
    }
    init, vectors, main = (
        filled("neuromast_boards", f"micropython/{template}.py.in", **values)
        for template in ("package", "vectors", "main")
    )
    package = {
        f"{name}/__init__.py": init.encode(),
        f"{name}/vectors.mpy": compiled(vectors),
        f"{name}/bytecode.mpy": compiled(kernels_source(model, viper=False)),
        **{f"{name}/viper_{a}.mpy": compiled(viper, a) for a in architectures},
    }
    listing = json.dumps({"urls": [[path, path] for path in package], "version": "1.0"}, indent=1)
    return package | {"package.json": listing.encode(), "main.py": main.encode()}
