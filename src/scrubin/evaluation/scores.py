"""The scores on a pack's card: the pipeline's events against labels. A withheld frame counts as a miss."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from scrubin.corpus.labels import Case, Label
from scrubin.events import Event, Observation, State, Words
from scrubin.metrics import average_precision, calibration_error, macro_auc
from scrubin.narration.terms import Terms
from scrubin.procedure import Activity, Procedure

_FEWEST_FOR_AUC = 10  # Frames of a class.
_LEAST_CONFIDENCE = 0.1  # The many triplets below it would flatter the calibration.
_SHORTEST_APPEARANCE = 3  # Seconds.
_UNLABELLED_BRIDGED = 2  # An appearance carries on over labels that are at most this many seconds apart.

Scores = dict[str, float]
"""A score that the labels cannot support is left out."""


@dataclass(frozen=True)
class Run:
    case: Case
    events: list[Event]

    @cached_property
    def observed(self) -> list[tuple[Label, Observation]]:
        by_second = {event.start: event for event in self.events if isinstance(event, Observation)}
        return [(label, by_second[int(label.time)]) for label in self.case.frames]


def _mean(values: list[float] | list[bool], name: str) -> Scores:
    return {name: float(np.mean(values))} if values else {}


def average_precisions(runs: list[Run], procedure: Procedure) -> Scores:
    observed, found = [pair for run in runs for pair in run.observed], {}
    for name in procedure.instruments:
        own = [(label, seen) for label, seen in observed if name in label.instruments]
        truth = np.array([label.instruments[name] for label, _ in own], bool)
        if truth.any():
            found[name] = average_precision(truth, np.array([seen.instruments.get(name, 0) for _, seen in own]))
    return found


def _triplet_aucs(observed: list[tuple[Label, Observation]]) -> Scores:
    """Over the frames with a single triplet."""
    single = [
        (label.activities[0], seen) for label, seen in observed if label.activities and len(label.activities) == 1
    ]
    scores: Scores = {}
    for slot in Activity._fields if single else ():
        named = [getattr(activity, slot) for activity, _ in single]
        classes = list(dict.fromkeys(named))
        truth = np.array([[each == name for name in classes] for each in named])
        chances = [
            [sum(each.confidence for each in seen.triplets if getattr(each, slot) == name) for name in classes]
            for _, seen in single
        ]
        if (auc := macro_auc(truth, np.array(chances), _FEWEST_FOR_AUC)) is not None:
            scores[f"{slot}_auc"] = auc
    return scores


def _likeliest(chances: dict[str, float]) -> str | None:
    return max(chances, key=chances.__getitem__, default=None)


def _calibration_errors(observed: list[tuple[Label, Observation]], procedure: Procedure) -> Scores:
    with_triplets = {name for name, instrument in procedure.instruments.items() if instrument.does}
    stated = {
        "phase_ece": [
            (max(seen.phases.values()), _likeliest(seen.phases) == label.phase)
            for label, seen in observed
            if label.phase and seen.phases
        ],
        "instrument_ece": [
            (chance, label.instruments[name])
            for label, seen in observed
            for name, chance in seen.instruments.items()
            if name in label.instruments
        ],
        "triplet_ece": [
            (each.confidence, (each.instrument, each.action, each.target) in label.activities)
            for label, seen in observed
            for each in seen.triplets
            if label.activities is not None
            and each.confidence >= _LEAST_CONFIDENCE
            and each.instrument in with_triplets
        ],
    }
    return {name: calibration_error(*zip(*rows, strict=True)) for name, rows in stated.items() if rows}


def perception_scores(runs: list[Run], procedure: Procedure) -> Scores:
    observed = [pair for run in runs for pair in run.observed]
    phases = [_likeliest(seen.phases) == label.phase for label, seen in observed if label.phase]
    steps = [_likeliest(seen.steps) == label.step for label, seen in observed if label.step]
    knows_steps = any(seen.steps for label, seen in observed if label.step)
    return {
        **_mean([seen.view == "inside" for _, seen in observed], "inside"),
        **_mean(list(average_precisions(runs, procedure).values()), "instrument_map"),
        **_mean(phases, "phase_accuracy"),
        **_triplet_aucs(observed),
        **_mean(steps if knows_steps else [], "step_accuracy"),
        **_calibration_errors(observed, procedure),
    }


def appearances(frames: list[Label], instrument: str) -> Iterator[range]:
    """The seconds of each stretch of three or more in which the labels show `instrument`."""
    stretches: list[list[int]] = [[]]
    for label in frames:
        second, present = int(label.time), label.instruments.get(instrument)
        if stretches[-1] and (present is False or second - stretches[-1][-1] > _UNLABELLED_BRIDGED):
            stretches.append([])
        if present:
            stretches[-1].append(second)
    spans = (range(seconds[0], seconds[-1] + 1) for seconds in stretches if seconds)
    return (span for span in spans if len(span) >= _SHORTEST_APPEARANCE)


def _narration_outcomes(run: Run, procedure: Procedure, terms: Terms) -> Iterator[tuple[str, bool]]:
    """A score's name and whether the narrator was right, for each thing that the labels can check."""
    said = {int(event.start): terms.claims(event.text) for event in run.events if isinstance(event, Words)}
    states = [event for event in run.events if isinstance(event, State)]
    named: set[tuple[int, str]] = set()
    for label in run.case.frames:
        second = int(label.time)
        if label.phase:
            phase = next((state.phase for state in reversed(states) if state.start <= second), None)
            yield "state_accuracy", phase == label.phase
        for claim in said.get(second, ()):
            for name in (claim.instrument, claim.target):
                if name and name in label.instruments:
                    named.add((second, name))
                    yield "named_precision", label.instruments[name]
            if label.activities is not None:
                own = [each for each in label.activities if each.instrument == claim.instrument]
                if claim.action:
                    yield "action_precision", any(each.action == claim.action for each in own)
                if claim.target:
                    yield "target_precision", any(each.target == claim.target for each in own)
    for name in procedure.instruments:
        for span in appearances(run.case.frames, name):
            yield "appearances_named", any((second, name) in named for second in span)


def narration_scores(runs: list[Run], procedure: Procedure) -> Scores:
    terms = Terms(procedure)
    outcomes = [each for run in runs for each in _narration_outcomes(run, procedure, terms)]
    scores: Scores = {}
    for name in ("named_precision", "appearances_named", "action_precision", "target_precision", "state_accuracy"):
        if hits := [is_right for score, is_right in outcomes if score == name]:
            scores |= _mean(hits, name) | {f"{name}_count": len(hits)}
    return scores
