"""A loaded video-language model, whichever runtime holds it."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from tokenizers import Tokenizer

from scrubin.arrays import Indices
from scrubin.backbones.dialects import Dialect
from scrubin.decoding.cache import Decoder
from scrubin.decoding.spans import Chunk
from scrubin.runtime import VISION, open_session, run_each
from scrubin.video.content import Image, resize

VISION_WINDOWS, TEXT_TOKENS = 8, 512  # What a pretrained model's ledger keeps.


class Picture(NamedTuple):
    rows: Chunk
    grid: Indices | None = None


Tower = Callable[[list[Image]], list[Picture]]
"""Encodes frames. Qwen's models make one picture of them all, and SmolVLM2 one of each."""


@dataclass(frozen=True)
class Backbone:
    dialect: Dialect
    tokenizer: Tokenizer
    tower: Tower
    decoder: Decoder


def tuned_tower(prepared: Path) -> Tower:
    session = open_session(prepared / VISION)
    side = session.get_inputs()[0].shape[1]

    def encode(frames: list[Image]) -> list[Picture]:
        [pictures] = run_each(session, np.stack([resize(frame, (side, side)) for frame in frames]))
        return [Picture(rows) for rows in pictures]

    return encode
