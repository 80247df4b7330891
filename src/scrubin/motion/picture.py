"""A frame made small for tracking, with the part of it that the scope lights."""

from dataclasses import dataclass
from typing import Any, Self

import cv2
import numpy as np
from numpy.typing import NDArray

from scrubin.arrays import Floats, Indices
from scrubin.video.content import BORDER_LEVEL, Area, Image, resize
from scrubin.video.frames import Frame

_LONGEST_SIDE = 320
_MARGIN = np.ones((9, 9), np.uint8)  # Thicker than the strokes of text on the border.
_BLUR = (5, 5)
_AROUND = np.array([(x, y) for x in (-2, 0, 2) for y in (-2, 0, 2)])
LOOK_SIZE = 3 * len(_AROUND)
"""The numbers that `Picture.looks` gives for a point."""


@dataclass(frozen=True)
class Picture:
    """Points are in its pixels. It is the whole frame, so that a change of the scope's area moves nothing."""

    time: float
    colour: Image
    grey: Image
    area: Area

    @classmethod
    def of(cls, frame: Frame, area: Area, longest: int = _LONGEST_SIDE) -> Self:
        height, width = frame.image.shape[:2]
        across, down = (max(32, round(side * longest / max(width, height))) for side in (width, height))
        # Averaging is several times faster by a whole factor.
        colour = resize(np.asarray(cv2.resize(frame.image, (2 * across, 2 * down)), np.uint8), (across, down))
        return cls(frame.time, colour, np.asarray(cv2.cvtColor(colour, cv2.COLOR_RGB2GRAY), np.uint8), area)

    @property
    def width(self) -> float:
        """Of the scope's area."""
        return float(self.area.width * self.grey.shape[1])

    def fractions(self, points: Floats) -> Floats:
        """In fractions of the scope's area."""
        corner, size = (self.area.left, self.area.top), (self.area.width, self.area.height)
        return np.asarray((points / self.grey.shape[::-1] - corner) / size)

    def pixels(self, fractions: Floats) -> Floats:
        corner, size = (self.area.left, self.area.top), (self.area.width, self.area.height)
        return np.asarray((fractions * size + corner) * self.grey.shape[::-1])

    @staticmethod
    def at(layer: NDArray[Any], points: Floats) -> NDArray[Any]:
        columns, rows = points.astype(int).T
        return np.asarray(layer[rows, columns])

    def follows(self, before: "Picture", seconds: float) -> bool:
        return self.time - before.time <= seconds and self.grey.shape == before.grey.shape

    def widths(self, points: Floats) -> Floats:
        """In widths of the scope's area, from its top left corner."""
        return np.asarray((points - np.multiply((self.area.left, self.area.top), self.grey.shape[::-1])) / self.width)

    def shows(self, points: Floats) -> Indices:
        """Whether each is in the scope's area, and a hundredth clear of its edge."""
        return np.asarray((np.abs(self.fractions(points) - 0.5) < 0.49).all(1))

    def looks(self, points: Floats) -> Floats:
        """The colours around each point."""
        around = np.clip(np.nan_to_num(points)[:, None] + _AROUND, 0, np.array(self.grey.shape[::-1]) - 1)
        columns, rows = around.round().astype(int).transpose(2, 0, 1)
        return np.asarray(self.colour[rows, columns].reshape(len(points), LOOK_SIZE), np.float32)

    def change_from(self, before: "Picture", camera: Floats) -> Image:
        """Around each pixel, the levels by which it changed for another reason than the camera's motion."""
        carried = cv2.warpAffine(before.grey, camera, self.grey.shape[::-1], borderMode=cv2.BORDER_REPLICATE)
        return np.asarray(cv2.blur(cv2.absdiff(carried, self.grey), _BLUR), np.uint8)

    def inside(self) -> Image:
        """The rim of the scope and the text around it stay put when the camera moves. A dark shaft is inside."""
        lit = cv2.morphologyEx((self.grey > BORDER_LEVEL // 2).astype(np.uint8), cv2.MORPH_OPEN, _MARGIN)
        outlines, _ = cv2.findContours(lit, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        hull = np.zeros_like(lit)
        if outlines:
            cv2.fillConvexPoly(hull, cv2.convexHull(np.concatenate(outlines)), 1)
        return np.asarray(cv2.erode(hull, _MARGIN), np.uint8)
