"""Blacks out everything around the scope's picture, where recorders burn in names and dates."""

import cv2
import numpy as np

from scrubin.video.content import Image, lit_pixels

_SIZE = (320, 180)
_THINNEST = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (25, 25))  # Text and its banners are thinner than this.
_SMALLEST_PART = 0.25  # Of the largest. A shadow can cut the picture in two; a logo is far smaller.


def mask_border(image: Image) -> Image:
    """Keeps the hull of the large lit regions. Each frame is judged alone, so a title card gets no earlier frame's."""
    lit = lit_pixels(image, _SIZE, cv2.INTER_NEAREST).astype(np.uint8)
    solid = cv2.morphologyEx(lit, cv2.MORPH_OPEN, _THINNEST, borderType=cv2.BORDER_CONSTANT, borderValue=0)
    outlines, _ = cv2.findContours(solid, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    mask = np.zeros(image.shape[:2], np.uint8)
    if outlines:
        smallest = _SMALLEST_PART * max(map(cv2.contourArea, outlines))
        hull = cv2.convexHull(np.concatenate([each for each in outlines if cv2.contourArea(each) >= smallest]))
        scale = (np.array(image.shape[1::-1]) - 1) / (np.array(_SIZE) - 1)
        cv2.fillConvexPoly(mask, (hull * scale).round().astype(np.int32), 1)
    return np.asarray(cv2.copyTo(image, mask), np.uint8)
