"""One stream's instrument motion, a window at a time."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from scrubin.arrays import Floats
from scrubin.description import Description
from scrubin.events import Observation
from scrubin.motion.flow import FlowTracker
from scrubin.motion.regions import ZONES, Regions
from scrubin.motion.strokes import Stroke, manner, reversals, stroke, zone_stroke
from scrubin.motion.tracks import CLIP_FRAMES, CLIP_SECONDS, Sample, Tracker
from scrubin.video.windows import Window

_LATELY = 3  # Seconds.
_LIKELY = 0.5  # The chance from which an instrument is tracked.
_SLACK = 0.05  # Seconds, so that a stroke that is just as old as a span is out of it, however its time was rounded.


class Movement(NamedTuple):
    """One instrument. Lengths are in widths of the scope's picture, without the camera's motion."""

    seconds: float
    path: float
    reversals: int
    """These three are of this window alone, so that they add up. The rest are rates over three seconds."""
    speed: float
    turns: float
    along: float
    across: float


@dataclass(frozen=True)
class Motion:
    instruments: dict[str, Movement] = field(default_factory=dict)
    """Those that were tracked in this window. One that is missing is unknown, not still."""
    camera: float = 0.0
    """Widths a second."""
    time: float = 0.0
    """Of the latest frame."""
    samples: Sequence[Sample] = ()
    strokes: dict[str | int, list[Stroke]] = field(default_factory=dict)
    """Both cover ten seconds. Strokes are by instrument, and by the number of a zone of the picture."""

    def latest(self, name: str | int, seconds: float) -> list[Stroke]:
        return _latest(self.strokes.get(name, ()), self.time, seconds)


def _latest(strokes: Sequence[Stroke], now: float, seconds: float) -> list[Stroke]:
    return [each for each in strokes if now - each.time < seconds - _SLACK]


def confuses_tools(about: Description, observation: Observation) -> bool:
    """Narration never says which of two tools is which, so maps and boxes learned from it fall on either."""
    in_view = sum(chance >= _LIKELY for chance in observation.instruments.values())
    return in_view > 1 and about.narrator.learned_from == "speech"


class Meter:
    def __init__(self, about: Description, tracker: Tracker | None = None) -> None:
        self._about, self._tracker = about, tracker or FlowTracker()
        names: list[str | int] = [*about.procedure.instruments, *range(ZONES)]
        self._strokes = {name: deque[Stroke](maxlen=CLIP_FRAMES) for name in names}

    def update(self, window: Window, observation: Observation, maps: Floats | None) -> Motion:
        """`window` must come with its clip, and `maps` are the instrument maps that the observer made of it."""
        if observation.view != "inside" or maps is None or not window.clip:
            self._tracker.reset()
            return Motion()
        present = [observation.instruments[name] >= _LIKELY for name in self._about.procedure.instruments]
        samples = self._tracker.update(window, Regions.of(maps, present, self._about.encoder.grid))
        new, now = [each for each in samples if each.time >= window.clip[0].time], window.clip[-1].time
        for zone in range(ZONES):
            self._strokes[zone].extend(filter(None, (zone_stroke(each, zone) for each in new)))
        is_ambiguous, movements = confuses_tools(self._about, observation), {}
        for owner, name in enumerate(self._about.procedure.instruments):
            added = list(filter(None, (stroke(each, owner) for each in new))) if present[owner] else []
            self._strokes[name].extend(added)
            if added and not is_ambiguous:
                movements[name] = _movement(_latest(self._strokes[name], now, _LATELY), added)
        camera = sum(each.camera for each in new) / sum(each.seconds for each in new) if new else 0.0
        strokes = {key: _latest(each, now, CLIP_SECONDS) for key, each in self._strokes.items()}
        return Motion(movements, camera, now, samples, strokes)


def _movement(lately: list[Stroke], added: list[Stroke]) -> Movement:
    moves, rates = np.array([each.move for each in lately]), manner(lately)
    return Movement(
        sum(each.seconds for each in added),
        float(np.linalg.norm(moves[-len(added) :], axis=1).sum()),
        reversals(moves) - reversals(moves[: -len(added)]),
        rates.speed,
        rates.turns,
        rates.along,
        rates.across,
    )
