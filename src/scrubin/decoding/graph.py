"""Writes a Llama decoder as a graph of ONNX Runtime's fused operators, with 8-bit weights.

Activations are quantised in blocks too. One scale for a whole tensor, the usual dynamic quantisation, is ruined by
the few very large channels that these models have.
"""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from onnx.external_data_helper import set_external_data

from scrubin.arrays import Floats
from scrubin.decoding.cache import EMBEDDINGS, OUTPUT, Shape, Weights
from scrubin.decoding.tuned import CAPACITY, GRAPH, SHAPE, TABLE, WANTED

_CONTRIB = "com.microsoft"
_INT8 = 4  # The accuracy level at which activations are quantised too.
_BLOCK = 64  # Weights, and activations, that share a scale.
_DATA = f"{GRAPH}.data"  # The weights, which a graph of at most 2 GB could not hold.
_PAGE = 65536  # They are mapped into memory, and Windows maps only from multiples of this.


class _Graph:
    def __init__(self, shape: Shape, weight: Weights, data: BinaryIO) -> None:
        self.shape = shape
        self._weight, self._data = weight, data
        self.model = helper.make_model(
            helper.make_graph([], "decoder", [], []),
            opset_imports=[helper.make_opsetid("", 21), helper.make_opsetid(_CONTRIB, 1)],
            ir_version=10,
        )
        self.rotation = [self.constant(table) for table in shape.rotation(np.arange(CAPACITY))]

    def weight(self, name: str) -> Floats:
        if (found := self._weight(name)) is None:
            raise ValueError(f"the model's files lack {name}")
        return np.asarray(found)

    def constant(self, array: Any) -> str:
        name = f"constant{len(self.model.graph.initializer)}"
        tensor = numpy_helper.from_array(np.ascontiguousarray(array), name)
        if array.nbytes >= _PAGE:  # Written at once, so that the model is never in memory whole.
            self._data.write(bytes(-self._data.tell() % _PAGE))
            set_external_data(tensor, _DATA, self._data.tell(), array.nbytes)
            self._data.write(tensor.raw_data)
            tensor.ClearField("raw_data")
        self.model.graph.initializer.append(tensor)
        return name

    def node(self, operator: str, inputs: list[str], outputs: int | list[str] = 1, **attributes: Any) -> list[str]:
        if isinstance(outputs, int):
            outputs = [f"value{len(self.model.graph.node)}.{index}" for index in range(outputs)]
        self.model.graph.node.append(helper.make_node(operator, inputs, outputs, **attributes))
        return outputs

    def linear(self, value: str, *names: str) -> str:
        """One product for several weights that read the same value."""
        return self.product(value, np.concatenate([self.weight(f"{name}.weight") for name in names]))

    def product(self, value: str, matrix: Floats) -> str:
        rows, columns = matrix.shape
        blocks = np.pad(matrix, ((0, 0), (0, -columns % _BLOCK))).reshape(rows, -1, _BLOCK)
        scales = np.maximum(np.abs(blocks).max(axis=2), 1e-12) / 127
        levels = (np.round(blocks / scales[..., None]) + 128).astype(np.uint8)  # 128 is the operator's zero.
        inputs = [value, self.constant(levels), self.constant(scales.astype(np.float32))]
        sizes = {"K": columns, "N": rows, "bits": 8, "block_size": _BLOCK}
        return self.node("MatMulNBits", inputs, domain=_CONTRIB, accuracy_level=_INT8, **sizes)[0]

    def norm(self, value: str, name: str) -> str:
        inputs = [value, self.constant(self.weight(f"{name}.weight"))]
        return self.node("SimplifiedLayerNormalization", inputs, epsilon=self.shape.norm_epsilon, axis=-1)[0]

    def attention(self, value: str, name: str, layer: int) -> str:
        projections = [f"{name}.{part}_proj" for part in "qkv"]
        packed = self.linear(value, *projections)
        if (biases := [self._weight(f"{each}.bias") for each in projections])[0] is not None:
            [packed] = self.node("Add", [packed, self.constant(np.concatenate(biases))])
        if self._weight(f"{name}.q_norm.weight") is not None:
            packed = self.with_normed_heads(packed, name)
        attended, *_ = self.node(
            "GroupQueryAttention",
            [packed, "", "", f"keys{layer}", f"values{layer}", "last_position", "length", *self.rotation],
            [f"attended{layer}", f"new_keys{layer}", f"new_values{layer}"],
            domain=_CONTRIB,
            num_heads=self.shape.heads,
            kv_num_heads=self.shape.key_heads,
            do_rotary=1,
        )
        return self.linear(attended, f"{name}.o_proj")

    def with_normed_heads(self, packed: str, name: str) -> str:
        [heads] = self.node("Reshape", [packed, self.constant(np.array([0, 0, -1, self.shape.head_width]))])
        counts = self.constant(np.array([self.shape.heads, self.shape.key_heads, self.shape.key_heads]))
        queries, keys, values = self.node("Split", [heads, counts], 3, axis=2)
        parts = [self.norm(queries, f"{name}.q_norm"), self.norm(keys, f"{name}.k_norm"), values]
        return self.node("Reshape", [*self.node("Concat", parts, axis=2), self.constant(np.array([0, 0, -1]))])[0]

    def mlp(self, value: str, name: str) -> str:
        both = self.linear(value, f"{name}.gate_proj", f"{name}.up_proj")
        gate, up = self.node("Split", [both], 2, axis=-1, num_outputs=2)
        [gate] = self.node("QuickGelu", [gate], domain=_CONTRIB, alpha=1.0)  # With alpha 1 this is SiLU.
        return self.linear(self.node("Mul", [gate, up])[0], f"{name}.down_proj")


