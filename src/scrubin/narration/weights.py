"""What a pack stores of its narrator, and the base model's weights with the adapter merged in."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from scrubin.arrays import Floats, Indices, product
from scrubin.backbones.adapter import adapted
from scrubin.decoding.cache import OUTPUT, Shape, Weights
from scrubin.decoding.checkpoint import read_checkpoint
from scrubin.decoding.spans import Chunk, Kind, Span
from scrubin.errors import ScrubinError, reading
from scrubin.pack import NARRATOR, Pack, Tensors
from scrubin.textfiles import reading_json


@dataclass(frozen=True)
class Tables:
    """The narrator's input side. Its file also has `output`, and what the language model learned."""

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
        if span.kind is Kind.VISION:
            return product(np.asarray(span.inputs), self.connector)
        return self.embeddings[list(span.inputs)]


def adapted_llama(model: Path, narrator: Tensors) -> tuple[Shape, Weights]:
    with reading_json(model / "config.json") as config:
        if config["model_type"] != "llama":
            raise ValueError("a trained narrator's base must be a Llama model")
    shape, base = read_checkpoint(model)
    if not narrator["output"].shape == narrator["embeddings"].shape == (len(narrator["output"]), shape.width):
        raise ScrubinError(f"{model}: the pack's narrator was trained on another model")
    return shape, adapted(base, narrator | {OUTPUT: narrator["output"]})
