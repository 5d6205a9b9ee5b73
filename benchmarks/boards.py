"""Cost on microcontrollers, by emulation: beside emlearn, the whole pipeline, and viper."""

import contextlib
import subprocess
import tempfile
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from sklearn.decomposition import PCA
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import neuromast
from benchmarks import stock  # noqa: F401  (it silences the MLP's convergence warnings)
from benchmarks.harness import print_table, stacked, tank
from neuromast_edge.kernels.classifier import classify
from neuromast_export.boards import Board
from neuromast_export.processor import Processor
from neuromast_export.translate.c_records import c_constant
from neuromast_export.translate.c_source import c_source
from neuromast_sim.emulators import installed
from neuromast_train.classifier import Design, fit_classifier
from neuromast_train.compiled import describe

CORES = {
    "M0+": Board(target="thumb-freestanding-eabi", cpu="cortex_m0plus"),
    "M4F": Board(target="thumb-freestanding-eabihf", cpu="cortex_m4+vfp4d16sp"),
}
OURS = """
void entry(int16_t *signals, const int16_t *features, int32_t *result) {{
    State state = {{signals, 0}};
    for (int i = 0; i < {features}; i++) signals[i] = features[i];
    result[0] = 0;
    classify(&model, &state, result, 3);
}}
"""
THEIRS = """
#include "net.h"
static const float axes[] = {{{axes}}}, offsets[] = {{{offsets}}};
void entry(float *components, const int16_t *features, int32_t *result) {{
    float x[{features}];
    for (int i = 0; i < {features}; i++) x[i] = features[i];
    for (int k = 0; k < {components}; k++) {{
        float sum = offsets[k];
        for (int i = 0; i < {features}; i++) sum += axes[k * {features} + i] * x[i];
        components[k] = sum;
    }}
    result[1] = net_predict(components, {components});
}}
"""
# A bare core has no C library. The compiler supplies expf; tanhf is unused, so it costs nothing.
HEADERS = {
    "math.h": "float expf(float), logf(float);\n#define tanhf(x) (x)\n"
    "#define fabsf __builtin_fabsf\n"
    '#define INFINITY __builtin_inff()\n#define NAN __builtin_nanf("")',
    **dict.fromkeys(["stdio.h", "stdlib.h", "string.h"], "#include <stddef.h>"),
}


def _emlearn_sources(pipeline, features):
    # Importing emlearn makes NumPy raise on every underflow, and converting writes to ./tmp.
    with np.errstate(), tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        import emlearn

        net = emlearn.convert(pipeline[-1], method="loadable").save(name="net")
    offsets = pipeline[:-1].transform(np.zeros((1, features)))[0]
    axes = (pipeline[:-1].transform(np.eye(features)) - offsets).T
    tables = {
        k: ", ".join(f"{v:.8e}f" for v in t.ravel())
        for k, t in (("axes", axes), ("offsets", offsets))
    }
    main = THEIRS.format(features=features, components=len(offsets), **tables)
    headers = Path(find_spec("emlearn").origin).parent.glob("*.h")
    texts = {"main.c": main, "net.h": net, **{f"include/{k}": v + "\n" for k, v in HEADERS.items()}}
    return {k: v.encode() for k, v in texts.items()} | {
        f"include/{h.name}": h.read_bytes() for h in headers
    }


def _beside_emlearn(model, shots, labels, components, hidden, activation):
    """Both get one scikit-learn pipeline, and go from its features to a class."""
    features = describe(model.front_end, model.pipeline.front, shots)[0]
    mlp = MLPClassifier((hidden,), activation, max_iter=300, random_state=0)
    pipeline = make_pipeline(PCA(components), StandardScaler(), mlp).fit(features * 1.0, labels)
    fitted = fit_classifier(features, labels, Design("", 0, 0, 0, estimator=pipeline), 0)
    ours = [c_source([classify], family="arm"), *c_constant("model", fitted.classifier)]
    programs = [
        {"main.c": "\n".join([*ours, OURS.format(features=features.shape[1])]).encode()},
        _emlearn_sources(pipeline, features.shape[1]),
    ]
    some, shape = features[::40], f"{features.shape[1]}-{components}-{hidden}-3, {activation}"
    for core, board in CORES.items():
        counts, flash = [], []
        for sources in programs:
            processor = Processor(board, sources, "entry", 4096)
            best = [np.frombuffer(processor.call(row.tobytes(), 8), np.int32)[1] for row in some]
            assert np.mean(best == pipeline.predict(some * 1.0)) > 0.95
            counts.append(np.mean([processor.instructions(row.tobytes()) for row in some]))
            flash.append(processor.image.flash_bytes)
        yield [shape, core, *(f"{a:,.0f} / {b:,.0f} ({b / a:.1f}x)" for a, b in (counts, flash))]


def _microseconds(folder, build):
    source = f"""
import time, wake
from wake.{build} import step
wake.self_test()
def timed():
    start = time.ticks_us()
    for _ in range(200): step(wake.samples, wake.result)
    return time.ticks_diff(time.ticks_us(), start) / 200
print(min(timed() for _ in range(9)))
"""
    micropython = installed("micropython") / "bin" / "micropython"
    return float(subprocess.check_output([micropython, "-c", source], cwd=folder))


def run():
    training = tank(600, np.random.default_rng(70))
    models = {r: neuromast.train("echo", training, recipe=r) for r in ("classic", "auto")}
    shots, names = stacked(training)
    labels = np.unique(names, return_inverse=True)[1]
    rows = [
        *_beside_emlearn(models["classic"].model, shots, labels, 4, 12, "logistic"),
        *_beside_emlearn(models["auto"].model, shots, labels, 12, 16, "relu"),
    ]
    header = ["Network", "Core", "Instructions: ours / emlearn", "Flash bytes: ours / emlearn"]
    print_table("Beside emlearn", header, rows)

    costs, speeds = [], []
    for recipe, model in models.items():
        with tempfile.TemporaryDirectory() as folder:
            for board in "rp2040", "stm32f405", "rp2350", "pi4":
                used = model.export(Path(folder, board), board=board).footprints[0]
                numbers = (
                    used.instructions,
                    used.worst_instructions,
                    used.flash_bytes,
                    used.ram_bytes,
                )
                costs.append([f"`{recipe}`", f"`{board}`", *(f"{n:,}" for n in numbers)])
            model.export(folder, format="micropython", name="wake")
            viper, plain = (_microseconds(folder, build) for build in ("viper_x64", "bytecode"))
            speeds.append([f"`{recipe}`", f"{viper:.1f}", f"{plain:.1f}", f"{plain / viper:.0f}x"])
    header = ["Recipe", "Board", "Instructions a shot", "At worst", "Flash bytes", "RAM bytes"]
    print_table("The whole pipeline in C", header, costs)
    print_table("MicroPython", ["Recipe", "Viper, us a shot", "Bytecode", "Ratio"], speeds)
