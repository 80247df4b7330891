"""Finds the teaching points that the latest windows call for."""

from collections import deque
from collections.abc import Iterator, Mapping
from statistics import fmean
from typing import NamedTuple

from scrubin.coaching.config import Point, When
from scrubin.coaching.cues import Cue
from scrubin.coaching.scene import Scene
from scrubin.description import Thresholds
from scrubin.events import Observation
from scrubin.motion.meter import Motion

_LONGEST_LAPSE = 3  # Seconds. The heads miss a frame here and there, and a folder may skip some.


class _Match(NamedTuple):
    """A window in which a point's condition holds."""

    start: float
    confidence: float
    """That of the condition's least likely part."""
    instrument: str | None


def _moves_so(when: When, instrument: str | None, motion: Motion) -> bool:
    movement = motion.instruments.get(instrument or "")
    return all(
        wanted.holds(motion.camera if measure == "camera" else getattr(movement, measure, None))
        for measure, wanted in when.motion.items()
    )


def _chance_of_doing(when: When, instrument: str | None, seen: Observation) -> float:
    return sum(
        each.confidence
        for each in seen.triplets
        if each.instrument == instrument
        and (not when.actions or each.action in when.actions)
        and (not when.targets or each.target in when.targets)
    )


class Playbook:
    """One stream's state."""

    def __init__(self, points: Mapping[str, Point], thresholds: Thresholds) -> None:
        self._points, self._thresholds = points, thresholds
        self._runs = {name: deque[_Match](maxlen=point.when.seconds) for name, point in points.items()}

    def cues(self, seen: Observation, scene: Scene, motion: Motion) -> list[Cue]:
        found = []
        for name, point in self._points.items():
            run = self._runs[name]
            if run and seen.start - run[-1].start > _LONGEST_LAPSE:
                run.clear()
            if self._is_time(point.when, seen, scene) and (matches := list(self._matches(point.when, seen, motion))):
                run.append(max(matches, key=lambda each: each.confidence))
                if len(run) == point.when.seconds:
                    confidence = fmean(each.confidence for each in run)
                    found.append(Cue(point.advice, confidence, run[0].start, run[-1].instrument, name))
        return found

    def _is_time(self, when: When, seen: Observation, scene: Scene) -> bool:
        now = scene.situation
        is_staged = not when.steps or now.step in when.steps
        has_lasted = not when.phase_seconds or (now.phase and seen.start - scene.phase_began >= when.phase_seconds)
        is_absent = all(seen.instruments.get(name, 0) <= 1 - self._thresholds.instrument for name in when.without)
        return bool(is_staged and has_lasted and is_absent and scene.appeared.isdisjoint(when.before))

    def _matches(self, when: When, seen: Observation, motion: Motion) -> Iterator[_Match]:
        """One for each instrument that meets the condition."""
        least = self._thresholds
        anyone: list[str | None] = [*seen.instruments] if when.actions or when.targets else [None]
        for instrument in when.instruments or anyone:
            asked = []  # Each part of the condition: its chance, and the least that will do.
            if when.phases:
                asked.append((sum(seen.phases.get(name, 0) for name in dict.fromkeys(when.phases)), least.phase))
            if instrument:
                asked.append((seen.instruments.get(instrument, 0), least.instrument))
            if when.actions or when.targets:
                asked.append((_chance_of_doing(when, instrument, seen), least.target if when.targets else least.action))
            if all(chance >= threshold for chance, threshold in asked) and _moves_so(when, instrument, motion):
                yield _Match(seen.start, min([1.0, *(chance for chance, _ in asked)]), instrument)
