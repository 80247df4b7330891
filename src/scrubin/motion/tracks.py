"""What every tracker gives: points through the latest ten seconds, with the camera's motion taken out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol, Self

import cv2
import numpy as np

from scrubin.arrays import Floats, Indices
from scrubin.motion.regions import Regions
from scrubin.video.frames import MOTION_RATE
from scrubin.video.windows import Window

CLIP_SECONDS = 10
CLIP_FRAMES = CLIP_SECONDS * MOTION_RATE
LONGEST_STEP = 0.55
"""Seconds between two frames beyond which a point cannot be trusted to be the same one."""
_FEWEST_FOR_CAMERA = 8
_CAMERA_TOLERANCE = 0.006  # Of the picture's width: tissue breathes, and is not all at one depth.


@dataclass(frozen=True)
class Sample:
    """The points followed into one frame from the one before. Lengths are in widths of the scope's picture."""

    time: float
    seconds: float
    """Since the frame before."""
    ids: Indices
    """A track that has ended never comes back."""
    owners: Indices
    """Each point's instrument, `NOBODY` or `UNNAMED`."""
    places: Floats
    """Points x 2, from the top left corner."""
    moves: Floats
    """Points x 2: what is left of each point's step without the camera's."""
    edges: Floats
    """Points x 2: see `edge_directions`."""
    camera: float
    """How far the background moved."""

    def only(self, rows: Indices) -> Self:
        of_points = ("ids", "owners", "places", "moves", "edges")
        return replace(self, **{name: getattr(self, name)[rows] for name in of_points})


class Tracker(Protocol):
    """One stream's state."""

    def update(self, window: Window, regions: Regions) -> Sequence[Sample]:
        """The samples of the latest ten seconds, oldest first. A frame that could not be followed has none."""

    def reset(self) -> None:
        """Ends every track."""


class Camera(NamedTuple):
    """How the background moved from one frame to the next, in pixels."""

    matrix: Floats
    shift: float

    @classmethod
    def of(cls, before: Floats, after: Floats, width: float) -> Self | None:
        """From points on the background. None if too few of them agree."""
        if len(before) < _FEWEST_FOR_CAMERA:
            return None
        matrix, agreeing = cv2.estimateAffinePartial2D(before, after, ransacReprojThreshold=_CAMERA_TOLERANCE * width)
        if matrix is None or agreeing.sum() < _FEWEST_FOR_CAMERA:
            return None
        return cls(np.asarray(matrix), float(np.linalg.norm(after - before, axis=1)[agreeing[:, 0] > 0].mean()))

    def carried(self, points: Floats) -> Floats:
        return np.asarray(cv2.transform(points[None], self.matrix)[0])


def edge_directions(grey: cv2.typing.MatLike, points: Floats) -> Floats:
    """The way that edges run around each point, as the cosine and sine of twice the angle, times its clarity.

    Doubling makes opposite ways equal, so that these can be averaged. On an instrument they follow the shaft.
    """
    small = cv2.pyrDown(cv2.pyrDown(grey))
    across, down = (cv2.Sobel(small, cv2.CV_32F, *order) for order in ((1, 0), (0, 1)))
    tensor = cv2.blur(cv2.merge([down * down - across * across, -2 * across * down, across**2 + down**2]), (9, 9))
    columns, rows = np.clip(points / 4, 0, np.array(small.shape[::-1]) - 1).astype(int).T
    return np.asarray(tensor[rows, columns, :2] / (tensor[rows, columns, 2:] + 1))


def trajectories(samples: Sequence[Sample], count: int) -> Floats:
    """Frames x `count` x 2: the paths of the points that move most, furthest first. Zeros where there is no point."""
    paths = np.zeros((CLIP_FRAMES, count, 2), np.float32)
    if not samples:
        return paths
    ids, columns = np.unique(np.concatenate([each.ids for each in samples]), return_inverse=True)
    ages = np.repeat([samples[-1].time - each.time for each in samples], [len(each.ids) for each in samples])
    rows = np.maximum(CLIP_FRAMES - 1 - np.round(ages * MOTION_RATE).astype(int), 0)
    moves, places = np.concatenate([each.moves for each in samples]), np.concatenate([each.places for each in samples])
    steps, is_seen = np.zeros((CLIP_FRAMES, len(ids), 2)), np.zeros((CLIP_FRAMES, len(ids), 1))
    steps[rows, columns], is_seen[rows, columns] = moves, 1
    starts = (places - moves)[np.unique(columns, return_index=True)[1]]
    chosen = np.argsort(-np.linalg.norm(steps, axis=2).sum(0), kind="stable")[:count]
    paths[:, : len(chosen)] = (starts[chosen] + steps[:, chosen].cumsum(0)) * is_seen[:, chosen]
    return paths
