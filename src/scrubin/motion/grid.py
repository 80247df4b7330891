"""The paper's tracker: a grid on the edges of a depth map, followed jointly through each clip."""

from collections import deque
from collections.abc import Callable, Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from scrubin.arrays import Floats, Indices
from scrubin.motion.picture import Picture
from scrubin.motion.regions import Regions
from scrubin.motion.tracks import CLIP_FRAMES, LONGEST_STEP, Camera, Sample, edge_directions
from scrubin.video.content import Image
from scrubin.video.windows import Window

Depth = Callable[[Image], Floats]
"""A picture's relative depth, at its own size."""
Follow = Callable[[Image, Floats], tuple[Floats, Indices]]
"""From frames and points in the first, to frames x points x 2 and whether each is visible."""

_GRID = 20  # Points along each side.
_LONGEST_SIDE = 512
_FULLY_COLOURED = 60  # Levels from grey.
_EDGE_LEVELS = 30, 90  # Canny's two thresholds.


def dimmed(image: Image) -> Image:
    """Darker the further a pixel is from grey, so that metal stands out from tissue."""
    distance = np.linalg.norm(image - image.mean(2, keepdims=True), axis=2, keepdims=True)
    return np.asarray(image * (1 - 0.8 * np.minimum(distance / _FULLY_COLOURED, 1)), np.uint8)


def edge_mask(depth: Floats, inside: Image) -> Image:
    """A disc, as wide as the grid's spacing, around each step in depth except the rim of the scope."""
    levels = np.asarray(255 * (depth - depth.min()) / (np.ptp(depth) + 1e-9), np.uint8)
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (depth.shape[1] // _GRID | 1,) * 2)
    return np.asarray(cv2.dilate(cv2.Canny(levels, *_EDGE_LEVELS) * inside, disc) * inside, np.uint8)


def _grid_points(picture: Picture, inside: Image) -> Floats:
    middles = (np.arange(_GRID) + 0.5) / _GRID
    points = picture.pixels(np.stack(np.meshgrid(middles, middles), -1).reshape(-1, 2)).astype(np.float32)
    return np.asarray(points[picture.at(inside, points) > 0])


def _without_camera(
    pictures: Sequence[Picture], tracks: Floats, is_alive: Indices, is_background: NDArray[np.bool]
) -> tuple[Floats, dict[int, float]]:
    """Each point's own step into each frame, and the camera's into those frames for which it was found."""
    moves, cameras = np.zeros_like(tracks), {}
    for now, picture in enumerate(pictures[1:], 1):
        voters = is_alive[now] & is_background
        if camera := Camera.of(tracks[now - 1, voters], tracks[now, voters], picture.width):
            moves[now] = (tracks[now] - camera.carried(tracks[now - 1])) / picture.width * is_alive[now, :, None]
            cameras[now] = camera.shift / picture.width
    return moves, cameras


def _livelier_half(ids: Indices, moves: Floats) -> Indices:
    paths = np.linalg.norm(moves[:, ids], axis=2).sum(0)
    return np.sort(ids[np.argsort(-paths, kind="stable")[: (len(ids) + 1) // 2]])


class GridTracker:
    """Tracks the whole clip again for each window. Points off the mask serve only to find the camera's motion."""

    def __init__(self, depth: Depth, follow: Follow) -> None:
        self._depth, self._follow = depth, follow
        self._clip: deque[tuple[Picture, Regions]] = deque(maxlen=CLIP_FRAMES)

    def reset(self) -> None:
        self._clip.clear()

    def update(self, window: Window, regions: Regions) -> Sequence[Sample]:
        for frame in window.clip:
            picture = Picture.of(frame, window.area, _LONGEST_SIDE)
            if self._clip and not picture.follows(self._clip[-1][0], LONGEST_STEP):
                self.reset()
            self._clip.append((picture, regions))
        return self._samples() if len(self._clip) > 1 else ()

    def _samples(self) -> list[Sample]:
        pictures, (first, regions) = [picture for picture, _ in self._clip], self._clip[0]
        inside = first.inside()
        points = _grid_points(first, inside)
        on_edge = first.at(edge_mask(self._depth(dimmed(first.colour)), inside), points) > 0
        if not on_edge.any():
            return []
        tracks, is_visible = self._follow(np.stack([picture.colour for picture in pictures]), points)
        # The model finds a hidden point again, or guesses where it is. Here its track ends.
        is_shown = np.array([picture.shows(places) for picture, places in zip(pictures, tracks, strict=True)])
        is_alive = np.logical_and.accumulate(is_shown & (is_visible > 0))
        moves, cameras = _without_camera(pictures, tracks, is_alive, ~on_edge)
        kept, owners = _livelier_half(np.flatnonzero(on_edge), moves), regions.owners(first.fractions(points))
        samples = []
        for now, shift in cameras.items():
            picture, ids = pictures[now], kept[is_alive[now, kept]]
            places, seconds = tracks[now, ids], picture.time - pictures[now - 1].time
            edges = edge_directions(picture.grey, places)
            samples.append(
                Sample(picture.time, seconds, ids, owners[ids], picture.widths(places), moves[now, ids], edges, shift)
            )
        return samples
