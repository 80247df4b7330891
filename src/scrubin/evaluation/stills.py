"""A few frames of each stretch of a video, for a model that sees a whole clip at once."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from scrubin.errors import ScrubinError
from scrubin.evaluation.cases import rows_by
from scrubin.motion.tracks import CLIP_SECONDS
from scrubin.video.content import Image, resize
from scrubin.video.sources import open_source
from scrubin.video.windows import Window, windows

_WIDEST = 512  # Pixels.


def _seconds(start: float, end: float, count: int) -> list[int]:
    """The middles of equal parts."""
    middles = np.linspace(max(start, 0), end, 2 * count + 1)[1::2]
    return sorted(set(map(math.floor, middles)))


def _still(window: Window) -> Image:
    """Without the border, where names and dates are burned in."""
    image = window.area.crop(window.images[0])
    scale = min(1, _WIDEST / max(image.shape[:2]))
    return resize(image, (round(image.shape[1] * scale), round(image.shape[0] * scale)))


def stills(video: Path, spans: Sequence[tuple[float, float]], count: int) -> Iterator[list[Image]]:
    """Up to `count` for each span, in one pass. The spans are in order of their starts, and may overlap."""
    wanted = [_seconds(*span, count) for span in spans]
    needed = {second for seconds in wanted for second in seconds}
    decoded = (each for each in windows(open_source(video)) if isinstance(each, Window))
    held: dict[int, Image] = {}
    reached = -1
    for (start, end), seconds in zip(spans, wanted, strict=True):
        held = {second: image for second, image in held.items() if second >= start - 1}
        while reached < seconds[-1] and (window := next(decoded, None)):
            if (reached := window.second) in needed:
                held[reached] = _still(window)
        if not (found := [held[second] for second in seconds if second in held]):
            raise ScrubinError(f"{video} has no frame from {start:g} to {end:g} s; are the labels of another video?")
        yield found


def stills_before(moments: Sequence[tuple[Path, float]], count: int) -> Iterator[tuple[int, list[Image]]]:
    """Each moment's number, and frames of the clip that ends with it. Each video is read once."""
    for video, rows in rows_by(video for video, _ in moments).items():
        own = sorted((moments[row][1], row) for row in rows)
        spans = [(max(time - CLIP_SECONDS, 0), time) for time, _ in own]
        yield from zip((row for _, row in own), stills(video, spans, count), strict=True)
