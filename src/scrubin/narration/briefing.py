"""Sets each window's evidence against what has been said already. Training and inference share this."""

import math
from collections import deque
from dataclasses import dataclass, field
from enum import Enum, auto

from scrubin.description import Thresholds
from scrubin.events import Observation, State
from scrubin.narration.evidence import Claim, supported_claims, supported_phase
from scrubin.procedure import Procedure, Stage

_MEMORY_SECONDS = 30  # No sentence comes twice within this time.
_WORDS_IN_MEMORY = 60  # So 120 a minute at most.
_WORDS_A_SECOND = 3  # The pace of a voice: the next sentence waits for this one.
_SHORTEST_ALLOWANCE, LONGEST_SENTENCE = 8, 20  # Words.
_AWAY_SECONDS = 2  # An instrument that is missing for longer appears anew.
_DETAIL_SECONDS, _REMINDER_SECONDS = 4, 10  # Of silence on an instrument, before a change or the same again is news.
_SETTLING_SECONDS, _CERTAIN = 2, 0.95  # A phase short of certain must lead this long before it is announced.


class News(Enum):
    APPEARED = auto()
    CHANGED = auto()
    CONTINUES = auto()
    TOLD = auto()


@dataclass(frozen=True)
class Brief:
    claims: dict[Claim, News]
    stage: Stage
    """What the evidence points to. Its phase is null when no phase is likely enough."""
    stages_allowed: list[Stage]
    """Empty unless a transition is due."""
    phase_is_news: bool
    words_allowed: int
    recent_sentences: frozenset[str]

    @property
    def supported(self) -> list[Claim]:
        return [claim._replace(phase=self.stage.phase) for claim in (*self.claims, Claim())]


@dataclass
class _Appearance:
    last_seen: float
    last_told: float = -math.inf
    told: list[Claim] = field(default_factory=list)

    def news(self, claim: Claim, now: float, is_still: bool) -> News:
        if not self.told:
            return News.APPEARED
        quiet_for = now - self.last_told
        if quiet_for >= _DETAIL_SECONDS and not any(said.supports(claim._replace(place=None)) for said in self.told):
            return News.CHANGED
        return News.CONTINUES if quiet_for >= _REMINDER_SECONDS and not is_still else News.TOLD


class Briefing:
    def __init__(self, procedure: Procedure, thresholds: Thresholds) -> None:
        self.stage = Stage()
        self._procedure, self._thresholds = procedure, thresholds
        self._now = self._voice_free_at = 0.0
        self._appearances: dict[str | None, _Appearance] = {}
        self._sentences: deque[tuple[float, str]] = deque()
        self._phase_told: str | None = None
        self._shown, self._shown_for = Stage(), 0
        self._leading: str | None = None
        self._leading_since = 0.0

    def brief(self, observation: Observation, is_still: bool = False) -> Brief:
        self._now = observation.start
        claims = supported_claims(observation, self._thresholds)
        phase = self._settled_phase(observation)
        stage = self._stage_seen(phase, observation) if observation.steps else self._stage_shown(phase, claims)
        is_due = stage.phase is not None and stage != self.stage
        while self._sentences and self._now - self._sentences[0][0] > _MEMORY_SECONDS:
            self._sentences.popleft()
        return Brief(
            claims={claim: self._seen(claim).news(claim, self._now, is_still) for claim in claims},
            stage=stage,
            stages_allowed=sorted({stage, Stage(stage.phase)} - {self.stage}, key=str) if is_due else [],
            phase_is_news=stage.phase not in (None, self._phase_told),
            words_allowed=self._words_allowed(),
            recent_sentences=frozenset(text.casefold() for _, text in self._sentences),
        )

    def enter(self, stage: Stage, observation: Observation) -> State:
        self.stage, confidence = stage, observation.phases[stage.phase or ""]
        return State(start=observation.start, end=observation.end, confidence=confidence, **stage._asdict())

    def record(self, sentence: str, said: list[Claim]) -> None:
        self._sentences.append((self._now, sentence))
        self._voice_free_at = self._now + len(sentence.split()) / _WORDS_A_SECOND
        for claim in said:
            self._phase_told = claim.phase or self._phase_told
            if appearance := self._appearances.get(claim.instrument):
                appearance.told = [*appearance.told[-2:], claim]
                appearance.last_told = self._now

    def _seen(self, claim: Claim) -> _Appearance:
        appearance = self._appearances.get(claim.instrument)
        if appearance is None or self._now - appearance.last_seen > _AWAY_SECONDS:
            appearance = self._appearances[claim.instrument] = _Appearance(self._now)
        appearance.last_seen = self._now
        return appearance

    def _settled_phase(self, observation: Observation) -> str | None:
        phase = supported_phase(observation, self._thresholds)
        if phase != self._leading:
            self._leading, self._leading_since = phase, self._now
        is_settled = phase == self.stage.phase or self._now - self._leading_since >= _SETTLING_SECONDS
        return phase if phase and (is_settled or observation.phases[phase] >= _CERTAIN) else None

    def _stage_seen(self, phase: str | None, observation: Observation) -> Stage:
        """For learned steps, which the filter has already smoothed."""
        if phase is None:
            return Stage()
        step = max(self._procedure.phases[phase].steps, key=observation.steps.__getitem__, default=None)
        if step and observation.steps[step] >= self._thresholds.phase:
            return Stage(phase, step)
        return self.stage if phase == self.stage.phase else Stage(phase)

    def _stage_shown(self, phase: str | None, claims: list[Claim]) -> Stage:
        """For steps that are told by their instruments, which must stay for the step's `hold`."""
        if phase is None:
            return Stage()
        shown = Stage(phase, self._procedure.step_shown(phase, [claim.instrument or "" for claim in claims]))
        self._shown, self._shown_for = shown, self._shown_for + 1 if shown == self._shown else 1
        is_same_phase = phase == self.stage.phase
        # A new phase has no step to lose, so it needs one window less.
        if shown.step and self._shown_for + (not is_same_phase) >= self._procedure.phases[phase].steps[shown.step].hold:
            return shown
        return self.stage if is_same_phase else Stage(phase)

    def _words_allowed(self) -> int:
        left = _WORDS_IN_MEMORY - sum(len(text.split()) for _, text in self._sentences)
        may_speak = left >= _SHORTEST_ALLOWANCE and self._now >= self._voice_free_at
        return min(left, LONGEST_SENTENCE) if may_speak else 0
