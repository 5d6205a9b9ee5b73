"""The ONNX and TFLite files, opened as their users would."""

import json
from dataclasses import replace

import numpy as np
import onnx
import onnxruntime
import pytest
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter

import neuromast
from neuromast_edge.kernels import activations
from neuromast_edge.kernels.buffers import table
from neuromast_edge.kernels.dense import Layer
from neuromast_export.formats.onnx import float_graph, integer_graph
from neuromast_export.formats.tflite import flatbuffer
from neuromast_export.quantiser import join, output_bits, run_layer
from neuromast_train.compiled import describe
from support.tank import shots_of


@pytest.mark.parametrize("recipe", ["auto", "classic"])
def test_the_float_graph_is_plain_and_follows_the_integer_one(model_path, recipe):
    loaded = neuromast.load(model_path(recipe))
    model, shots = loaded.model, shots_of("bubbles", 200)
    graph = onnx.load_from_string(float_graph(model))
    assert {node.op_type for node in graph.graph.node} <= {
        "MatMul",
        "Add",
        "Relu",
        "Sigmoid",
        "Tanh",
        "Identity",
    }
    assert {opset.domain for opset in graph.opset_import} == {""}
    features = describe(model.front_end, model.pipeline.front, shots)[0].astype(np.float32)
    (scores,) = onnxruntime.InferenceSession(float_graph(model)).run(
        ["scores"], {"features": features}
    )
    exact = loaded.predict(shots).scores * 2.0 ** -output_bits(model.classifier.network.layers[-1])
    assert np.abs(scores - exact).mean() < 0.03 * np.abs(exact).mean()


@pytest.mark.parametrize("make", [integer_graph, float_graph])
def test_onnx_versions_and_metadata(auto, make):
    graph = onnx.load_from_string(make(auto.model))
    assert (graph.ir_version, graph.opset_import[0].version) == (7, 13)
    facts = {entry.key: json.loads(entry.value) for entry in graph.metadata_props}
    assert facts["classes"] == list(auto.classes)
    assert facts["input_scaling"] == {"offset": 0, "gain": 1}


def test_tflite_is_all_integers_with_aligned_tables(auto):
    content = flatbuffer(auto.model)
    kinds = {t["dtype"] for t in Interpreter(model_content=content).get_tensor_details()}
    assert kinds == {np.int8, np.int16, np.int64}
    whole, start = schema.Model.GetRootAs(content), np.frombuffer(content, np.uint8).ctypes.data
    tables = [whole.Buffers(i).DataAsNumpy() for i in range(1, whole.BuffersLength())]
    assert {(data.ctypes.data - start) % 16 for data in tables} == {0}
    entries = map(whole.Metadata, range(whole.MetadataLength()))
    facts = {entry.Name(): json.loads(bytes(tables[entry.Buffer() - 1])) for entry in entries}
    assert facts[b"classes"] == list(auto.classes)


@pytest.mark.parametrize("activation", [activations.SIGMOID, activations.TANH])
def test_the_curves_agree_at_every_input(auto, activation):
    width = auto.model.sizes.features
    first = Layer(
        width, 1, 0, 10, table("b", [4] + [0] * (width - 1)), table("i", [1]), table("b", [2])
    )
    curve = replace(first, inputs=1, activation=activation, weights=table("b", [4]))
    classifier = replace(auto.model.classifier, network=join([first, curve]))
    model = replace(auto.model, pipeline=replace(auto.model.pipeline, classifier=classifier))
    features = np.zeros((65536, width), np.int16)
    features[:, 0] = np.arange(-32768, 32768)
    expected = run_layer(curve, features[:, :1].copy())

    interpreter = Interpreter(model_content=flatbuffer(model))
    interpreter.resize_tensor_input(0, features.shape)
    interpreter.allocate_tensors()
    interpreter.set_tensor(0, features)
    interpreter.invoke()
    assert np.array_equal(
        interpreter.get_tensor(interpreter.get_output_details()[1]["index"]), expected
    )
    session = onnxruntime.InferenceSession(integer_graph(model))
    assert np.array_equal(session.run(["scores"], {"features": features})[0], expected)
