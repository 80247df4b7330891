"""Exports the network to ONNX and quantises its transformer blocks."""

from pathlib import Path

import torch
from onnxruntime.quantization import QuantType, quantize_dynamic

from scrubin.pack import Pack
from scrubin.perception.network import Network
from scrubin.perception.sight import Sight


def write_network(path: Path, pack: Pack) -> None:
    width, height = pack.about.encoder.size
    example = torch.zeros(1, height, width, 3, dtype=torch.uint8)
    program = torch.onnx.export(
        Network.of(pack), (example,), opset_version=23, verbose=False, input_names=["crops"], output_names=Sight._fields
    )
    assert program is not None
    model = program.model_proto
    activated = {node.output[0] for node in model.graph.node if node.op_type == "Gelu"}
    narrowing = [node.name for node in model.graph.node if node.op_type == "MatMul" and node.input[0] in activated]
    quantize_dynamic(
        model,
        path,
        # These two add most of the error that the view check would mistake for an unfamiliar scene.
        nodes_to_exclude=[narrowing[0], narrowing[pack.about.encoder.frozen_blocks - 1]],
        op_types_to_quantize=["MatMul"],
        per_channel=True,
        reduce_range=True,  # Full-range weights overflow the 16-bit sums of processors without VNNI.
        weight_type=QuantType.QInt8,
    )
