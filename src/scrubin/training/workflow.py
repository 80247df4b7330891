"""Learns the workflow from phase timelines, and from where in them each instrument first appears."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise

import numpy as np

from scrubin.arrays import Floats, normalised, one_hot
from scrubin.corpus.labels import Case
from scrubin.description import Description
from scrubin.perception.workflow import Workflow
from scrubin.procedure import Procedure, Stage

STAGES = 3  # A chain of this many states makes a phase unlikely to end just after it began.
_UNSEEN_TRANSITION = 0.05  # The pseudo-count that lets any phase follow any other, earlier ones included.
_FROM_THE_START = 0.7  # The share of recordings taken to begin with the operation; the rest begin anywhere.
_FEWEST_VISITS = 3
NEARLY_ALL = 0.8
_IMAGINED_SECONDS = 60.0

Visit = tuple[str | None, str]
"""The phase before, and the phase. Cleaning leads elsewhere before packaging than after it."""


def _stays(case: Case) -> list[tuple[str, float, float]]:
    """Each unbroken run of a phase, with its start and end."""
    onsets = [next(group) for _, group in groupby(case.timeline, lambda entry: entry[1])]
    ends = [time for time, _ in onsets[1:]] + [time + 1 for time, _ in case.timeline[-1:]]
    return [(phase, began, ended) for (began, phase), ended in zip(onsets, ends, strict=True)]


def _first_sightings(cases: list[Case], instrument: str) -> Iterator[tuple[str | None, float]]:
    """For each case that looked for it: the phase in which it first appears, and how far into that phase."""
    for case in cases:
        if case.timeline and any(instrument in label.instruments for label in case.frames):
            time = next((label.time for label in case.frames if label.instruments.get(instrument)), -1.0)
            during = (
                (phase, (time - began) / (ended - began))
                for phase, began, ended in _stays(case)
                if began <= time < ended
            )
            yield next(during, (None, 0.0))


def _awaited(cases: list[Case], procedure: Procedure, visits: list[Visit]) -> Floats:
    """States x instruments: 1 where nearly every case brings that instrument in for the first time."""
    awaits = np.zeros((len(visits), STAGES, len(procedure.instruments)))
    for column, instrument in enumerate(procedure.instruments):
        sightings = list(_first_sightings(cases, instrument))
        for row, (_, phase) in enumerate(visits):
            shares = [share for where, share in sightings if where == phase]
            if len(shares) >= max(_FEWEST_VISITS, NEARLY_ALL * len(sightings)):
                awaits[row, int(STAGES * np.median(shares)), column] = 1
    return awaits.reshape(-1, len(procedure.instruments))


def learn_stages(cases: list[Case], about: Description) -> Workflow:
    """The chain over `about.tracked`. A moment whose step is unknown adds to the stay before it."""
    if about.tracking == "instruments":
        return learn_workflow(cases, about.procedure)
    names = {stage: str(stage) for stage in about.tracked}
    timelines = (
        [(time, names[Stage(phase, step)]) for time, phase, step in case.stages if Stage(phase, step) in names]
        for case in cases
    )
    return learn_workflow([Case("", [], each) for each in timelines], about.procedure, list(names.values()))


def learn_workflow(cases: list[Case], procedure: Procedure, names: list[str] | None = None) -> Workflow:
    """`names` are what the timelines are made of, by default the procedure's phases."""
    names = names or list(procedure.phases)
    stays = [_stays(case) for case in cases if case.timeline]
    orders = [[phase for phase, *_ in each] for each in stays]
    routes: list[list[Visit]] = [list(zip([None, *order], order, strict=False)) for order in orders]
    counts = Counter(visit for route in routes for visit in route)
    # A route that few cases took shares the states of its phase's usual one.
    usual: dict[str, Visit] = {phase: (None, phase) for phase in names}
    usual |= {phase: (before, phase) for (before, phase), _ in reversed(counts.most_common())}
    common = [visit for visit, count in counts.items() if count >= _FEWEST_VISITS]
    visits = list(dict.fromkeys([*usual.values(), *common]))
    index = {visit: visits.index(visit if visit in visits else usual[visit[1]]) for visit in counts}

    phases = np.array([one_hot(phase, names) for _, phase in visits])
    first = _UNSEEN_TRANSITION * (np.arange(len(visits)) < len(usual))
    follows = first * (1 - phases @ phases.T)
    # One imagined visit keeps a phase that the timelines lack possible. It must not outweigh real ones that are short.
    lengths = [ended - began for each in stays for _, began, ended in each]
    imagined = min(_IMAGINED_SECONDS, float(np.mean(lengths or _IMAGINED_SECONDS)))
    seconds, entered = np.full(len(visits), imagined), np.ones(len(visits))
    for route, each in zip(routes, stays, strict=True):
        rows = [index[visit] for visit in route]
        first[rows[0]] += 1
        np.add.at(entered, rows, 1)
        np.add.at(seconds, rows, [ended - began for _, began, ended in each])
        for row, following in pairwise(rows):
            follows[row, following] += 1

    onward = np.eye(len(visits) * STAGES, k=1)
    onward[STAGES - 1 :: STAGES] = 0
    # Where operations end there is no next phase, and the belief stays.
    onward[STAGES - 1 :: STAGES, ::STAGES] = follows / np.maximum(follows.sum(axis=1), entered)[:, None]
    advance = np.repeat(np.minimum(STAGES * entered / seconds, 0.5), STAGES)
    start = np.repeat(normalised(seconds) / STAGES, STAGES) * (1 - _FROM_THE_START)
    start[::STAGES] += _FROM_THE_START * normalised(first)
    return Workflow(
        np.repeat(phases, STAGES, axis=0), start, advance[:, None] * onward, _awaited(cases, procedure, visits)
    )
