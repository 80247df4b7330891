"""Where the operation stands, and what has happened in it, as far as its events tell."""

from typing import NamedTuple

from scrubin.description import Description
from scrubin.events import Observation, State
from scrubin.narration.evidence import supported_claims, supported_phase
from scrubin.procedure import Stage


class Situation(NamedTuple):
    """A phase or step that is null may be any."""

    phase: str | None = None
    step: str | None = None
    done: frozenset[tuple[str, str]] = frozenset()
    """Each action that has been observed so far, with its target."""


class Scene:
    def __init__(self, about: Description) -> None:
        self._about = about
        self.stage, self.phase_began = Stage(), 0.0
        self.appeared: set[str] = set()
        """Instruments, like what is done, count once two windows in a row have shown them."""
        self._done: set[tuple[str, str]] = set()
        self._visible: set[str] = set()
        self._doing: set[tuple[str, str]] = set()
        self._likeliest: str | None = None
        self._is_announced = False

    def announce(self, state: State) -> None:
        self._is_announced = True
        self._enter(Stage(state.phase, state.step), state.start)

    def observe(self, observation: Observation) -> None:
        claims = supported_claims(observation, self._about.thresholds)
        visible = {claim.instrument for claim in claims if claim.instrument}
        doing = {(claim.action, claim.target) for claim in claims if claim.action and claim.target}
        self.appeared |= visible & self._visible
        self._done |= doing & self._doing
        self._visible, self._doing = visible, doing
        phase = self._likeliest = supported_phase(observation, self._about.thresholds)
        if phase and not self._is_announced:  # Not every narrator announces states.
            learned = {step for step, chance in observation.steps.items() if chance >= self._about.thresholds.phase}
            step = next((each for each in self._about.procedure.phases[phase].steps if each in learned), None)
            self._enter(Stage(phase, step or self._about.procedure.step_shown(phase, visible)), observation.start)

    @property
    def situation(self) -> Situation:
        """The stage is null while the picture does not bear it out."""
        stage = self.stage if self.stage.phase == self._likeliest else Stage()
        return Situation(stage.phase, stage.step, frozenset(self._done))

    def _enter(self, stage: Stage, time: float) -> None:
        if stage.phase != self.stage.phase:
            self.phase_began = time
        self.stage = stage
