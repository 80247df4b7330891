"""Turns labelled frames into timed narration: short scenes with states and words, to train the narrator on."""

import random
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from scrubin.corpus.labels import Label
from scrubin.description import Description, Variant
from scrubin.events import Observation, Triplet
from scrubin.narration.briefing import Brief, Briefing
from scrubin.narration.states import state_written
from scrubin.narration.terms import Terms
from scrubin.procedure import Stage
from scrubin.training.phrasing import Phrasing

_HOLDS = (1, 1, 2, 2, 3, 3, 4, 5, 6)  # Seconds for which a frame is held.
_LONG_HOLD = 0.12  # The chance that it is held for twelve more, in which a reminder falls due.
_CUT, _SAME_PHASE = 0.6, 0.75  # The chance of another frame next, and that it is drawn from the same phase.
_TRIPLET_WEIGHT = 2


@dataclass(frozen=True)
class Line:
    """One window of a scene."""

    frame: int
    """The index of its label."""
    views: int
    """How many pictures of it the window has."""
    brief: Brief
    stage: Stage | None
    sentence: str | None


def follow_stage(briefing: Briefing, brief: Brief, variant: Variant) -> Stage | None:
    """Moves on as soon as the brief allows, and returns the state that the window's text then opens with."""
    before = briefing.stage
    if brief.stages_allowed:
        briefing.stage = brief.stage
    return state_written(variant, before, briefing.stage)


class Scriptwriter:
    """Labelled frames are sparse, so a scene holds each for a few seconds, and often cuts to another of its case.

    Details are withheld at random, as the heads withhold what they doubt.
    """

    def __init__(self, about: Description, labels: list[Label], rng: random.Random) -> None:
        self._about, self._labels, self._rng = about, labels, rng
        self._terms, self._phrasing = Terms(about.procedure), Phrasing(about.procedure, rng)
        kinds = [(label.phase, label.activities, tuple(label.present), label.step) for label in labels]
        counts = Counter(kinds)
        self._groups: dict[tuple[str | None, str | None], tuple[list[int], list[float]]] = {}
        """By case and phase, or `None` for any: the labels' numbers, and their running weights."""
        for index, (label, kind) in enumerate(zip(labels, kinds, strict=True)):
            rarity = counts[kind] ** -0.7 * (_TRIPLET_WEIGHT if label.activities else 1)
            for group in {(label.case, label.phase), (label.case, None), (None, None)}:
                members, weights = self._groups.setdefault(group, ([], []))
                members.append(index)
                weights.append(rarity + (weights[-1] if weights else 0))

    def scene(self) -> Iterator[Line]:
        """Endless: the caller takes as much as it needs."""
        briefing, rng = Briefing(self._about.procedure, self._about.thresholds), self._rng
        second, frame = 0, self._pick(None, None)
        while True:
            label = self._labels[frame]
            observed = self._observed(label)
            for step in [1] * rng.choice(_HOLDS) + ([2] * 6 if rng.random() < _LONG_HOLD else []):
                second += step
                brief = briefing.brief(observed.model_copy(update={"start": second, "end": second + 1}))
                stage = follow_stage(briefing, brief, self._about.narrator.variant)
                if sentence := self._phrasing.sentence(brief):
                    briefing.record(sentence, self._terms.claims(sentence))
                yield Line(frame, rng.choice((1, 2, 2)), brief, stage, sentence)
            if rng.random() < _CUT:
                frame = self._pick(label.case, label.phase if rng.random() < _SAME_PHASE else None)
                second += rng.choice((0, 0, 4, 30))

    def _pick(self, case: str | None, phase: str | None) -> int:
        members, weights = self._groups[case, phase]
        return self._rng.choices(members, cum_weights=weights)[0]

    def _observed(self, label: Label) -> Observation:
        rng, triplets = self._rng, []
        for activity in label.activities or ():
            if rng.random() < 0.9:
                target = activity.target if rng.random() < 0.6 else None
                triplets.append(Triplet(**activity._replace(target=target)._asdict(), confidence=rng.uniform(0.99, 1)))
        procedure = self._about.procedure
        seen = [name for name in procedure.instruments if label.instruments.get(name) and rng.random() < 0.93]
        steps = procedure.steps if self._about.tracking == "pictures" else ()
        return Observation(
            start=0,
            end=1,
            view="inside",
            phases={label.phase: 1} if label.phase and rng.random() < 0.85 else {},
            steps={name: name == label.step for name in steps},
            instruments=dict.fromkeys(seen, 1),
            boxes={
                box.instrument: (box.area.left, box.area.top, box.area.right, box.area.bottom) for box in label.boxes
            },
            triplets=triplets,
        )
