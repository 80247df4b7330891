"""Blacks out everything around the scope's picture, where recorders burn in names and dates."""

from functools import reduce

import cv2
import numpy as np
from cv2.typing import MatLike

from scrubin.video.content import BORDER_LEVEL, Image

_SIZE = (320, 180)
_THINNEST = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (25, 25))  # Text and its banners are thinner than this.
_SMALLEST_PART = 0.25  # Of the largest. A shadow can cut the picture in two; a logo is far smaller.
_BORDER_PERCENTILE, _BORDER_NOISE = 2, 8
_AROUND_TEXT = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (11, 11))  # Wider than a stroke or a space.
_RIM = np.ones((5, 5), np.uint8)  # How far an edge is blurred at the small size.


def _hull(levels: MatLike, least: float) -> MatLike:
    """Of the large regions that are brighter than `least`, filled with 255."""
    lit = cv2.threshold(levels, least, 1, cv2.THRESH_BINARY)[1]
    solid = cv2.morphologyEx(lit, cv2.MORPH_OPEN, _THINNEST, borderType=cv2.BORDER_CONSTANT, borderValue=0)
    outlines, _ = cv2.findContours(solid, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    hull = np.zeros(lit.shape, np.uint8)
    if outlines:
        smallest = _SMALLEST_PART * max(map(cv2.contourArea, outlines))
        large = [each for each in outlines if cv2.contourArea(each) >= smallest]
        cv2.fillConvexPoly(hull, cv2.convexHull(np.concatenate(large)), 255)
    return hull


def _stands_out(levels: MatLike, small: MatLike) -> MatLike:
    """Where, at the small size, anything is brighter than a dark ground. Every pixel counts, for strokes are thin."""
    ground = np.minimum(cv2.dilate(cv2.morphologyEx(small, cv2.MORPH_OPEN, _AROUND_TEXT), _RIM), BORDER_LEVEL)
    marks = cv2.compare(levels, cv2.resize(ground + BORDER_LEVEL, levels.shape[::-1]), cv2.CMP_GT)
    return cv2.threshold(cv2.resize(marks, _SIZE, interpolation=cv2.INTER_AREA), 0, 255, cv2.THRESH_BINARY)[1]


def mask_border(image: Image) -> Image:
    """Keeps the lit picture, and the dark tissue around it as far as that is brighter than the border.

    Anything that stands out from that tissue could be text, and goes. Each frame is judged alone: the scope's circle
    moves and shrinks, and a title card must get no earlier frame's.
    """
    levels = reduce(cv2.max, cv2.split(image))
    small = cv2.resize(levels, _SIZE, interpolation=cv2.INTER_NEAREST)
    lit = _hull(small, BORDER_LEVEL)
    if not lit.any():
        return np.zeros_like(image)
    dark = _hull(small, float(np.percentile(small, _BORDER_PERCENTILE)) + _BORDER_NOISE)
    past_the_rim = cv2.bitwise_not(cv2.dilate(lit, _RIM))
    text = cv2.dilate(cv2.bitwise_and(_stands_out(levels, small), past_the_rim), _AROUND_TEXT)
    kept = cv2.resize(cv2.max(lit, cv2.subtract(dark, text)), levels.shape[::-1])
    return np.asarray(cv2.copyTo(image, cv2.threshold(kept, 127, 255, cv2.THRESH_BINARY)[1]), np.uint8)
