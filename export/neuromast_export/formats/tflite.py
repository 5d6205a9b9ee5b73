"""The network as a TFLite flatbuffer with int16 activations and int8 weights."""

from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from numpy.typing import NDArray

from neuromast_edge.kernels import activations
from neuromast_edge.kernels.dense import Layer
from neuromast_edge.model import Model
from neuromast_export.formats.metadata import Files, metadata
from neuromast_export.quantiser import output_bits

_OPERATORS = schema.BuiltinOperator
# Versions that every runtime loads. tflite-runtime 2.14 refuses FULLY_CONNECTED 12.
_VERSIONS = {_OPERATORS.FULLY_CONNECTED: 7, _OPERATORS.LOGISTIC: 3, _OPERATORS.TANH: 3}
_CURVES = {activations.SIGMOID: _OPERATORS.LOGISTIC, activations.TANH: _OPERATORS.TANH}


def files(model: Model, name: str) -> Files:
    return {f"{name}.tflite": flatbuffer(model)}


class _AlignedBuffer(schema.BufferT):  # type: ignore[misc]
    """Microcontrollers read tables in place, so these start on 16-byte boundaries."""

    def Pack(self, builder: Any) -> Any:
        builder.Prep(16, len(self.data))
        return super().Pack(builder)


def _made(kind: type, **fields: Any) -> Any:
    made = kind()
    vars(made).update(fields)
    return made


class _Graph:
    def __init__(self) -> None:
        self.buffers: list[Any] = [schema.BufferT()]
        self.tensors: list[Any] = []
        self.operators: list[Any] = []
        self.codes: list[int] = []

    def buffer(self, content: bytes) -> int:
        self.buffers.append(_made(_AlignedBuffer, data=np.frombuffer(content, np.uint8)))
        return len(self.buffers) - 1

    def tensor(self, scales: Any, **fields: Any) -> int:
        scale = np.atleast_1d(scales).tolist()
        quantization = _made(
            schema.QuantizationParametersT, scale=scale, zeroPoint=[0] * len(scale)
        )
        name = f"t{len(self.tensors)}"
        self.tensors.append(_made(schema.TensorT, name=name, quantization=quantization, **fields))
        return len(self.tensors) - 1

    def signal(self, width: int, bits: int) -> int:
        shapes = {"shape": [1, width], "shapeSignature": [-1, width]}
        return self.tensor(2.0**-bits, type=schema.TensorType.INT16, **shapes)

    def table(self, values: NDArray[Any], kind: int, scales: Any) -> int:
        buffer = self.buffer(values.tobytes())
        return self.tensor(scales, type=kind, shape=list(values.shape), buffer=buffer)

    def operator(self, code: int, inputs: list[int], output: int, **options: Any) -> int:
        if code not in self.codes:
            self.codes.append(code)
        wiring = {"opcodeIndex": self.codes.index(code), "inputs": inputs, "outputs": [output]}
        self.operators.append(_made(schema.OperatorT, **wiring, **options))
        return output

    def layer(self, x: int, input_bits: int, layer: Layer) -> int:
        sum_scales = 2.0 ** -(np.array(layer.shifts, int) + layer.fraction_bits)
        matrix = np.reshape(layer.weights, (layer.outputs, -1))
        weights = self.table(matrix, schema.TensorType.INT8, sum_scales * 2.0**input_bits)
        biases = self.table(np.array(layer.biases, "<i8"), schema.TensorType.INT64, sum_scales)
        fused = schema.ActivationFunctionType.RELU if layer.activation == activations.RELU else 0
        y = self.operator(
            _OPERATORS.FULLY_CONNECTED,
            [x, weights, biases],
            self.signal(layer.outputs, layer.fraction_bits),
            builtinOptionsType=schema.BuiltinOptions.FullyConnectedOptions,
            builtinOptions=_made(schema.FullyConnectedOptionsT, fusedActivationFunction=fused),
        )
        if layer.activation not in _CURVES:
            return y
        return self.operator(
            _CURVES[layer.activation], [y], self.signal(layer.outputs, output_bits(layer))
        )


def flatbuffer(model: Model) -> bytes:
    """Return the graph from `features` to `components` and `scores`."""
    graph, bits = _Graph(), 0
    signals = [graph.signal(model.sizes.features, bits)]
    for layer in model.classifier.network.layers:
        signals.append(graph.layer(signals[-1], bits, layer))
        bits = output_bits(layer)
    for name, at in ("features", 0), ("components", 1), ("scores", -1):
        graph.tensors[signals[at]].name = name
    body = _made(
        schema.SubGraphT,
        tensors=graph.tensors,
        operators=graph.operators,
        inputs=signals[:1],
        outputs=[signals[1], signals[-1]],
    )
    whole = _made(
        schema.ModelT,
        version=3,
        description="neuromast",
        subgraphs=[body],
        buffers=graph.buffers,
        operatorCodes=[
            _made(
                schema.OperatorCodeT, builtinCode=c, deprecatedBuiltinCode=c, version=_VERSIONS[c]
            )
            for c in graph.codes
        ],
        metadata=[
            _made(schema.MetadataT, name=key, buffer=graph.buffer(text.encode()))
            for key, text in metadata(model).items()
        ],
    )
    builder = flatbuffers.Builder()
    builder.Finish(whole.Pack(builder), b"TFL3")
    return bytes(builder.Output())
