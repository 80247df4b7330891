"""What every source yields, and the clock that picks frames from it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

import av
import numpy as np

from scrubin.video.content import Image

FRAMES_PER_WINDOW = 2
_WIDEST = 960  # The encoder sees far less; larger pictures only cost time and memory.


@dataclass(frozen=True)
class Frame:
    time: float
    image: Image


@dataclass(frozen=True)
class Damage:
    """Something could not be read here. It explains any stretch that is left without frames."""

    reason: str


class Source(Protocol):
    name: str
    duration: float | None
    """In seconds. A file's is the header's claim until `frames` is exhausted."""

    def frames(self) -> Iterator[Frame | Damage]:
        """At most one frame for each slot, in order."""
        ...


def slot(time: float) -> int:
    """Which half second `time` falls in. The first frame of each is used."""
    return int(time * FRAMES_PER_WINDOW + 1e-6)


def upright_rgb(frame: av.VideoFrame, scaler: av.video.reformatter.VideoReformatter) -> Image:
    shrink = min(1.0, _WIDEST / max(frame.width, frame.height))
    width, height = max(1, round(frame.width * shrink)), max(1, round(frame.height * shrink))
    pixels = scaler.reformat(frame, width, height, "rgb24", interpolation="AREA", threads=1).to_ndarray()
    return np.ascontiguousarray(np.rot90(pixels, round(frame.rotation / 90)), np.uint8)


class Clock:
    """Turns a stream's timestamps into seconds from its first frame, as a player shows them."""

    _RESTART = 1.0  # A longer step back is a wrapped or restarted counter, not jitter.

    def __init__(self, frame_seconds: float) -> None:
        self._frame_seconds = frame_seconds
        self._origin: float | None = None
        self._now: float | None = None

    def time(self, stamp: float | None) -> float:
        expected = 0.0 if self._now is None else self._now + self._frame_seconds
        if stamp is None:
            self._now = expected
            return expected
        if self._origin is None or stamp - self._origin < expected - self._frame_seconds - self._RESTART:
            self._origin = stamp - expected
        self._now = max(stamp - self._origin, self._now or 0.0)
        return self._now
