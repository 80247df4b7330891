"""What a pack stores of its narrator, and the base model's weights with the adapter merged in."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from scrubin.arrays import Floats, Indices, product
from scrubin.decoding.cache import OUTPUT, Shape, Weights
from scrubin.decoding.spans import Chunk, Kind, Span
from scrubin.errors import ScrubinError, reading
from scrubin.pack import NARRATOR, Pack, Tensors


@dataclass(frozen=True)
class Tables:
    """The narrator's input side. Its file also has `output`, and an adapter as `<weight>.up` and `<weight>.down`."""

    base_tokens: Indices
    embeddings: Floats
    connector: Floats

    @classmethod
    def of(cls, pack: Pack) -> Self:
        tensors = pack.tensors(NARRATOR)
        with reading(pack.folder / NARRATOR):
            return cls(tensors["base_tokens"], tensors["embeddings"], tensors["connector"])

    def embed(self, span: Span) -> Chunk:
        if span.kind is Kind.CONTEXT:
            return span.inputs
        return (
            product(np.asarray(span.inputs), self.connector)
            if span.kind is Kind.VISION
            else self.embeddings[list(span.inputs)]
        )


def adapted_llama(model: Path, narrator: Tensors) -> tuple[Shape, Weights]:
    """Weights are read one at a time, to spare memory."""
    from safetensors import safe_open

    config = json.loads((model / "config.json").read_bytes())
    if config["model_type"] != "llama" or config.get("attention_bias") or config.get("mlp_bias"):
        raise ScrubinError(f"{model}: a trained narrator's base must be a Llama model without biases")
    files = [safe_open(path, "pt") for path in model.glob("model*.safetensors")]
    homes = {name: file for file in files for name in file.keys()}  # noqa: SIM118 (not a dictionary)

    def weight(name: str) -> Floats | None:
        if name == OUTPUT:
            return narrator["output"]
        if name not in homes:
            return None
        base = np.asarray(homes[name].get_tensor(name).float().numpy())
        return base + narrator[f"{name}.up"] @ narrator[f"{name}.down"] if f"{name}.up" in narrator else base

    return Shape.of(config), weight
