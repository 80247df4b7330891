"""What is usual in each phase. A case counts once, however many of its frames were labelled."""

import numpy as np

from scrubin.arrays import Floats
from scrubin.corpus.labels import Case
from scrubin.perception.triplets import Activities
from scrubin.procedure import Procedure

_UNSEEN_USE, _UNSEEN_ACTIVITY = 0.1, 0.3  # Pseudo-counts of cases.
_SAME_PHASE = 2  # The weight of a case that shows an activity in this very phase.


def instrument_usage(cases: list[Case], procedure: Procedure) -> Floats:
    """The share of cases that use each instrument in each phase, relative to the phase that uses it most."""
    phases, instruments = list(procedure.phases), list(procedure.instruments)
    looked, used = np.zeros((2, len(cases), len(phases), len(instruments)), bool)
    for index, case in enumerate(cases):
        for label in case.frames:
            if label.phase:
                for name, present in label.instruments.items():
                    cell = index, phases.index(label.phase), instruments.index(name)
                    looked[cell] = True
                    used[cell] |= present
    share = (used.sum(axis=0) + _UNSEEN_USE) / (looked.sum(axis=0) + 2 * _UNSEEN_USE)
    return np.asarray(share / share.max(axis=0))


def usual_activities(cases: list[Case], procedure: Procedure) -> Floats:
    """The chance of each activity given its instrument and the phase.

    The first case that shows an activity is not counted: what a single case does says little about the next.
    """
    phases = [*procedure.phases, None]
    column = {activity: index for index, activity in enumerate(procedure.activities)}
    shown = np.zeros((len(cases), len(phases), len(column)), bool)
    for index, case in enumerate(cases):
        for label in case.frames:
            for activity in column.keys() & set(label.activities or ()):
                shown[index, phases.index(label.phase), column[activity]] = True
    in_phase, anywhere = (np.maximum(each.sum(axis=0) - 1, 0) for each in (shown[:, :-1], shown.any(axis=1)))
    weights = _SAME_PHASE * in_phase + anywhere + _UNSEEN_ACTIVITY
    return np.asarray(weights / (weights @ Activities(procedure).siblings))
