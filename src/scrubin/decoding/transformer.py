"""A Llama-like decoder's arithmetic in PyTorch, over a cache that the caller owns."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from scrubin.decoding.cache import EMBEDDINGS, OUTPUT, Shape, Weights

Attend = Callable[[int, Tensor, Tensor, Tensor], Tensor]
"""Stores a layer's new keys and values and attends. Queries are streams x key heads x group x tokens x channels."""


class _Layer(NamedTuple):
    attention_norm: Tensor
    qkv: Tensor
    qkv_bias: Tensor | None
    head_norms: Tensor | None
    mix: Tensor
    mlp_norm: Tensor
    gate_and_up: Tensor
    down: Tensor


class Transformer:
    """Weights that read the same value are joined, which saves a kernel launch for each."""

    def __init__(self, shape: Shape, weights: Weights, device: torch.device, dtype: torch.dtype) -> None:
        self.shape, self.device, self.dtype = shape, device, dtype

        def optional(*names: str) -> Tensor | None:
            parts = [torch.as_tensor(part).to(device, dtype) for part in map(weights, names) if part is not None]
            return torch.cat(parts) if len(parts) > 1 else next(iter(parts), None)

        def joined(*names: str) -> Tensor:
            found = optional(*names)
            if found is None:
                raise KeyError(names[0])
            return found

        def layer(name: str) -> _Layer:
            projections = [f"{name}.self_attn.{part}_proj" for part in "qkv"]
            norms = optional(f"{name}.self_attn.q_norm.weight", f"{name}.self_attn.k_norm.weight")
            counts = torch.tensor([shape.heads, shape.key_heads], device=device)
            return _Layer(
                joined(f"{name}.input_layernorm.weight"),
                joined(*(f"{each}.weight" for each in projections)),
                optional(*(f"{each}.bias" for each in projections)),
                None if norms is None else norms.view(2, 1, -1).repeat_interleave(counts, dim=0),
                joined(f"{name}.self_attn.o_proj.weight"),
                joined(f"{name}.post_attention_layernorm.weight"),
                joined(f"{name}.mlp.gate_proj.weight", f"{name}.mlp.up_proj.weight"),
                joined(f"{name}.mlp.down_proj.weight"),
            )

        self.table, self._norm, self._output = joined(EMBEDDINGS), joined("model.norm.weight"), joined(OUTPUT)
        self._layers = [layer(f"model.layers.{index}") for index in range(shape.layers)]

    def logits(self, hidden: Tensor, rotation: Tensor, attend: Attend, additions: Tensor | None = None) -> Tensor:
        """After the last token of each stream.

        `hidden` is streams x tokens x width, and `rotation` is cosine and sine x streams x tokens x pairs.
        `additions`, tokens x layers x width, are added after the first layers, as Qwen3-VL does with its pictures.
        """
        shape = self.shape
        cos, sin = rotation[:, :, None]
        cos, sin = torch.cat([cos, cos], dim=-1), torch.cat([-sin, sin], dim=-1)
        for index, layer in enumerate(self._layers):
            packed = functional.linear(self._normed(hidden, layer.attention_norm), layer.qkv, layer.qkv_bias)
            heads = packed.unflatten(-1, (-1, shape.head_width)).transpose(1, 2)
            turning, values = heads[:, : -shape.key_heads], heads[:, -shape.key_heads :]
            if layer.head_norms is not None:
                turning = self._normed(turning) * layer.head_norms
            turned = torch.addcmul(turning * cos, turning.roll(shape.head_width // 2, dims=-1), sin)
            queries = turned[:, : shape.heads].unflatten(1, (shape.key_heads, -1))
            attended = attend(index, queries, turned[:, shape.heads :], values)
            hidden = hidden + functional.linear(attended.permute(0, 3, 1, 2, 4).flatten(2), layer.mix)
            gate, up = functional.linear(self._normed(hidden, layer.mlp_norm), layer.gate_and_up).chunk(2, dim=-1)
            hidden = hidden + functional.linear(functional.silu(gate) * up, layer.down)
            if additions is not None and index < additions.shape[1]:
                hidden = hidden + additions[:, index]
        return functional.linear(self._normed(hidden[:, -1], self._norm), self._output).float()

    def _normed(self, value: Tensor, weight: Tensor | None = None) -> Tensor:
        return functional.rms_norm(value, value.shape[-1:], weight, self.shape.norm_epsilon)
