"""The measures of one case, as fractions. NaN marks a class that the case's truth does not have."""

from dataclasses import dataclass

import numpy as np
from rapidfuzz.distance import Levenshtein

from scrubin.arrays import Floats, Indices
from scrubin.evaluation.phases.alignment import NOTHING, Aligned, Segments

OVERLAPS = (10, 25, 50)  # Intersection over union, in percent, at which a segment counts as found.


@dataclass(frozen=True)
class Measures:
    overall: dict[str, float]
    by_class: dict[str, Floats]
    delays: Floats
    """Seconds from each true transition to the predicted one: negative if early, NaN if there was none."""
    seconds: float
    silent_seconds: float


def _overlapping(truth: Segments, predicted: Segments) -> list[Indices]:
    """For each true segment, the predicted ones of its class that overlap it."""
    firsts = np.searchsorted(predicted.ends, truth.starts, "right")
    during = map(np.arange, firsts, np.searchsorted(predicted.starts, truth.ends))
    return [rows[predicted.classes[rows] == label] for rows, label in zip(during, truth.classes, strict=True)]


def _segmental(truth: Segments, predicted: Segments, overlapping: list[Indices]) -> dict[str, float]:
    """As Lea et al. (2017): a predicted segment claims the true one that it overlaps most, and each counts once."""
    best, claimed = np.zeros(len(predicted.classes)), np.zeros(len(predicted.classes), int)
    for index, (start, end, rows) in enumerate(zip(truth.starts, truth.ends, overlapping, strict=True)):
        starts, ends = predicted.starts[rows], predicted.ends[rows]
        shared = np.minimum(ends, end) - np.maximum(starts, start)
        overlaps = shared / (np.maximum(ends, end) - np.minimum(starts, start))
        claimed[rows[overlaps > best[rows]]] = index
        best[rows] = np.maximum(best[rows], overlaps)
    count = len(truth.classes) + len(predicted.classes)
    scores = {"edit": Levenshtein.normalized_similarity(truth.classes.tolist(), predicted.classes.tolist())}
    for least in OVERLAPS:
        scores[f"f1@{least}"] = 2 * len(np.unique(claimed[best >= least / 100])) / max(count, 1)
    return scores if len(truth.classes) else dict.fromkeys(scores, np.nan)


def _by_class(aligned: Aligned, classes: int) -> dict[str, Floats]:
    def ticks_of(labels: Indices, lengths: Indices) -> Floats:
        is_named = labels != NOTHING
        return np.bincount(labels[is_named], lengths[is_named], classes).astype(float)

    true, said = ticks_of(aligned.truth, aligned.lengths), ticks_of(aligned.predicted, aligned.lengths)
    both = ticks_of(aligned.truth, aligned.lengths * (aligned.truth == aligned.predicted))
    wholes = {"precision": said, "recall": true, "jaccard": true + said - both}
    return {name: np.where(true > 0, both / np.maximum(whole, 1), np.nan) for name, whole in wholes.items()}


def measure(aligned: Aligned, classes: int, relaxed: float) -> Measures:
    """Relaxing the boundaries changes only the measures that count moments, not those that count segments."""
    moments = aligned.relaxed(relaxed) if relaxed else aligned
    accuracy = float(np.average(moments.truth == moments.predicted, weights=moments.lengths))
    truth, predicted = aligned.segments(aligned.truth), aligned.segments(aligned.predicted)
    overlapping = _overlapping(truth, predicted)
    delays = np.array([predicted.times[rows[0]] if len(rows) else np.nan for rows in overlapping]) - truth.times
    is_silent = (aligned.predicted == NOTHING) & (aligned.truth != NOTHING)
    return Measures(
        overall={"accuracy": accuracy, **_segmental(truth, predicted, overlapping)},
        by_class=_by_class(moments, classes),
        delays=delays[truth.starts > 0],  # The start of the labels is no transition.
        seconds=float(aligned.lengths.sum() * aligned.tick),
        silent_seconds=float(aligned.lengths[is_silent].sum() * aligned.tick),
    )
