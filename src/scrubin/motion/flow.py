"""The default tracker: corners on the instruments and on the background, followed by Lucas-Kanade optical flow."""

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from scrubin.arrays import Floats, Indices
from scrubin.motion.picture import LOOK_SIZE, Picture
from scrubin.motion.regions import NOBODY, Regions
from scrubin.motion.seeding import ON_BACKGROUND, new_points
from scrubin.motion.strokes import carried_off, strays
from scrubin.motion.tracks import CLIP_FRAMES, CLIP_SECONDS, LONGEST_STEP, Camera, Sample, edge_directions
from scrubin.video.content import Image
from scrubin.video.windows import Window

_PATCH = 9  # Pixels.
_ROUND_TRIP = 1.0  # Pixels by which a point that is followed back may miss its start.
_MOST_CHANGE = 22  # Levels, from the patch that a track began on. Smoke, or a tool in front, changes it more.


class _Points(NamedTuple):
    ids: Indices
    owners: Indices
    places: Floats
    looks: Floats

    def only(self, rows: Indices) -> "_Points":
        return _Points(self.ids[rows], self.owners[rows], self.places[rows], self.looks[rows])


_NO_POINTS = _Points(
    np.empty(0, int), np.empty(0, int), np.empty((0, 2), np.float32), np.empty((0, LOOK_SIZE), np.float32)
)


def _flow(before: Picture, after: Picture, places: Floats, guesses: Floats, levels: int) -> tuple[Floats, Indices]:
    found, status, _ = cv2.calcOpticalFlowPyrLK(
        before.grey,
        after.grey,
        places,
        guesses.astype(np.float32),
        winSize=(_PATCH, _PATCH),
        maxLevel=levels,
        criteria=(cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 10, 0.03),
        flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
    )
    return np.asarray(found), np.asarray(status[:, 0] > 0)


class FlowTracker:
    def __init__(self) -> None:
        self._samples: deque[Sample] = deque(maxlen=CLIP_FRAMES)
        self._latest: tuple[Picture, _Points] | None = None
        self._next_id = 0

    def reset(self) -> None:
        self._samples.clear()
        self._latest = None

    def update(self, window: Window, regions: Regions) -> Sequence[Sample]:
        for frame in window.clip:
            picture, followed = Picture.of(frame, window.area), None
            if self._latest and picture.follows(self._latest[0], LONGEST_STEP):
                followed = self._follow(*self._latest, picture, regions)
            kept, change = followed or (_NO_POINTS, np.zeros_like(picture.grey))
            self._latest = picture, self._topped_up(kept, picture, regions, change)
        while (
            self._samples and self._samples[0].time <= window.second + 0.5 - CLIP_SECONDS
        ):  # A window ends mid-second.
            self._samples.popleft()
        return tuple(self._samples)

    def _follow(
        self, before: Picture, points: _Points, after: Picture, regions: Regions
    ) -> tuple[_Points, Image] | None:
        """The points that go on, and how much each pixel changed."""
        if not len(points.ids):
            return None
        is_crowded = (points.owners == NOBODY).sum() < ON_BACKGROUND / 3  # A rough map can claim most of the picture.
        places, is_good = _next_places(before, after, points)
        is_good &= regions.still_hold(after.fractions(places), points.owners)
        points, places = points.only(is_good), places[is_good]
        voters = (points.owners == NOBODY) | is_crowded
        if not (camera := Camera.of(points.places[voters], places[voters], after.width)):
            return None
        moves = (places - camera.carried(points.places)) / after.width
        edges, shift = edge_directions(after.grey, places), camera.shift / after.width
        seconds = after.time - before.time
        sample = Sample(after.time, seconds, points.ids, points.owners, after.widths(places), moves, edges, shift)
        is_own = ~carried_off(sample, regions.is_contested(after.fractions(places)))
        self._samples.append(sample.only(is_own))
        going_on = points._replace(places=places).only(is_own).only(~strays(self._samples[-1]))
        return going_on, after.change_from(before, camera.matrix)

    def _topped_up(self, kept: _Points, picture: Picture, regions: Regions, change: Image) -> _Points:
        seeds, owners = new_points(picture, regions, change, kept.places, kept.owners)
        new = _Points(self._next_id + np.arange(len(seeds)), owners, seeds, picture.looks(seeds))
        self._next_id += len(seeds)
        return _Points._make(map(np.concatenate, zip(kept, new, strict=True)))


def _next_places(before: Picture, after: Picture, points: _Points) -> tuple[Floats, Indices]:
    """A thin tool vanishes from the pyramid's coarse levels, so a lost point is tried again where its fellows went."""
    places, is_good = _checked_flow(before, after, points, np.zeros_like(points.places), levels=3)
    lost = np.flatnonzero(~is_good & (points.owners >= 0))
    for owner in np.unique(points.owners[lost]):
        steps = (places - points.places)[is_good & (points.owners == owner)]
        if len(steps):
            again = lost[points.owners[lost] == owner]
            furthest = steps[np.linalg.norm(steps, axis=1).argmax()]
            places[again], is_good[again] = _checked_flow(before, after, points.only(again), furthest, levels=1)
    return places, is_good


def _checked_flow(
    before: Picture, after: Picture, points: _Points, guess: Floats, levels: int
) -> tuple[Floats, Indices]:
    """Where each point went, and whether it leads back again, is still in the picture and looks as it did."""
    places, went = _flow(before, after, points.places, points.places + guess, levels)
    back, came = _flow(after, before, places, places - guess, levels)
    returns = np.linalg.norm(back - points.places, axis=1) < _ROUND_TRIP
    is_alike = np.abs(after.looks(places) - points.looks).mean(1) < _MOST_CHANGE
    return places, went & came & returns & is_alike & after.shows(places)
