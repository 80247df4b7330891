"""Which instrument each part of the picture belongs to, from the heads' maps."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from scrubin.arrays import Floats, Indices, sigmoid

NOBODY, UNNAMED = -1, -2
"""Owners besides the instruments: the background, and whatever moves, wherever the maps may point."""
ZONES = 3
"""Left, middle and right. A tool keeps to the side of its port, which tells two apart where their maps do not."""
_OF_PEAK = 0.3  # A map that was learned without boxes is faint, so it is judged against its own peak.


@dataclass(frozen=True)
class Regions:
    claims: Floats
    """Rows x columns x instruments, from 0 to 1. All zero for an instrument that is not there."""

    @classmethod
    def of(cls, maps: Floats, present: list[bool], grid: tuple[int, int]) -> Self:
        """`maps` are a window's logits: frames x patches x instruments."""
        chances = sigmoid(maps.astype(np.float64)).max(0)
        claims = (chances / (chances.max(0) + 1e-12) * present).reshape(grid[1], grid[0], -1)
        # Frames between the two that the heads saw find the instrument a little way off.
        return cls(np.maximum(claims, 0.5 * _widened(claims)))

    def owners(self, fractions: Floats) -> Indices:
        """The instrument at each point, which is given in fractions of the scope's picture."""
        claims = self.claims[self._cells(fractions)]
        return np.where(claims.max(1) >= _OF_PEAK, claims.argmax(1), NOBODY)

    def is_contested(self, fractions: Floats) -> Indices:
        return np.asarray((self.claims[self._cells(fractions)] >= _OF_PEAK).sum(1) > 1)

    def still_hold(self, fractions: Floats, owners: Indices) -> Indices:
        """Whether each point is still near its instrument. One that had none must not be on one now."""
        near = _widened(self.claims)[(*self._cells(fractions), np.maximum(owners, 0))] >= _OF_PEAK
        holds = np.where(owners == NOBODY, self.owners(fractions) == NOBODY, near | (owners == UNNAMED))
        return np.asarray(holds)

    def _cells(self, fractions: Floats) -> tuple[Indices, Indices]:
        grid = np.array(self.claims.shape[1::-1])
        columns, rows = np.clip(fractions * grid, 0, grid - 1).astype(int).T
        return rows, columns


def zones(across: Floats) -> Indices:
    return np.asarray(np.clip(across * ZONES, 0, ZONES - 1), int)


def _widened(claims: Floats) -> Floats:
    """A map at a time, since OpenCV takes at most 128 channels."""
    return np.dstack([cv2.dilate(each, np.ones((3, 3), np.uint8)) for each in claims.transpose(2, 0, 1)])
