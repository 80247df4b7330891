"""From the heads' logits to the chance that each instrument is there, and where."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from scrubin.arrays import Floats, sigmoid
from scrubin.video.content import Area

_CARRIED = 0.3  # Of the previous second's logit: enough to bridge one blurred frame.
_FADE_SECONDS = 2.0  # Less is carried across a gap.


@dataclass(frozen=True)
class InstrumentScaling:
    slope: Floats
    offsets: Floats

    def chances(self, logits: Floats) -> Floats:
        return sigmoid(self.slope * logits + self.offsets)


class Smoother:
    def __init__(self) -> None:
        self._second = -math.inf
        self._logits: Floats | float = 0.0

    def update(self, second: int, logits: Floats) -> Floats:
        carried = _CARRIED * math.exp((self._second + 1 - second) / _FADE_SECONDS)
        smoothed = logits + carried * (self._logits - logits)
        self._second, self._logits = second, smoothed
        return smoothed


def locate(patch_logits: Floats, grid: tuple[int, int]) -> Area:
    """The bounds of the patches around the strongest one."""
    across, down = grid
    chances = sigmoid(patch_logits).reshape(down, across)
    _, regions, bounds, _ = cv2.connectedComponentsWithStats((chances >= chances.max() / 2).astype(np.uint8))
    left, top, width, height, _ = bounds[regions.flat[chances.argmax()]].tolist()
    return Area(left / across, top / down, (left + width) / across, (top + height) / down)
