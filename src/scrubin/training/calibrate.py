"""Fits the calibration on what the heads made of cases that they were not trained on."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize

from scrubin.arrays import Floats
from scrubin.corpus.labels import Case
from scrubin.description import Description
from scrubin.perception.calibration import Calibration
from scrubin.perception.instruments import InstrumentScaling, Smoother
from scrubin.perception.phase import PhaseEvidence, sighted
from scrubin.perception.sight import Sight
from scrubin.perception.stages import membership, stage_filter
from scrubin.perception.triplets import Activities, TripletEvidence
from scrubin.perception.workflow import Workflow
from scrubin.procedure import Procedure
from scrubin.training.familiarity import as_watched, fit_familiarity
from scrubin.training.heads import stage_truth
from scrubin.training.priors import instrument_usage, usual_activities
from scrubin.training.workflow import NEARLY_ALL, learn_stages

_MOST_CASES = 12  # Plenty for three weights, and each costs a pass of the filter at every step of the search.
_CLIP_FRAMES, _CLIP_STRIDE, _CLIP_WEIGHT = 8, 20, 0.3
_LABEL_NOISE = 0.01  # Caps what one wrong label can cost.
_NEVER = -30.0  # The offset for an instrument that no label shows, whose score means nothing.
# Sparse frames ask for more, but in unbroken video that overrules what has already happened.
_MOST_FOR_SCENE = {"instruments": 0.75, "pictures": 1.5}


@dataclass(frozen=True)
class HeldOut:
    case: Case
    sight: Sight
    summaries: Floats
    """Of every view."""
    quantised: Floats
    """The tuned path's summaries of some of the frames."""

    @property
    def seconds(self) -> list[int]:
        return [int(label.time) for label in self.case.frames]

    def smoothed(self) -> Floats:
        return np.array(list(map(Smoother().update, self.seconds, self.sight.instruments)))


def _best(loss: Callable[[Floats], float], guess: list[float], highest: list[float]) -> Floats:
    bounds = [(0, each) for each in highest]
    return np.asarray(minimize(loss, guess, bounds=bounds, options={"maxiter": 10, "ftol": 1e-4}).x)


def _fit_scaling(held_out: list[HeldOut], cases: list[Case], procedure: Procedure) -> InstrumentScaling:
    logits = np.concatenate([each.smoothed() for each in held_out]).astype(float)
    labels = [label for each in held_out for label in each.case.frames]
    sign_of = {True: 1, False: -1, None: 0}
    signs = np.array([[sign_of[label.instruments.get(name)] for name in procedure.instruments] for label in labels])

    def loss(values: Floats) -> float:
        """Logistic, with a pull towards leaving the scores as they are."""
        slope, offsets = values[0], values[1:]
        errors = np.logaddexp(0, -signs * (slope * logits + offsets))[signs != 0]
        return float(errors.sum() + 5 * np.square(offsets).sum() + (slope - 1) ** 2)

    count = len(procedure.instruments)
    fitted = minimize(loss, [1] + [0] * count, bounds=[(0.05, None)] + [(None, None)] * count).x
    shown = {name for case in cases for label in case.frames for name in label.present}
    offsets = np.where([name in shown for name in procedure.instruments], fitted[1:], _NEVER)
    return InstrumentScaling(fitted[:1], offsets)


def dependable(held_out: list[HeldOut], scaling: InstrumentScaling, procedure: Procedure) -> Floats:
    """1 for each instrument that the filter sights, in nearly every case, in the first phase that has it."""
    sightings, cases = np.zeros((2, len(procedure.instruments)))
    for each in held_out:
        frames, seen = each.case.frames, sighted(scaling.chances(each.smoothed()))
        for column, name in enumerate(procedure.instruments):
            if shown := [row for row, label in enumerate(frames) if label.instruments.get(name)]:
                rows = [row for row in shown if frames[row].phase == frames[shown[0]].phase]
                sightings[column] += seen[rows, column].max() > 0.5
                cases[column] += 1
    # With one imagined miss, since three cases of three prove little.
    return np.asarray(sightings / (cases + 1) >= NEARLY_ALL, float)


