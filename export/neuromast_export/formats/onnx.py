"""The network as ONNX: exact in integers, and in floats for TensorRT."""

from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from neuromast_edge.kernels import activations
from neuromast_edge.kernels.dense import Layer
from neuromast_edge.model import Model
from neuromast_export.formats.metadata import Files, metadata
from neuromast_export.generic import run_rows

# The newest versions do not load in the runtimes that boards have.
_IR_VERSION = 7
_OPSET = 13
_LIFT = 1 << 30  # makes every sum positive, since Div rounds towards zero and a shift down


def files(model: Model, name: str) -> Files:
    return {f"{name}.onnx": integer_graph(model), f"{name}_float.onnx": float_graph(model)}


class _Graph:
    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def constant(self, values: Any, kind: type = np.int32) -> str:
        self.constants.append(
            numpy_helper.from_array(np.array(values, kind), f"c{len(self.constants)}")
        )
        return str(self.constants[-1].name)

    def node(self, operator: str, *inputs: str, output: str = "", **attributes: Any) -> str:
        output = output or f"t{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output

    def clamp(self, x: str, low: int, high: int) -> str:
        return self.node("Min", self.node("Max", x, self.constant(low)), self.constant(high))

    def layer(self, x: str, layer: Layer) -> str:
        """MatMulInteger would saturate on AVX2 without VNNI; MatMul on int32 is exact."""
        units = 1 << np.array(layer.shifts, np.int64)
        x = self.node("MatMul", x, self.constant(np.reshape(layer.weights, (layer.outputs, -1)).T))
        x = self.node("Add", x, self.constant(np.array(layer.biases) + units // 2 + _LIFT))
        x = self.node(
            "Sub", self.node("Div", x, self.constant(units)), self.constant(_LIFT // units)
        )
        if layer.activation in (activations.LINEAR, activations.RELU):
            return self.clamp(x, 0 if layer.activation == activations.RELU else -32768, 32767)
        # The kernel's own output at every input where it still changes.
        curve = np.arange(-32768, 32768).astype(np.int16)
        run_rows(activations.activate, layer.activation, curve, len(curve))
        first, last = np.flatnonzero(np.diff(curve))[[0, -1]]
        index = self.clamp(self.node("Add", x, self.constant(32768 - first)), 0, last + 1 - first)
        x = self.node("Gather", self.constant(curve[first : last + 2], np.int16), index)
        return self.node("Cast", x, to=TensorProto.INT32)


def integer_graph(model: Model) -> bytes:
    """Return the graph from int16 features to int16 components and scores."""
    graph, layers = _Graph(), model.classifier.network.layers
    signals = [graph.node("Cast", "features", to=TensorProto.INT32)]
    for layer in layers:
        signals.append(graph.layer(signals[-1], layer))
    graph.node("Cast", signals[1], output="components", to=TensorProto.INT16)
    graph.node("Cast", signals[-1], output="scores", to=TensorProto.INT16)
    features, *outputs = (
        helper.make_tensor_value_info(name, TensorProto.INT16, ["batch", width])
        for name, width in _widths(model).items()
    )
    body = helper.make_graph(graph.nodes, "neuromast", [features], outputs, graph.constants)
    return _finished(
        helper.make_model(body, opset_imports=[helper.make_opsetid("", _OPSET)]), model
    )


def float_graph(model: Model) -> bytes:
    """Return the network before quantising, from the same features as float32."""
    from skl2onnx.algebra import onnx_ops as ops
    from skl2onnx.common.data_types import FloatTensorType

    curves = {
        activations.RELU: ops.OnnxRelu,
        activations.SIGMOID: ops.OnnxSigmoid,
        activations.TANH: ops.OnnxTanh,
    }
    signals: list[Any] = ["features"]
    for layer in model.float_network:
        x = ops.OnnxMatMul(signals[-1], np.array(layer.weights, np.float32).T, op_version=_OPSET)
        x = ops.OnnxAdd(x, np.array(layer.biases, np.float32), op_version=_OPSET)
        signals.append(curves[layer.activation](x, op_version=_OPSET) if layer.activation else x)
    components, scores = (
        ops.OnnxIdentity(x, op_version=_OPSET, output_names=[name])
        for x, name in ((signals[1], "components"), (signals[-1], "scores"))
    )
    features, *outputs = ((name, FloatTensorType([None, n])) for name, n in _widths(model).items())
    graph = components.to_onnx([features], outputs, other_outputs=[scores], target_opset=_OPSET)
    return _finished(graph, model)


def _widths(model: Model) -> dict[str, int]:
    first, *_, last = model.classifier.network.layers
    return {"features": first.inputs, "components": first.outputs, "scores": last.outputs}


def _finished(graph: onnx.ModelProto, model: Model) -> bytes:
    graph.ir_version, graph.graph.name = _IR_VERSION, "neuromast"
    helper.set_model_props(graph, metadata(model))
    onnx.checker.check_model(graph)
    return bytes(graph.SerializeToString())
