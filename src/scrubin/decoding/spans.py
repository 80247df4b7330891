"""The pieces that every narrator's sequence is made of."""

from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import Any

import numpy as np

from scrubin.arrays import Indices

Tokens = tuple[int, ...]
Chunk = Tokens | Any
"""Tokens, or an array or tensor with a row for each position."""


class Kind(Enum):
    """Decides how long a span stays in the cache."""

    CONTEXT = auto()
    VISION = auto()
    STATE = auto()
    WORDS = auto()
    END = auto()


@dataclass(frozen=True)
class Span:
    kind: Kind
    inputs: Chunk
    opens_window: bool = False
    grid: Indices | None = None
    """Time, row and column of each token, counted from the span's start. Without it the tokens stand in a line."""

    def __len__(self) -> int:
        return len(self.inputs)

    @cached_property
    def extent(self) -> int:
        """How many rotary positions it takes up."""
        return len(self) if self.grid is None else int(self.grid.max()) + 1

    def positions(self, start: int) -> Indices:
        return start + (np.tile(np.arange(len(self)), (3, 1)) if self.grid is None else self.grid)


def shared_length(one: Tokens, other: Tokens) -> int:
    return next((i for i, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other)))
