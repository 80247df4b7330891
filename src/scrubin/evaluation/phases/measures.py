"""The measures of one case, as fractions. NaN marks a class that the case's truth does not have."""

from dataclasses import dataclass

import numpy as np
from rapidfuzz.distance import Levenshtein

from scrubin.arrays import Floats
from scrubin.evaluation.phases.alignment import NOTHING, Aligned, Segments

OVERLAPS = (10, 25, 50)


@dataclass(frozen=True)
class Measures:
    overall: dict[str, float]
    by_class: dict[str, Floats]
    delays: Floats
    """Seconds from each true transition to the predicted one: negative if early, NaN if there was none."""
    seconds: float
    silent_seconds: float


def _segmental(truth: Segments, predicted: Segments, first_time: float) -> tuple[dict[str, float], Floats]:
    """As Lea et al. (2017): a predicted segment claims the true one that it overlaps most, and each counts once."""
    best, claimed, delays = np.zeros(len(predicted.classes)), np.zeros(len(predicted.classes), int), []
    for index, (label, start, end, time) in enumerate(zip(*truth, strict=True)):
        during = np.arange(np.searchsorted(predicted.ends, start, "right"), np.searchsorted(predicted.starts, end))
        alike = during[predicted.classes[during] == label]
        starts, ends = predicted.starts[alike], predicted.ends[alike]
        shared = np.minimum(ends, end) - np.maximum(starts, start)
        overlaps = shared / (np.maximum(ends, end) - np.minimum(starts, start))
        claimed[alike[overlaps > best[alike]]] = index
        best[alike] = np.maximum(best[alike], overlaps)
        if time > first_time:
            delays.append(predicted.times[alike[0]] - time if len(alike) else np.nan)
    count = len(truth.classes) + len(predicted.classes)
    scores = {"edit": Levenshtein.normalized_similarity(truth.classes.tolist(), predicted.classes.tolist())}
    for least in OVERLAPS:
        scores[f"f1@{least}"] = 2 * len(set(claimed[best >= least / 100].tolist())) / max(count, 1)
    return scores if len(truth.classes) else dict.fromkeys(scores, np.nan), np.array(delays, float)


def measure(aligned: Aligned, classes: int, relaxed: float = 0) -> Measures:
    """Relaxing the boundaries changes only the measures that count moments, not those that count segments."""
    frames = aligned.relaxed(relaxed) if relaxed else aligned
    is_right = frames.truth == frames.predicted
    true, said, both = (
        np.bincount(labels - NOTHING, weights, classes + 1)[1:]
        for labels, weights in (
            (frames.truth, frames.lengths),
            (frames.predicted, frames.lengths),
            (frames.truth, frames.lengths * is_right),
        )
    )
    wholes = {"precision": said, "recall": true, "jaccard": true + said - both}
    by_class = {name: np.where(true > 0, both / np.maximum(whole, 1), np.nan) for name, whole in wholes.items()}
    segments = aligned.segments(aligned.truth), aligned.segments(aligned.predicted)
    segmental, delays = _segmental(*segments, aligned.starts[0] * aligned.tick)
    silent = aligned.lengths[(aligned.predicted == NOTHING) & (aligned.truth != NOTHING)]
    overall = {"accuracy": float(np.average(is_right, weights=frames.lengths)), **segmental}
    return Measures(
        overall, by_class, delays, float(aligned.lengths.sum() * aligned.tick), float(silent.sum() * aligned.tick)
    )