def _workflow(cases: list[Case], about: Description, awaitable: Floats) -> Workflow:
    """A phase that waited for an instrument which the heads miss would never end."""
    workflow = learn_stages(cases, about)
    return replace(workflow, awaits=workflow.awaits * awaitable)


class _Replay:
    """Runs the filter over a held-out case, with priors that did not come from it."""

    def __init__(
        self, held: HeldOut, cases: list[Case], about: Description, scaling: InstrumentScaling, awaitable: Floats
    ) -> None:
        others = [case for case in cases if case.name != held.case.name]
        self.held, self._about, self._workflow = held, about, _workflow(others, about, awaitable)
        self._usage, self._usual = instrument_usage(others, about.procedure), usual_activities(others, about.procedure)
        self._rows = list(zip(held.seconds, scaling.chances(held.smoothed()), held.sight.phases, strict=True))
        self._truth = np.array([stage_truth(label, about.tracked) for label in held.case.frames])

    def phases(self, weights: Floats, rows: slice = slice(None)) -> Floats:
        update = stage_filter(self._about, self._workflow, PhaseEvidence(self._usage, weights)).update
        origin = 0 if rows.start is None else self._rows[rows.start][0]
        return np.array([update(second - origin, *evidence) for second, *evidence in self._rows[rows]])

    def triplet_clues(self, activities: Activities, phase_weights: Floats) -> Floats:
        phases = self.phases(phase_weights) @ membership(self._about, "phase")
        return activities.clues(self._usual, phases, self.held.sight.actions, self.held.sight.targets)

    def loss(self, weights: Floats) -> float:
        """Over the whole case, and over short clips of it, as when a recording starts mid-operation."""

        def surprise(rows: slice) -> float:
            return float(-(self._truth[rows] * np.log(self.phases(weights, rows) + _LABEL_NOISE)).sum())

        clips = sum(surprise(slice(start, start + _CLIP_FRAMES)) for start in range(0, len(self._rows), _CLIP_STRIDE))
        return (surprise(slice(None)) + _CLIP_WEIGHT * clips * _CLIP_STRIDE / _CLIP_FRAMES) / len(self._rows)


def _fit_triplet_weights(replays: list[_Replay], phase_weights: Floats, procedure: Procedure) -> Floats:
    activities = Activities(procedure)
    clues = np.concatenate([replay.triplet_clues(activities, phase_weights) for replay in replays])
    labels = [label for replay in replays for label in replay.held.case.frames]
    truth = np.array([[activity in (label.activities or ()) for activity in procedure.activities] for label in labels])

    def loss(weights: Floats) -> float:
        return float(-np.log(activities.given_instrument(clues, weights)[truth]).sum())

    return _best(loss, guess=[1, 0.2, 0.2], highest=[3, 3, 3])


def calibrate(about: Description, held_out: list[HeldOut], cases: list[Case]) -> Calibration:
    """`cases` are those of `held_out`, and any that have only a timeline."""
    procedure = about.procedure
    scaling = _fit_scaling(held_out, cases, procedure)
    awaitable = dependable(held_out, scaling, procedure)
    with_triplets_first = sorted(held_out, key=lambda each: all(one.activities is None for one in each.case.frames))
    replays = [_Replay(held, cases, about, scaling, awaitable) for held in with_triplets_first[:_MOST_CASES]]
    phase_weights = _best(
        lambda weights: sum(replay.loss(weights) for replay in replays),
        guess=[1, 1, 0.5],
        highest=[3, 3, _MOST_FOR_SCENE[about.tracking]],
    )
    return Calibration(
        scaling,
        _workflow(cases, about, awaitable),
        PhaseEvidence(instrument_usage(cases, procedure), phase_weights),
        TripletEvidence(usual_activities(cases, procedure), _fit_triplet_weights(replays, phase_weights, procedure)),
        fit_familiarity(as_watched([each.summaries for each in held_out], [each.quantised for each in held_out])),
    )
