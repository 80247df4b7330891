"""What every decoder shares: its dimensions, its rotary positions, and the way that its cache is closed up."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Protocol, Self

import numpy as np

from scrubin.arrays import Floats, Indices
from scrubin.decoding.ledger import Move
from scrubin.decoding.spans import Chunk
from scrubin.errors import ScrubinError

EMBEDDINGS, OUTPUT = "model.embed_tokens.weight", "lm_head.weight"

Weights = Callable[[str], Any]
"""Gives a tensor by its name in a Llama checkpoint, or `None` for one that this model lacks."""


def _rope_axes(rope: Mapping[str, Any], pairs: int, is_interleaved: bool) -> tuple[int, ...]:
    """Qwen3-VL deals the pairs out to the three axes in turn; the others give each axis a run of them."""
    sections = rope.get("mrope_section", [pairs])
    if is_interleaved and len(sections) > 1:
        return tuple(pair % 3 if pair < 3 * sections[pair % 3] else 0 for pair in range(pairs))
    return tuple(axis for axis, count in enumerate(sections) for _ in range(count))


def _frequencies(theta: float, head_width: int) -> Floats:
    return np.asarray(theta ** (-np.arange(0, head_width, 2) / head_width))


def _llama3_slowing(rope: Mapping[str, Any], frequencies: Floats) -> tuple[float, ...]:
    """Llama 3 slows the pairs that turn only a few times over its original context."""
    turns = rope["original_max_position_embeddings"] * frequencies / (2 * np.pi)
    speeds = np.interp(turns, (rope["low_freq_factor"], rope["high_freq_factor"]), (1 / rope["factor"], 1))
    return tuple((1 / speeds).tolist())


@dataclass(frozen=True)
class Shape:
    """The dimensions of a Llama-like decoder."""

    layers: int
    width: int
    heads: int
    key_heads: int
    head_width: int
    norm_epsilon: float
    rope_theta: float
    rope_axes: tuple[int, ...]
    """Whether time, row or column turns each pair of a head's channels."""
    rope_slowing: tuple[float, ...] = ()
    """How many times more slowly than usual each pair turns, where the model says so."""

    @classmethod
    def of(cls, config: Mapping[str, Any]) -> Self:
        """From a text model's configuration, as transformers writes it."""
        rope = config.get("rope_parameters") or config.get("rope_scaling") or {}
        kind = rope.get("rope_type") or rope.get("type") or "default"
        is_windowed = config.get("use_sliding_window", config.get("sliding_window"))
        if kind not in ("default", "mrope", "llama3") or is_windowed or config.get("hidden_act", "silu") != "silu":
            raise ScrubinError("this model's scaled rotary, sliding window or activation is not supported")
        width, heads = config["hidden_size"], config["num_attention_heads"]
        head_width = config.get("head_dim") or width // heads
        theta = rope.get("rope_theta") or config["rope_theta"]
        return cls(
            config["num_hidden_layers"],
            width,
            heads,
            config["num_key_value_heads"],
            head_width,
            config["rms_norm_eps"],
            theta,
            _rope_axes(rope, head_width // 2, config["model_type"].startswith("qwen3")),
            _llama3_slowing(rope, _frequencies(theta, head_width)) if kind == "llama3" else (),
        )

    def rotation(self, positions: Indices) -> tuple[Floats, Floats]:
        """The cosine and sine for each token and pair of channels. `positions` is 3 x tokens, or just tokens."""
        along = positions[:, None] if positions.ndim == 1 else positions[list(self.rope_axes)].T
        angles = along * _frequencies(self.rope_theta, self.head_width) / np.array(self.rope_slowing or 1)
        return np.cos(angles).astype(np.float32), np.sin(angles).astype(np.float32)


def close_up(keys: Any, values: Any, kept: Any, cos: Any, sin: Any) -> None:
    """Moves the kept tokens to the front and turns their keys, in place. For arrays and tensors alike."""
    count, half = len(kept), keys.shape[-1] // 2
    moved = keys[..., kept, :]
    first, second = moved[..., :half], moved[..., half:]
    keys[..., :count, :half] = first * cos - second * sin
    keys[..., :count, half:] = second * cos + first * sin
    values[..., :count, :] = values[..., kept, :]


class Cache(Protocol):
    """One stream's keys and values, over a decoder's shared weights."""

    length: int
    """Lowering it forgets the latest tokens."""

    def forward(self, chunks: list[Chunk], positions: Indices) -> Floats:
        """Appends the chunks, and returns the logits after the last."""
        ...

    def move(self, move: Move) -> None: ...


class Decoder(Protocol):
    capacity: int

    def new_cache(self) -> Cache: ...
