"""When to speak: what is critical first, then quiet, and the same thing less and less often."""

import math
from collections.abc import Hashable
from typing import NamedTuple

from scrubin.events import Feedback

_WORDS_A_SECOND = 3  # To tell when a piece has been spoken.
_MOST_DOUBLINGS = 4  # Of the wait before a repeat.


class _Said(NamedTuple):
    start: float
    end: float
    is_critical: bool


def topic(feedback: Feedback) -> Hashable:
    """What makes two pieces of feedback the same advice."""
    return feedback.evidence.point or feedback.triplet.gist


def importance(feedback: Feedback) -> tuple[int, bool, float]:
    """Criticality, then a fault that was seen before a reminder, then confidence."""
    return feedback.triplet.urgency, feedback.evidence.source == "learned", feedback.confidence


class Pacing:
    def __init__(self, cooldown: float, repeat: float) -> None:
        """See `config.Timing`."""
        self._cooldown, self._repeat = cooldown, repeat
        self._said: dict[Hashable, list[_Said]] = {}

    def times_said(self, feedback: Feedback) -> int:
        return len(self._said.get(topic(feedback), ()))

    def allows(self, feedback: Feedback, most_times: float = math.inf) -> bool:
        is_critical = feedback.triplet.criticality == "high"
        if times := self.times_said(feedback):
            wait = self._repeat * (1 if is_critical else 2 ** min(times - 1, _MOST_DOUBLINGS))
            if times >= most_times or feedback.start < self._said[topic(feedback)][-1].start + wait:
                return False
        latest = [each[-1] for each in self._said.values() if each]
        if is_critical:
            return all(feedback.start >= each.end for each in latest if each.is_critical)
        return all(feedback.start >= max(each.end, each.start + self._cooldown) for each in latest)

    def record(self, feedback: Feedback) -> None:
        end = feedback.start + len(feedback.text.split()) / _WORDS_A_SECOND
        said = _Said(feedback.start, end, feedback.triplet.criticality == "high")
        self._said.setdefault(topic(feedback), []).append(said)

    def forget(self, feedback: Feedback) -> None:
        """For advice that was chosen but never given."""
        self._said[topic(feedback)].pop()
