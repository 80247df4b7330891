"""A procedure's order and timing of phases, learned from timelines."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import Self

import numpy as np

from scrubin.arrays import Floats, normalised

_STAGES = 3  # Each phase is a chain of this many states, so that it is unlikely to end just after it began.
_UNSEEN_TRANSITION = 0.05  # The pseudo-count that lets any phase follow any other, earlier ones included.
_FROM_THE_START = 0.7  # The share of recordings taken to begin with the operation; the rest begin anywhere.


@dataclass(frozen=True)
class Workflow:
    start: Floats
    """The chance of each state when a recording begins."""
    transitions: Floats
    """The chance of going from each state to each other in one second."""

    def after(self, seconds: int) -> Floats:
        return np.linalg.matrix_power(self.transitions, seconds)

    @classmethod
    def learn(cls, timelines: Sequence[Sequence[tuple[float, str]]], phases: list[str]) -> Self:
        count = len(phases)
        follows, first = np.full((count, count), _UNSEEN_TRANSITION), np.full(count, _UNSEEN_TRANSITION)
        # One imagined visit of a minute keeps a phase that the timelines lack possible.
        seconds, visits = np.full(count, 60.0), np.ones(count)
        for timeline in filter(None, timelines):
            onsets = [(next(group)[0], phases.index(name)) for name, group in groupby(timeline, lambda entry: entry[1])]
            first[onsets[0][1]] += 1
            for (began, phase), (ended, following) in pairwise([*onsets, (timeline[-1][0] + 1, -1)]):
                seconds[phase] += ended - began
                visits[phase] += 1
                if following >= 0:
                    follows[phase, following] += 1
        np.fill_diagonal(follows, 0)
        advance = np.repeat(np.minimum(_STAGES * visits / seconds, 0.5), _STAGES)
        onward = np.eye(count * _STAGES, k=1)
        onward[_STAGES - 1 :: _STAGES] = 0
        # Where operations end there is no next phase, and the belief stays.
        onward[_STAGES - 1 :: _STAGES, ::_STAGES] = follows / np.maximum(follows.sum(1), visits)[:, None]
        transitions = advance[:, None] * onward
        start = np.repeat(normalised(seconds) / _STAGES, _STAGES) * (1 - _FROM_THE_START)
        start[::_STAGES] += _FROM_THE_START * normalised(first)
        return cls(start, transitions + np.diag(1 - transitions.sum(axis=1)))
