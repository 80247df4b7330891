"""Exports a vision transformer to ONNX, with its matrix products in int8."""

import logging
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from torch import nn


@contextmanager
def _quietly() -> Iterator[None]:
    """Both libraries warn of what does not apply here, and one would give the root logger a handler to do so."""
    before = logging.root.manager.disable
    logging.root.addHandler(placeholder := logging.NullHandler())
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(before)
        logging.root.removeHandler(placeholder)


@_quietly()
def write_int8(
    path: Path, model: nn.Module, size: tuple[int, int], outputs: Sequence[str], exact: Sequence[int]
) -> None:
    """The graph takes one RGB picture of `size`, as `crops`.

    An MLP's second product meets the largest outliers; it stays in float32 in the blocks that `exact` lists.
    """
    example = torch.zeros(1, size[1], size[0], 3, dtype=torch.uint8)
    program = torch.onnx.export(
        model, (example,), opset_version=23, verbose=False, input_names=["crops"], output_names=outputs
    )
    assert program is not None
    proto = program.model_proto
    del program
    del proto.graph.value_info[:]  # Some exporters leave stale shapes, on which the quantiser's own inference stops.
    activated = {node.output[0] for node in proto.graph.node if node.op_type == "Gelu"}
    narrowing = [node.name for node in proto.graph.node if node.op_type == "MatMul" and node.input[0] in activated]
    quantize_dynamic(
        proto,
        path,
        nodes_to_exclude=[narrowing[block] for block in exact],
        op_types_to_quantize=["MatMul"],
        per_channel=True,
        reduce_range=True,  # Full-range weights overflow the 16-bit sums of processors without VNNI.
        weight_type=QuantType.QInt8,
    )
