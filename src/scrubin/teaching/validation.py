"""Scores taught heads on cases that they never saw."""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from scrubin.arrays import Floats, one_hot
from scrubin.coaching.learned.adviser import HEAD_NAMES, Heads
from scrubin.coaching.learned.gate import Operating, operating
from scrubin.corpus.labels import public_name
from scrubin.errors import ScrubinError
from scrubin.progress import progress
from scrubin.teaching.lessons import Lesson
from scrubin.teaching.scores import TEMPTED, HeadScores, Scores, Speaking, error_if_any
from scrubin.teaching.teacher import Teacher, classes_of, numbered, trial

_CURVE = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)


def _scores(pairs: Sequence[tuple[Heads, Lesson]]) -> Scores:
    """Every labelled clip counts, silent ones included."""
    lessons = [lesson for _, lesson in pairs]
    known, shown = pairs[0][0].learned.classes, classes_of(lessons)
    classes = {head: list(dict.fromkeys(known[head] + shown[head])) for head in HEAD_NAMES}
    # A class that teaching never showed has no chance.
    widening = {head: np.array([one_hot(each, classes[head]) for each in known[head]]) for head in HEAD_NAMES}
    rows: dict[str, list[Floats]] = defaultdict(list)
    gated: dict[str, list[Operating]] = defaultdict(list)
    trials = []
    for heads, lesson in pairs:
        if (case := public_name(lesson.case)) in heads.learned.cases:
            raise ScrubinError(f"the case {lesson.case} is on both sides of the split: the advice was taught on it")
        chances = heads.chances(lesson.footage.clips)
        for head in HEAD_NAMES:
            rows[head].append(chances[head][lesson.labelled.rows] @ widening[head])
        trials.append(heads.gate.calibrated(trial(lesson, chances, known, heads.learned.candidates)))
        gated[case].append(operating(trials[-1:], heads.gate.threshold or math.inf))
    advice = [each for lesson in lessons for each in lesson.labelled.advice]
    labels = numbered(advice, classes)
    confidences = np.concatenate([each.strengths for each in trials])
    is_right, is_tempted = np.concatenate([each.answers >= 0 for each in trials]), confidences >= TEMPTED
    return Scores(
        clips=len(advice),
        heads={head: HeadScores.of(labels[head], np.concatenate(rows[head]), classes[head]) for head in HEAD_NAMES},
        gate=Speaking.of([each for parts in gated.values() for each in parts]),
        confidence_ece=error_if_any(confidences[is_tempted], is_right[is_tempted]),
        curve={str(threshold): Speaking.of([operating(trials, threshold)]) for threshold in _CURVE},
        cases={case: Speaking.of(gated[case]) for case in sorted(gated)},
    )


def score(heads: Heads, lessons: Sequence[Lesson]) -> Scores:
    """Taught heads, such as a pack's `Adviser`, on new cases."""
    if not (pairs := [(heads, each) for each in lessons if len(each.footage.seconds)]):
        raise ScrubinError("the pack sees the operation in none of the cases to be scored")
    return _scores(pairs)


def by_fold(teacher: Teacher) -> Scores:
    """Each fold by heads, calibration, candidates and a threshold that all come from the other folds."""
    heads = [teacher.heads(without=fold) for fold in progress(range(len(teacher.folds)), "Cross-validating by case")]
    return _scores([(each, lesson) for fold, each in enumerate(heads) for lesson in teacher.within(fold)])