def write_decoder(folder: Path, shape: Shape, weight: Weights, scores_text: bool = False) -> None:
    """With `scores_text` the graph is told which positions' logits are wanted. Otherwise it gives the last one's."""
    if shape.head_width % 16:  # The attention operator would say so only when it is run.
        raise ValueError(f"on a CPU, the width of a model's heads must be a multiple of 16, not {shape.head_width}")
    with (folder / _DATA).open("wb") as data:
        graph = _Graph(shape, weight, data)
        _connect(graph, scores_text)
    onnx.save(graph.model, folder / GRAPH)
    np.save(folder / TABLE, graph.weight(EMBEDDINGS).astype(np.float16))
    (folder / SHAPE).write_text(json.dumps(asdict(shape)))


def _connect(graph: _Graph, scores_text: bool) -> None:
    shape, hidden = graph.shape, "embeddings"
    declare, inputs, outputs = helper.make_tensor_value_info, graph.model.graph.input, graph.model.graph.output
    inputs.append(declare("embeddings", TensorProto.FLOAT, [1, "tokens", shape.width]))
    inputs.extend(declare(name, TensorProto.INT32, [1]) for name in ("last_position", "length"))
    cached: list[int | str] = [1, shape.key_heads, "capacity", shape.head_width]
    for layer in range(shape.layers):
        name = f"model.layers.{layer}"
        attended = graph.attention(graph.norm(hidden, f"{name}.input_layernorm"), f"{name}.self_attn", layer)
        [hidden] = graph.node("Add", [hidden, attended])
        mixed = graph.mlp(graph.norm(hidden, f"{name}.post_attention_layernorm"), f"{name}.mlp")
        [hidden] = graph.node("Add", [hidden, mixed])
        for part in ("keys", "values"):
            inputs.append(declare(f"{part}{layer}", TensorProto.FLOAT, cached))
            outputs.append(declare(f"new_{part}{layer}", TensorProto.FLOAT, cached))
    if scores_text:
        inputs.append(declare(WANTED, TensorProto.INT64, ["rows"]))
    [last] = graph.node("Gather", [hidden, WANTED if scores_text else graph.constant(np.array([-1]))], axis=1)
    output = graph.weight(OUTPUT)
    graph.node("Identity", [graph.product(graph.norm(last, "model.norm"), output)], ["logits"])
    outputs.insert(0, declare("logits", TensorProto.FLOAT, [1, "rows" if scores_text else 1, len(output)]))
