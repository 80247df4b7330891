"""Random views of a labelled frame: other scopes, lights, lenses and camera angles."""

import cv2
import numpy as np
from numpy.typing import NDArray

from scrubin.video.content import Area, Image, resize

_OVERSAMPLE = 1.5


def _corners(box: Area) -> NDArray[np.float64]:
    # An octagon: a turned rectangle's bounds would grow far past the instrument.
    steps = [(0.15, 0), (0.85, 0), (1, 0.15), (1, 0.85), (0.85, 1), (0.15, 1), (0, 0.85), (0, 0.15)]
    return np.array([(box.left + x * box.width, box.top + y * box.height, 1) for x, y in steps])


def _bounds(points: NDArray[np.float64]) -> Area:
    return Area(*points.min(axis=0).tolist(), *points.max(axis=0).tolist())


def _visible_share(box: Area) -> float:
    width = min(box.right, 1) - max(box.left, 0)
    height = min(box.bottom, 1) - max(box.top, 0)
    return max(width, 0) * max(height, 0) / max(box.width * box.height, 1e-9)


def _from_area(area: Area) -> NDArray[np.float64]:
    return np.array([[1 / area.width, 0, -area.left / area.width], [0, 1 / area.height, -area.top / area.height]])


def _random_motion(rng: np.random.Generator, aspect: float, strength: float) -> NDArray[np.float64]:
    angle = rng.normal(0, 0.3) * strength
    zoom = np.exp(rng.uniform(-0.3, 0.35) * strength + rng.uniform(-0.1, 0.1, 2))
    flip = np.where(rng.random(2) < (0.5, 0.15), -1, 1)
    turn = np.array([[np.cos(angle), -np.sin(angle) / aspect], [np.sin(angle) * aspect, np.cos(angle)]])
    linear = (zoom * flip)[:, None] * turn
    centre = 0.5 + rng.uniform(-0.12, 0.12, 2) * strength
    return np.column_stack([linear, centre - linear @ (0.5, 0.5)])


def _relight(image: Image, rng: np.random.Generator) -> Image:
    pixels = (image.astype(np.float32) / 255) ** np.float32(np.exp(rng.uniform(-0.4, 0.35)))
    grey = pixels.mean(axis=2, keepdims=True)
    pixels = grey + (pixels - grey) * np.float32(rng.uniform(0.55, 1.4))
    pixels *= np.exp(rng.normal(0, 0.08, 3) + rng.uniform(-0.3, 0.45)).astype(np.float32)
    if rng.random() < 0.25:
        smoke = rng.uniform(0.05, 0.3)
        pixels = pixels * (1 - smoke) + 0.7 * smoke
    if rng.random() < 0.3:
        pixels = np.asarray(cv2.GaussianBlur(pixels, (0, 0), rng.uniform(0.4, 1.3)), np.float32)
    return np.asarray(np.clip(pixels * 255, 0, 255), np.uint8)


def plain_view(image: Image, area: Area, boxes: list[Area], size: tuple[int, int]) -> tuple[Image, list[Area]]:
    """The crop that `watch` would make, with `boxes` moved into it."""
    return area.crop(image, size), [_bounds(_corners(box) @ _from_area(area).T) for box in boxes]


def random_view(
    image: Image, area: Area, boxes: list[Area], size: tuple[int, int], rng: np.random.Generator
) -> tuple[Image, list[Area]]:
    """A moved and relit crop that keeps most of every box in sight."""
    # Without boxes there is no telling what a large move would push out of the picture.
    for strength in np.linspace(1.0 if boxes else 0.3, 0, 8):
        motion = _random_motion(rng, size[0] / size[1], strength) @ np.vstack([_from_area(area), (0, 0, 1)])
        moved = [_bounds(_corners(box) @ motion.T) for box in boxes]
        if all(_visible_share(box) > 0.7 for box in moved):
            break
    large = (int(size[0] * _OVERSAMPLE), int(size[1] * _OVERSAMPLE))
    in_pixels = np.diag(large) @ motion @ np.diag([1 / image.shape[1], 1 / image.shape[0], 1])
    warped = np.asarray(cv2.warpAffine(image, in_pixels, large), np.uint8)
    return _relight(resize(warped, size), rng), moved
