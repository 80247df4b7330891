"""What an export hides."""

import math
from itertools import pairwise

import numpy as np

from scrubin.library.lanes import name_at
from scrubin.library.records import Review, Run
from scrubin.video.border import mask_border
from scrubin.video.content import Area, Image
from scrubin.video.frames import Frame

MARGIN = 1.0
"""A window is judged from two of its frames, so the scope may have left the body within the one next to it."""
DOUBT_SECONDS = 3.0
"""A view turns `unfamiliar` only as doubt adds up, so it may have been so for longer."""


def _not_inside(review: Review, duration: float) -> list[Run]:
    views = review.lanes["view"]
    edges = sorted({0.0, duration, *(edge for run in views for edge in (run.start, run.end))})
    runs = (Run(start=start, end=end, name=name_at(views, start) or "not judged") for start, end in pairwise(edges))
    return [run for run in runs if run.name != "inside"]


def blanked(review: Review, identified: bool = False) -> list[Run]:
    """The stretches that an export shows as black, in order, each named for its first cause."""
    duration = review.case.length
    hidden = [(mask.start, mask.end or duration, "masked") for mask in review.masks if not mask.area]
    if not identified:
        for run in _not_inside(review, duration):
            lead = DOUBT_SECONDS if run.name == "unfamiliar" else MARGIN
            hidden.append((run.start - lead, run.end + MARGIN, run.name))
    runs: list[Run] = []
    for start, end, cause in sorted(hidden):
        run = Run(start=max(start, 0), end=min(end, duration), name=cause)
        if not runs or start > runs[-1].end:
            runs.append(run)
        elif run.end > runs[-1].end:
            runs[-1] = runs[-1].model_copy(update={"end": run.end})
    return runs


class Veil:
    """With `identified`, only the user's own masks are applied."""

    def __init__(self, review: Review, identified: bool = False) -> None:
        self._blanked, self._masks, self._identified = blanked(review, identified), review.masks, identified
        self._end = math.inf if identified else review.case.duration or 0

    def hides(self, time: float) -> bool:
        return time >= self._end or name_at(self._blanked, time) is not None

    def __call__(self, frame: Frame) -> Image:
        if self.hides(frame.time):
            return np.zeros_like(frame.image)
        image = frame.image.copy() if self._identified else mask_border(frame.image)
        for mask in self._masks:
            if mask.area and mask.start <= frame.time <= (mask.end or math.inf):
                Area(*mask.area).crop(image)[:] = 0
        return image
