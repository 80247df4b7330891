"""Groups a source's frames into causal windows of one second."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from time import perf_counter

import numpy as np

from scrubin.events import Gap
from scrubin.video.content import Area, ContentTracker, Image
from scrubin.video.frames import FRAMES_PER_WINDOW, Damage, Source, slot

_NO_FRAMES = "the source has no frames here"


@dataclass(frozen=True)
class Window:
    second: int
    crops: Image
    """One or two frames, cropped to the content area: frames x height x width x RGB."""
    area: Area
    closed_at: float
    """When the window was known to be complete, by `perf_counter`."""


def windows(source: Source, size: tuple[int, int]) -> Iterator[Window | Gap]:
    """Each window as soon as it is complete, and a gap for each stretch of seconds without a frame."""
    content, area = ContentTracker(), Area()
    crops: list[Image] = []
    second, reason = -1, _NO_FRAMES

    def close() -> Iterator[Window]:
        if crops:
            window = Window(second, np.stack(crops), area, perf_counter())
            crops.clear()
            yield window

    for item in source.frames():
        if isinstance(item, Damage):
            reason = item.reason
            continue
        now, place = divmod(slot(item.time), FRAMES_PER_WINDOW)
        if now > second:
            yield from close()
            if now > second + 1:
                yield Gap(start=second + 1, end=now, reason=reason)
            second, reason = now, _NO_FRAMES
        area = content.update(item.image)
        crops.append(area.crop(item.image, size))
        if place == FRAMES_PER_WINDOW - 1:
            yield from close()
    yield from close()
    if source.duration is not None and reason != _NO_FRAMES and math.floor(source.duration) > second + 1:
        yield Gap(start=second + 1, end=round(source.duration, 3), reason=reason)
