"""One stream's keys and values. Streams share a decoder's weights and each has its own cache."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, Self

import numpy as np

from scrubin.arrays import Floats
from scrubin.errors import ScrubinError

CAPACITY = 4096
"""Positions. Far above what the ledger keeps; pages that are never written take no memory."""


@dataclass(frozen=True)
class Shape:
    """The dimensions of a Llama decoder."""

    layers: int
    width: int
    heads: int
    key_heads: int
    head_width: int
    rope_theta: float
    norm_epsilon: float

    @classmethod
    def of(cls, model: Path) -> Self:
        config = json.loads((model / "config.json").read_bytes())
        rope = config.get("rope_parameters") or config.get("rope_scaling") or {}
        is_plain = rope.get("rope_type", "default") == "default" and config["hidden_act"] == "silu"
        if config["model_type"] != "llama" or config.get("attention_bias") or config.get("mlp_bias") or not is_plain:
            raise ScrubinError(f"{model}: the narrator's base must be a Llama model without biases or scaled rotary")
        width, heads = config["hidden_size"], config["num_attention_heads"]
        return cls(
            config["num_hidden_layers"],
            width,
            heads,
            config["num_key_value_heads"],
            config.get("head_dim") or width // heads,
            rope.get("rope_theta") or config["rope_theta"],
            config["rms_norm_eps"],
        )

    def rotation(self, positions: Floats) -> tuple[Floats, Floats]:
        """The cosine and sine by which each pair of a head's channels turns over `positions`."""
        angles = np.outer(positions, self.rope_theta ** (-np.arange(0, self.head_width, 2) / self.head_width))
        return np.cos(angles).astype(np.float32), np.sin(angles).astype(np.float32)


class KeyValues:
    def __init__(self, shape: Shape) -> None:
        self._shape = shape
        dimensions = (shape.layers, 1, shape.key_heads, CAPACITY, shape.head_width)
        self.keys, self.values = np.zeros(dimensions, np.float32), np.zeros(dimensions, np.float32)
        self.length = 0

    def keep(self, positions: list[int]) -> None:
        """Moves these tokens to the front, and turns their keys so that positions stay contiguous."""
        self.length = len(positions)
        cos, sin = self._shape.rotation(np.arange(self.length, dtype=float) - positions)
        for keys, values in zip(self.keys, self.values, strict=True):
            first, second = np.split(keys[:, :, positions], 2, axis=-1)
            keys[:, :, : self.length] = np.concatenate(
                [first * cos - second * sin, second * cos + first * sin], axis=-1
            )
            values[:, :, : self.length] = values[:, :, positions]


Forward = Callable[[Floats], Floats]
"""Appends embeddings to a cache, and returns the hidden state of the last."""


class Decoder(Protocol):
    shape: Shape
    base_embeddings: Floats

    def over(self, cache: KeyValues) -> Forward: ...
