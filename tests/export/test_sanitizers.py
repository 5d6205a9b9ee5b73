"""The C is clean under the address and undefined-behaviour sanitizers."""

import subprocess

import numpy as np
import pytest

import neuromast
from neuromast_edge.engines.reference import ReferenceEngine
from neuromast_export.extremes import extreme_inputs
from neuromast_export.native import library_source
from neuromast_export.translate.c_records import c_constant
from neuromast_export.translate.c_source import c_source
from support.needs import program
from support.random_models import random_model

COUNT = 150
MAIN = """
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
int main(void) {{
    int16_t *inputs = malloc({count} * {inputs} * 2), *input = malloc({inputs} * 2);
    int32_t *results = malloc({count} * {columns} * 4), *result = malloc({columns} * 4);
    if (fread(inputs, {inputs} * 2, {count}, stdin) != {count}) return 1;
    for (int n = 0; n < {count}; n++) {{
        memcpy(input, &inputs[n * {inputs}], {inputs} * 2);
        {one};
        memcpy(&results[n * {columns}], result, {columns} * 4);
    }}
    {all};
    fwrite(results, {columns} * 4, {count}, stdout);
    _Exit(fflush(stdout));
}}
"""


def as_shipped(model):
    calls = {
        "one": "neuromast_step(input, result)",
        "all": f"neuromast_steps(inputs, results, {COUNT})",
    }
    return library_source(model), calls


def with_each_buffer_apart(model):
    """Within one struct, an overrun would go unseen."""
    buffers = ", ".join(f"malloc({part.nbytes})" for part in vars(model.new_state()).values())
    source = "\n".join(
        [c_source([model.front_end.step], family="avx2"), *c_constant("model", model.pipeline)]
    )
    return source, {
        "one": f"State state = {{{buffers}}}; step(&model, &state, input, result)",
        "all": "",
    }


@pytest.mark.parametrize(
    ("compiler", "form"),
    [("gcc -O1", with_each_buffer_apart), ("clang -O1 -march=native", with_each_buffer_apart),
     ("clang -O2 -march=native", as_shipped)],
)  # fmt: skip
@pytest.mark.parametrize("recipe", ["auto", "classic"])
@pytest.mark.parametrize("seed", [None, 1, 2, 3])
def test_extreme_inputs(model_path, tmp_path, compiler, form, recipe, seed):
    model = random_model(recipe, seed) if seed else neuromast.load(model_path(recipe)).model
    source, calls = form(model)
    main = MAIN.format(count=COUNT, inputs=model.sizes.inputs, columns=model.columns, **calls)
    (tmp_path / "main.c").write_text(source + main)
    name, *flags = compiler.split()
    flags += ["-std=c99", "-w", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
    subprocess.run([program(name), *flags, "main.c", "-o", "main"], cwd=tmp_path, check=True)
    inputs = extreme_inputs(model.sizes.inputs, COUNT, np.random.default_rng(0))
    done = subprocess.run([tmp_path / "main"], input=inputs.tobytes(), capture_output=True)
    assert (done.returncode, done.stderr.decode()) == (0, "")
    assert done.stdout == ReferenceEngine(model).run(inputs).tobytes()
