"""The gate: calibrated chances, and the threshold at which advice is right as often as the user asks."""

import math
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from pydantic import Field

from scrubin.arrays import Floats, Indices, softmax
from scrubin.procedure import Settings

SAME_MOMENT = 10
"""Seconds within which the same advice counts as said once."""
_THRESHOLDS = [percent / 100 for percent in range(5, 100)]
_FLOOR = 1e-4  # Keeps the logarithm of a chance of 0 finite.
_FAINTEST = 0.01  # Weaker advice has no confidence at all.


class Scaling(Settings):
    """Sharpens or softens a head, and corrects how often its first class, nothing to say, comes up."""

    slope: float = 1.0
    offset: float = 0.0

    def __call__(self, chances: Floats) -> Floats:
        logits = self.slope * np.log(np.asarray(chances, float) + _FLOOR)
        logits[..., 0] += self.offset
        return softmax(logits)

    @classmethod
    def fit(cls, chances: Floats, truth: Indices) -> Self:
        """On cases that the head did not learn from."""
        from scipy.optimize import minimize

        def loss(values: Floats) -> float:
            right = cls(slope=values[0], offset=values[1])(chances)[np.arange(len(truth)), truth]
            # The prior keeps a head that happened to make no mistake from claiming certainty.
            return float(-np.log(right + 1e-6).sum() + (values[0] - 1) ** 2 + 0.1 * values[1] ** 2)

        slope, offset = minimize(loss, [1, 0], bounds=[(0.05, 10), (-20, 20)]).x.tolist()
        return cls(slope=slope, offset=offset)


class Trial(NamedTuple):
    """The best advice at each second of one held-out video."""

    seconds: Indices
    advice: Indices
    strengths: Floats
    """The chance of its weakest slot, or the confidence that the gate made of that."""
    answers: Indices
    """The number of the trainer's remark that it agrees with, or -1."""
    remarks: int


class Operating(NamedTuple):
    """What speaking at a threshold comes to."""

    said: int
    right: int
    """Of those, the ones that the trainer gave too."""
    covered: int
    """Of the trainer's `remarks`, the ones that were said."""
    remarks: int


def operating(trials: Sequence[Trial], threshold: float) -> Operating:
    """Counts moments, not seconds: one mistake lasts many seconds, and a false alarm may last one."""
    said = right = covered = 0
    for trial in trials:
        latest: dict[int, float] = {}
        answers = []
        for row in np.flatnonzero(trial.strengths >= threshold):
            if trial.seconds[row] - latest.get(trial.advice[row], -math.inf) >= SAME_MOMENT:
                latest[trial.advice[row]] = trial.seconds[row]
                answers.append(trial.answers[row])
        said += len(answers)
        right += len(answers) - answers.count(-1)
        covered += len(set(answers) - {-1})
    return Operating(said, right, covered, sum(trial.remarks for trial in trials))


def _wrong_or_right(strengths: Floats) -> Floats:
    """As the chances of two classes, which `Scaling` can calibrate."""
    return np.stack([1 - strengths, strengths], axis=-1)


class Gate(Settings):
    scaling: Scaling = Scaling()
    precision: float = Field(gt=0, lt=1)
    threshold: float | None = Field(default=None, gt=0, le=1)
    """None if no threshold reached the precision, so that nothing is ever said."""

    def confidences(self, strengths: Floats) -> Floats:
        return self.scaling(_wrong_or_right(strengths))[..., 1] * (strengths >= _FAINTEST)

    def calibrated(self, trial: Trial) -> Trial:
        return trial._replace(strengths=self.confidences(trial.strengths))

    def passes(self, confidences: Floats) -> Indices:
        return np.asarray(confidences >= (self.threshold or math.inf))

    @classmethod
    def fit(cls, trials: Sequence[Trial], precision: float) -> Self:
        """The middle one of the thresholds that cover most at `precision`, on cases that the heads never saw."""
        strengths = np.concatenate([trial.strengths for trial in trials])
        is_right = np.concatenate([trial.answers >= 0 for trial in trials])
        rows = strengths >= _FAINTEST  # The rest are most seconds, and would bend the fit where nothing is said.
        scaling = Scaling.fit(_wrong_or_right(strengths[rows]), is_right[rows].astype(int))
        gate = cls(scaling=scaling, precision=precision)
        calibrated = list(map(gate.calibrated, trials))
        curve = {threshold: operating(calibrated, threshold) for threshold in _THRESHOLDS}
        # One more false alarm than was seen: two right out of two proves little.
        covered = {at: each.covered for at, each in curve.items() if each.right >= precision * (each.said + 1)}
        best = [threshold for threshold, count in covered.items() if count == max(covered.values())]
        return gate.model_copy(update={"threshold": best[len(best) // 2] if best else None})
