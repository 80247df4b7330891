"""Turns a stream's windows into clips. Teaching and live coaching both run it."""

from collections import deque

import numpy as np

from scrubin.arrays import Floats
from scrubin.coaching.learned.clips import INPUTS, Clips
from scrubin.coaching.learned.extractors import LoadedExtractors
from scrubin.description import Description
from scrubin.events import Observation
from scrubin.motion.meter import Meter, Motion
from scrubin.motion.regions import ZONES
from scrubin.motion.strokes import Stroke, manner
from scrubin.motion.tracks import CLIP_SECONDS, trajectories
from scrubin.perception.observer import Seen
from scrubin.procedure import Activity
from scrubin.video.content import Image
from scrubin.video.windows import Window

REVISION = 1
"""Raise it when a clip's numbers change their meaning: cached clips and taught packs then no longer fit."""
_SPANS = (1, 2, 4, CLIP_SECONDS)  # Seconds over which motion is summed up.
_POINTS = 16  # The tracks that the paper's model is shown.


def _summed_up(strokes: list[Stroke], span: float) -> list[float]:
    """How it moved, where it was, and for what share of the time it was tracked."""
    place = np.mean([stroke.place for stroke in strokes], axis=0) if strokes else (0, 0)
    return [*manner(strokes), *place, sum(stroke.seconds for stroke in strokes) / span]


class ClipReader:
    def __init__(self, about: Description, extractors: LoadedExtractors) -> None:
        self._about, self._encoder = about, extractors.encoder
        self._meter = Meter(about, extractors.tracker()) if extractors.tracker else None
        self._vectors: deque[tuple[int, Floats]] = deque()
        self._frames: deque[tuple[int, Image]] = deque()

    def update(self, window: Window, seen: Seen, motion: Motion) -> Clips | None:
        """The clip that ends with this window, unless its picture is frozen or not of the operation."""
        if self._meter:
            motion = self._meter.update(window, seen.observation, seen.maps)
        if seen.observation.view != "inside" or seen.is_still:
            return None
        parts = (
            self._video(window, seen),
            self._task(seen.observation),
            self._observed(seen.observation),
            self._motion(motion),
            trajectories(motion.samples, _POINTS).reshape(-1, 2 * _POINTS),
        )
        # Half precision, as on disk, so that the heads see live exactly what they were taught on.
        return Clips(**{name: np.asarray(part, np.float16)[None] for name, part in zip(INPUTS, parts, strict=True)})

    def _video(self, window: Window, seen: Seen) -> Floats:
        for recent in (self._vectors, self._frames):
            while recent and recent[0][0] <= window.second - CLIP_SECONDS:
                recent.popleft()
        vector = seen.summaries.mean(0)
        if self._encoder:
            images = [frame.image for frame in window.clip] or window.images
            frames = [self._encoder.prepare(window.area.crop(image)) for image in images]
            if self._encoder.sees_time:
                self._frames.extend((window.second, frame) for frame in frames)
                return self._encoder.encode([frame for _, frame in self._frames])[None]
            vector = self._encoder.encode(frames)
        self._vectors.append((window.second, vector))
        return np.stack([np.mean([each for _, each in self._vectors], axis=0), vector])

    def _task(self, seen: Observation) -> list[float]:
        """The live phase and step stand for the task."""
        procedure = self._about.procedure
        present = [name for name, chance in seen.instruments.items() if chance >= self._about.thresholds.instrument]
        chances = []
        for name, phase in procedure.phases.items():
            shown = procedure.step_shown(name, present)
            steps = [seen.steps.get(step, float(step == shown)) for step in phase.steps]
            weights = np.array([not any(steps), *steps], float)  # The phase with no step comes first.
            chances += list(seen.phases[name] * weights / weights.sum())
        return chances

    def _observed(self, seen: Observation) -> list[float]:
        procedure = self._about.procedure
        doing = {Activity(each.instrument, each.action, each.target): each.confidence for each in seen.triplets}
        return [
            *(seen.instruments[name] for name in procedure.instruments),
            *(doing.get(activity, 0) for activity in procedure.activities),
            *(side for name in procedure.instruments for side in seen.boxes.get(name, (0, 0, 0, 0))),
        ]

    def _motion(self, motion: Motion) -> Floats:
        """For each instrument, for each zone of the picture, and for the fastest of them all."""
        names: list[str | int] = [*self._about.procedure.instruments, *range(ZONES)]
        rows = []
        for span in _SPANS:
            table = [_summed_up(motion.latest(name, span), span) for name in names]
            rows += [*table, max(table, key=lambda row: row[0])]  # Speed comes first.
        values = np.append(rows, motion.camera)
        return np.asarray(np.sign(values) * np.sqrt(np.abs(values)))  # A slip is many times faster than steady work.
