"""A cue is advice that fits the moment. It becomes feedback once it has its evidence and its words."""

from typing import NamedTuple

from scrubin.coaching.config import CoachConfig
from scrubin.coaching.scene import Situation
from scrubin.events import Advice, Evidence, Feedback, Observation
from scrubin.motion.meter import Motion

_NOTABLE = 0.2  # The confidence from which an observed triplet is shown as evidence.
_RATES = ("speed", "turns", "along", "across")


class Cue(NamedTuple):
    advice: Advice
    confidence: float
    """For learned advice, that the trainer would say it about now. For a point, only that its condition holds."""
    start: float
    """Of the stretch of video that it rests on."""
    instrument: str | None
    """The one whose box and motion are evidence."""
    point: str | None = None
    """Its name in the playbook, or null for learned advice."""


def with_evidence(cue: Cue, seen: Observation, motion: Motion, now: Situation, config: CoachConfig) -> Feedback:
    """It has no text yet."""
    movement = motion.instruments.get(cue.instrument or "")
    rates = {name: getattr(movement, name) for name in _RATES if movement}
    if motion.samples:
        rates["camera"] = motion.camera
    source = config.sources.get(config.playbook[cue.point].source or "") if cue.point else None
    evidence = Evidence(
        source="playbook" if cue.point else "learned",
        start=max(cue.start, 0),
        end=seen.end,
        phase=now.phase,
        step=now.step,
        triplets=[each for each in seen.triplets if each.confidence >= _NOTABLE],
        box=seen.boxes.get(cue.instrument or ""),
        motion={name: round(rate, 3) for name, rate in rates.items()},
        point=cue.point,
        citation=". ".join(filter(None, (source.citation, source.url))) if source else None,
        authorship=config.authorship if cue.point else config.taught_by,
    )
    confidence = round(cue.confidence, 3)
    return Feedback(
        start=seen.start, end=seen.end, text="", triplet=cue.advice, confidence=confidence, evidence=evidence
    )
