"""The online phase filter."""

import math
from dataclasses import dataclass

import numpy as np

from scrubin.arrays import Floats, normalised, softmax
from scrubin.perception.workflow import Workflow

_INDEPENDENT_SECONDS = 8.0  # Windows closer than this share most of their errors.
_INSTRUMENT_SECONDS, _SCENE_SECONDS = 2.0, 8.0  # How long each kind of recent evidence is averaged over.
_DOUBT = 8  # A power that leaves only a confident sighting counting as an appearance.
_TOLERATED = 1.0  # Nats below the likeliest phase.
_SCENE_FLOOR = 0.15  # The scene head has seen few cases, so it may lean but never veto.


def sighted(chances: Floats) -> Floats:
    """How far each chance counts as an instrument's appearance."""
    return chances**_DOUBT


@dataclass(frozen=True)
class PhaseEvidence:
    usage: Floats
    """Phases x instruments: how usual each instrument is in each phase, relative to the phase that uses it most."""
    weights: Floats
    """For the instruments' lasting evidence, for their recent evidence, and for the scene's."""


class PhaseFilter:
    """A hidden Markov filter for evidence that repeats itself.

    Neighbouring frames share their errors, so adding up every window's evidence would turn a slight bias into
    certainty within a minute. Only an instrument that is out of place in a phase counts lastingly against it. The
    look of the scene is averaged over the last seconds and counted once.
    """

    def __init__(self, workflow: Workflow, evidence: PhaseEvidence) -> None:
        self._workflow, self._evidence = workflow, evidence
        self._belief = workflow.start
        self._appeared: Floats = np.zeros(evidence.usage.shape[1])
        self._instruments: Floats = np.zeros(len(evidence.usage))
        self._scene: Floats = np.zeros(len(evidence.usage))
        self._second: int | None = None
        self._windows = 0

    def update(self, second: int, instruments: Floats, scene_logits: Floats) -> Floats:
        """The chance of each phase, given the chance of each instrument and the phase head's logits."""
        elapsed = math.inf if self._second is None else second - self._second
        moved = self._belief @ self._workflow.after(second - (self._second or 0), self._appeared)
        self._appeared = np.maximum(self._appeared, sighted(instruments))
        self._second, self._windows = second, self._windows + 1

        def freshness(seconds: float) -> float:
            """This window's share of an average over so many seconds."""
            return max(1 - math.exp(-elapsed / seconds), 1 / self._windows)

        lasting, recent, scene = self._evidence.weights
        # Of each phase: the log chance that it uses the instruments that are seen.
        fit = np.log1p(instruments * (self._evidence.usage - 1)).sum(axis=1)
        against = np.minimum(fit - fit.max() + _TOLERATED, 0)
        weight = lasting * freshness(_INDEPENDENT_SECONDS)
        self._belief = normalised(moved * (self._workflow.phases @ np.exp(weight * against)))
        self._instruments += freshness(_INSTRUMENT_SECONDS) * (against - self._instruments)
        self._scene += freshness(_SCENE_SECONDS) * (np.log(softmax(scene_logits) + _SCENE_FLOOR) - self._scene)
        return normalised(
            (self._belief @ self._workflow.phases) * np.exp(recent * self._instruments + scene * self._scene)
        )
