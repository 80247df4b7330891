"""Mined lines joined to their recordings: which clips drew advice, and which drew none."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from scrubin.arrays import Floats, Indices
from scrubin.events import Advice
from scrubin.mining.remarks import Remark
from scrubin.procedure import ANY_INSTRUMENT, Procedure
from scrubin.teaching.footage import Footage

_AT = 1.0
"""A clip has a remark's label if it ends within this many seconds of the remark's start."""
_BEFORE, _AFTER = 4.0, 3.0
"""A trainer takes a moment to speak and a trainee to react. Clips in that time are neither advised nor silent."""


def agrees(ours: Advice, theirs: Advice) -> bool:
    """With the polarity and with every slot that the trainer named."""
    if not any(theirs.slots):
        return ours.gist == theirs.gist
    return all(mine == other for mine, other in zip(ours.gist, theirs.gist, strict=True) if other)


class Labelled(NamedTuple):
    """Rows of the footage, and the advice of each. A clip that drew several triplets comes once for each."""

    rows: Indices
    advice: list[Advice | None]


@dataclass(frozen=True)
class Lesson:
    """One recording of a case."""

    case: str
    footage: Footage
    remarks: list[Remark]
    """Those that give advice."""

    @cached_property
    def _ends(self) -> Floats:
        return self.footage.seconds + 0.5  # A window closes on its second frame.

    def rows_at(self, remark: Remark) -> Indices:
        late = self._ends - (remark.start or 0)
        return np.flatnonzero((late >= -_AT) & (late < _AT))

    def _around(self, remark: Remark) -> Indices:
        start = remark.start or 0
        return np.flatnonzero((self._ends >= start - _BEFORE) & (self._ends <= max(remark.end or 0, start) + _AFTER))

    @cached_property
    def seen(self) -> list[Remark]:
        """The remarks that have a clip."""
        return [remark for remark in self.remarks if len(self.rows_at(remark))]

    @cached_property
    def labelled(self) -> Labelled:
        is_silent = np.ones(len(self.footage.seconds), bool)
        pairs: list[tuple[int, Advice | None]] = []
        for remark in self.remarks:
            is_silent[self._around(remark)] = False
            pairs += product(self.rows_at(remark).tolist(), remark.triplets)
        pairs += [(row, None) for row in np.flatnonzero(is_silent).tolist()]
        return Labelled(np.array([row for row, _ in pairs], int), [advice for _, advice in pairs])

    def answers(self, candidates: Sequence[Advice], chosen: Indices) -> Indices:
        """For each clip, the number of a remark about then that agrees with the candidate chosen for it, or -1."""
        found = np.full(len(chosen), -1)
        for number, remark in enumerate(self.seen):
            for row in self._around(remark):
                if any(agrees(candidates[chosen[row]], each) for each in remark.triplets):
                    found[row] = number
        return found


def with_instruments(remark: Remark, procedure: Procedure) -> Remark:
    """Names the instrument where the trainer left it out and only one can do the thing."""

    def instrument(advice: Advice) -> str | None:
        able = {
            each.instrument
            for each in procedure.activities
            if advice.action and each.action == advice.action and advice.target in (None, each.target)
        }
        return advice.instrument or (able.pop() if len(able) == 1 and ANY_INSTRUMENT not in able else None)

    triplets = [each.model_copy(update={"instrument": instrument(each)}) for each in remark.triplets]
    return remark.model_copy(update={"triplets": triplets})


@dataclass(frozen=True)
class Recording:
    case: str
    video: Path
    remarks: list[Remark]

    def lesson(self, procedure: Procedure, watch: Callable[[Path], Footage]) -> Lesson:
        return Lesson(self.case, watch(self.video), [with_instruments(each, procedure) for each in self.remarks])
