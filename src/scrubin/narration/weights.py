"""What a pack stores of its narrator, and the base model's weights with the adapter merged in."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from scrubin.arrays import Floats, Indices
from scrubin.errors import reading
from scrubin.pack import NARRATOR, Pack, Tensors

BASE_EMBEDDINGS = "model.embed_tokens.weight"


@dataclass(frozen=True)
class Tables:
    """The narrator's two ends. The rest of its file is `<weight>.up` and `<weight>.down`, an adapter's factors."""

    base_tokens: Indices
    embeddings: Floats
    connector: Floats
    output: Floats

    @classmethod
    def of(cls, pack: Pack) -> Self:
        tensors = pack.tensors(NARRATOR)
        with reading(pack.folder / NARRATOR):
            return cls(*(tensors[name] for name in ("base_tokens", "embeddings", "connector", "output")))


def merged_weights(model: Path, narrator: Tensors) -> Callable[[str], Floats]:
    """Looks up a weight by its name in the base model's checkpoint, one at a time to spare memory."""
    from safetensors import safe_open

    checkpoint = safe_open(model / "model.safetensors", "pt")

    def weight(name: str) -> Floats:
        base = np.asarray(checkpoint.get_tensor(name).float().numpy())
        return base + narrator[f"{name}.up"] @ narrator[f"{name}.down"] if f"{name}.up" in narrator else base

    return weight


def adapted_names(narrator: Tensors) -> Iterator[str]:
    return (name.removesuffix(".up") for name in narrator if name.endswith(".up"))
