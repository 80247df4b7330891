"""Decides whether a window shows the inside of the body, in the procedure that the pack knows."""

from dataclasses import dataclass

import cv2
import numpy as np

from scrubin.arrays import Floats, product, sigmoid
from scrubin.events import View
from scrubin.video.content import Image

_FLAT = 4.0  # Standard deviation of grey levels; sensor noise is averaged away first.
_STILL = 0.5  # Mean change of grey level. Compression flicker stays below this and a hand-held scope far above.
_TRUST, _DISTRUST = 8.0, 3.0  # How much evidence can be stored up for a familiar view, and against one.
_RECOGNISED = 0.75  # What a plainly recognised instrument makes up for, such as a smeared lens.


def thumbnail(crop: Image) -> Floats:
    return np.asarray(cv2.resize(crop, None, fx=1 / 7, fy=1 / 7, interpolation=cv2.INTER_AREA), np.float32)


def is_blank(small: Floats) -> bool:
    return bool(small.std(axis=(0, 1)).max() < _FLAT)


def is_unchanged(small: Floats, earlier: Floats) -> bool:
    return bool(np.abs(small - earlier).mean() < _STILL)


@dataclass(frozen=True)
class Familiarity:
    """How far a frame lies from the training frames, and how far held-out cases lay."""

    mean: Floats
    whitening: Floats
    limits: Floats
    """A typical distance, the one that other procedures tend to exceed, and the one that no held-out frame reached."""

    def distances(self, summaries: Floats) -> Floats:
        return np.asarray(np.sqrt(np.square(product(summaries - self.mean, self.whitening)).mean(axis=-1)))


class ViewJudge:
    """One very strange frame is `outside`. Mildly strange ones add up, and turn the view `unfamiliar` in time."""

    def __init__(self, familiarity: Familiarity) -> None:
        self._familiarity = familiarity
        self._doubt = 0.0

    def judge(self, summaries: Floats, instrument_logits: Floats) -> View:
        typical, unusual, impossible = self._familiarity.limits.tolist()
        distances = self._familiarity.distances(summaries)
        if distances.max() > impossible:
            return "outside"
        evidence = (float(distances.mean()) - unusual) / (unusual - typical)
        evidence -= _RECOGNISED * float(sigmoid(instrument_logits).max()) ** 4
        self._doubt = min(max(self._doubt + evidence, -_TRUST), _DISTRUST)
        return "unfamiliar" if self._doubt > 0 else "inside"
