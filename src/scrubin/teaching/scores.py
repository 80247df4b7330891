"""The figures that say how well advice heads do."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from scrubin.arrays import Floats, Indices
from scrubin.coaching.learned.gate import Operating
from scrubin.metrics import calibration_error, macro_auc
from scrubin.procedure import Settings

FEWEST_CLIPS = 6
"""Three remarks. An AUC from fewer is noise."""
TEMPTED = 0.1
"""The chance of some advice from which a clip is no longer plain silence."""


def error_if_any(chances: Floats, is_right: ArrayLike) -> float | None:
    return calibration_error(chances, is_right) if len(chances) else None


class HeadScores(Settings):
    auc: float | None
    ece: float | None
    """Of the likeliest class."""
    auc_advised: float | None
    """Among the clips that drew advice, as the paper scores."""
    ece_tempted: float | None
    """Among the clips whose chance of some advice is 0.1 or more: plain silence is most clips, and easy."""
    left_out: list[str]

    @classmethod
    def of(cls, labels: Indices, chances: Floats, names: list[str | None]) -> Self:
        truth, is_advised = np.eye(len(names), dtype=bool)[labels], labels > 0
        stated, is_right, is_tempted = chances.max(1), chances.argmax(1) == labels, 1 - chances[:, 0] >= TEMPTED
        given_advice = chances[is_advised, 1:] / chances[is_advised, 1:].sum(1, keepdims=True)
        counts = zip(names, truth.sum(0), strict=True)
        return cls(
            auc=macro_auc(truth, chances, FEWEST_CLIPS),
            ece=error_if_any(stated, is_right),
            auc_advised=macro_auc(truth[is_advised, 1:], given_advice, FEWEST_CLIPS),
            ece_tempted=error_if_any(stated[is_tempted], is_right[is_tempted]),
            left_out=[name or "(unsaid)" for name, count in counts if count < FEWEST_CLIPS],
        )


class Speaking(Settings):
    remarks: int
    said: int
    precision: float | None
    """The share of the advice said that the trainer gave too."""
    coverage: float
    """The share of the trainer's remarks that were said."""

    @classmethod
    def of(cls, parts: Sequence[Operating]) -> Self:
        said, right, covered, remarks = map(sum, zip(*parts, strict=True))
        precision = right / said if said else None
        return cls(remarks=remarks, said=said, precision=precision, coverage=covered / max(remarks, 1))


class Scores(Settings):
    clips: int
    heads: dict[str, HeadScores]
    gate: Speaking
    confidence_ece: float | None
    """Of the confidence that a `feedback` event states, over the seconds at which it is 0.1 or more."""
    curve: dict[str, Speaking]
    cases: dict[str, Speaking]
