"""Finds the part of a frame that the scope fills."""

from collections import deque
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

Image = NDArray[np.uint8]
"""Height x width x RGB."""

_THUMBNAIL = (160, 90)
BORDER_LEVEL = 32  # Borders are not quite black: some recorders leave them dark red.
_LIT_SHARE = 0.2  # Above what a line of burned-in text covers.
_SMALLEST_SIDE = 0.3  # A narrower lit band is a highlight, and the whole side is kept.
_LIT_FRAMES = 0.25  # A pixel that is lit in this share of the latest frames belongs to the picture.


@dataclass(frozen=True)
class Area:
    """A rectangle in fractions of a picture's width and height."""

    left: float = 0.0
    top: float = 0.0
    right: float = 1.0
    bottom: float = 1.0

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    def crop(self, image: Image, size: tuple[int, int] | None = None) -> Image:
        """This part of `image`, resized to `size` (width, height) if that is given."""
        height, width = image.shape[:2]
        rows = slice(int(self.top * height), int(np.ceil(self.bottom * height)))
        columns = slice(int(self.left * width), int(np.ceil(self.right * width)))
        return resize(image[rows, columns], size) if size else image[rows, columns]

    def place(self, inner: "Area") -> "Area":
        """`inner`, given relative to this area, in fractions of the whole picture."""
        return Area(
            self.left + inner.left * self.width,
            self.top + inner.top * self.height,
            self.left + inner.right * self.width,
            self.top + inner.bottom * self.height,
        )


def resize(image: Image, size: tuple[int, int]) -> Image:
    return np.asarray(cv2.resize(image, size, interpolation=cv2.INTER_AREA), np.uint8)


def shrunk(image: Image, widest: int) -> Image:
    height, width = image.shape[:2]
    return resize(image, (widest, max(1, round(height * widest / width)))) if width > widest else image


def jpeg(image: Image, widest: int) -> bytes:
    return cv2.imencode(".jpg", shrunk(image, widest)[..., ::-1])[1].tobytes()


def _lit_pixels(image: Image) -> NDArray[np.bool_]:
    """Where a thumbnail of the image is brighter than a border."""
    small = cv2.resize(image, _THUMBNAIL, interpolation=cv2.INTER_LINEAR)
    # NumPy's `max` over so short an axis is many times slower.
    return np.asarray(cv2.inRange(small, np.zeros(3), np.full(3, BORDER_LEVEL, float)) == 0)


def _longest_run(shares: NDArray[np.float64]) -> tuple[float, float]:
    """The bounds of the widest band of rows or columns that are lit, given the lit share of each."""
    edges = np.flatnonzero(np.diff(shares > _LIT_SHARE * shares.max(), prepend=False, append=False))
    runs = edges.reshape(-1, 2) / len(shares)
    start, stop = max(runs, key=lambda run: run[1] - run[0], default=(0.0, 1.0))
    return (float(start), float(stop)) if stop - start >= _SMALLEST_SIDE else (0.0, 1.0)


class ContentTracker:
    """Follows the content area over the latest frames, so that a dark corner does not move the crop."""

    def __init__(self) -> None:
        self._recent: deque[NDArray[np.bool_]] = deque(maxlen=16)

    def update(self, image: Image) -> Area:
        self._recent.append(_lit_pixels(image))
        lit = np.mean(self._recent, axis=0) >= _LIT_FRAMES
        left, right = _longest_run(lit.mean(axis=0))
        top, bottom = _longest_run(lit.mean(axis=1))
        return Area(left, top, right, bottom)
