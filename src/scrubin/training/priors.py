"""What is usual in each phase. A case counts once, however many of its frames were labelled."""

import numpy as np

from scrubin.arrays import Floats
from scrubin.corpus.labels import Case
from scrubin.perception.triplets import Activities
from scrubin.procedure import Procedure

_UNSEEN_USE = 0.1


def instrument_usage(cases: list[Case], procedure: Procedure) -> Floats:
    """The share of cases that use each instrument in each phase, relative to the phase that uses it most."""
    phases, instruments = list(procedure.phases), list(procedure.instruments)
    looked, used = np.zeros((2, len(cases), len(phases), len(instruments)), bool)
    for index, case in enumerate(cases):
        for label in case.frames:
            for name, present in label.instruments.items() if label.phase else ():
                cell = index, phases.index(label.phase or ""), instruments.index(name)
                looked[cell] = True
                used[cell] |= present
    share = (used.sum(axis=0) + _UNSEEN_USE) / (looked.sum(axis=0) + 2 * _UNSEEN_USE)
    return np.asarray(share / share.max(axis=0))


def usual_activities(cases: list[Case], procedure: Procedure) -> Floats:
    """The chance of each activity given its instrument and the phase.

    It backs off, by one case's worth each time, to the instrument in any phase and then to all that it can do.
    """
    phases, siblings = [*procedure.phases, None], Activities(procedure).siblings
    column = {activity: index for index, activity in enumerate(procedure.activities)}
    counts = np.zeros((len(cases), len(phases), len(column)))
    for index, case in enumerate(cases):
        for label in case.frames:
            for activity in column.keys() & set(label.activities or ()):
                counts[index, phases.index(label.phase), column[activity]] += 1

    def smoothed(by_case: Floats, fallback: Floats) -> Floats:
        shares = (by_case / np.maximum(by_case @ siblings, 1)).sum(axis=0) + fallback
        return np.asarray(shares / (shares @ siblings))

    return smoothed(counts[:, :-1], smoothed(counts.sum(axis=1), 1 / siblings.sum(axis=0)))
