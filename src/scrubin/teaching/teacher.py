"""Fits heads, their calibration and the gate, each on other cases than the step before."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from statistics import mode

import numpy as np

from scrubin.arrays import Floats, Indices
from scrubin.coaching.learned.adviser import HEAD_NAMES, NOTHING, Classes, Heads, Learned, best_advice
from scrubin.coaching.learned.clips import INPUTS, Clips
from scrubin.coaching.learned.gate import Gate, Scaling, Trial
from scrubin.coaching.learned.networks import Kind, Model
from scrubin.corpus.labels import public_name
from scrubin.errors import ScrubinError
from scrubin.events import Advice
from scrubin.teaching.lessons import Lesson, agrees
from scrubin.teaching.models import MODELS, fit
from scrubin.teaching.recordings import FEWEST_CASES

_SILENT_FOR_EACH_ADVISED = 10  # Calibration, which sees every clip, puts the share of silence right again.


@dataclass(frozen=True)
class Method:
    model: Kind = "default"
    inputs: tuple[str, ...] = INPUTS
    folds: int = 5
    precision: float = 0.9
    meanings: Floats | None = None
    """See `models.fit`."""
    seed: int = 0

    def __post_init__(self) -> None:
        if self.model not in MODELS:
            raise ScrubinError(f"unknown model {self.model!r}; choose {' or '.join(MODELS)}")
        if not 0 < self.precision < 1:
            raise ScrubinError(f"the precision must be above 0 and below 1, as in 0.9; it is {self.precision}")
        if not 3 <= self.folds <= 10 or not 0 <= self.seed < 2**32:
            raise ScrubinError("give 3 to 10 folds, and a seed from 0 to 4294967295")


def _advice(lessons: Sequence[Lesson]) -> list[tuple[str, Advice]]:
    return [(lesson.case, each) for lesson in lessons for remark in lesson.seen for each in remark.triplets]


def classes_of(lessons: Sequence[Lesson]) -> Classes:
    given = [each for _, each in _advice(lessons)]
    return {slot: [NOTHING, *sorted({getattr(each, slot) for each in given}, key=str)] for slot in HEAD_NAMES}


def numbered(advice: Sequence[Advice | None], classes: Classes) -> dict[str, Indices]:
    return {
        slot: np.array([names.index(getattr(each, slot)) if each else 0 for each in advice], int)
        for slot, names in classes.items()
    }


def candidates_of(lessons: Sequence[Lesson]) -> list[Advice]:
    """What was said in more than one case, with its usual degree. A line heard once may have been misheard."""
    given = _advice(lessons)
    cases = Counter(gist for _, gist in dict.fromkeys((case, each.gist) for case, each in given))
    by_gist = defaultdict(list)
    for _, each in given:
        by_gist[each.gist].append(each)
    found = []
    for gist in [gist for gist, count in cases.items() if count > 1] or cases:  # If nothing was, all of it has to do.
        degrees = {name: mode(getattr(each, name) for each in by_gist[gist]) for name in ("intensity", "criticality")}
        found.append(Advice(**dict(zip(HEAD_NAMES, gist, strict=True)), **degrees))
    # Where trainers more often name a slot too, the fuller advice stands for both.
    return [
        each
        for each in found
        if not any(cases[other.gist] > cases[each.gist] and agrees(other, each) for other in found)
    ]


def trial(lesson: Lesson, chances: dict[str, Floats], classes: Classes, candidates: Sequence[Advice]) -> Trial:
    best, strengths = best_advice(chances, classes, candidates, lesson.footage.seconds)
    return Trial(lesson.footage.seconds, best, strengths, lesson.answers(candidates, best), len(lesson.seen))


def _folds(lessons: Sequence[Lesson], most: int) -> list[list[str]]:
    """The cases are dealt out like cards, those with most remarks first, so that every fold has advice."""
    remarks = Counter(each.case for each in lessons for _ in each.seen)
    if len(remarks) < FEWEST_CASES:
        raise ScrubinError(
            f"too few cases: {len(remarks)} with advice at a time when the pack sees the operation, and scoring by "
            f"case needs {FEWEST_CASES}; check the pack and the lines' times"
        )
    ordered = sorted({each.case for each in lessons}, key=lambda case: (-remarks[case], case))
    count = min(most, len(remarks))
    return [ordered[fold::count] for fold in range(count)]


def _training_clips(lessons: Sequence[Lesson], seed: int) -> tuple[Clips, list[Advice | None]]:
    """Every advised clip and a random choice of the silent ones, each with its advice."""
    advice = [each for lesson in lessons for each in lesson.labelled.advice]
    is_kept = np.array([each is not None for each in advice])
    silent = np.random.default_rng(seed).permutation(np.flatnonzero(~is_kept))
    if not len(silent) and len({each.gist for each in advice if each}) == 1:
        raise ScrubinError("every clip has the same advice and none is silent, so there is only one class")
    is_kept[silent[: _SILENT_FOR_EACH_ADVISED * is_kept.sum()]] = True
    by_lesson = np.split(is_kept, np.cumsum([len(lesson.labelled.rows) for lesson in lessons])[:-1])
    clips = [each.footage.clips[each.labelled.rows[kept]] for each, kept in zip(lessons, by_lesson, strict=True)]
    return Clips.join(clips), list(compress(advice, is_kept))


class Teacher:
    def __init__(self, lessons: Sequence[Lesson], method: Method) -> None:
        self.lessons, self._method = [each for each in lessons if len(each.footage.seconds)], method
        self.classes = classes_of(self.lessons)
        self.folds = _folds(self.lessons, method.folds)
        self._models: dict[frozenset[int], Model] = {}

    def within(self, *folds: int) -> list[Lesson]:
        cases = {case for fold in folds for case in self.folds[fold]}
        return [each for each in self.lessons if each.case in cases]

    def model(self, folds: frozenset[int]) -> Model:
        """Fitted on those folds, and not calibrated."""
        if folds not in self._models:
            method = self._method
            clips, advice = _training_clips(self.within(*folds), method.seed)
            labels = numbered(advice, self.classes)
            counts = {slot: len(names) for slot, names in self.classes.items()}
            self._models[folds] = fit(
                method.model, clips.only(*method.inputs), labels, counts, method.meanings, method.seed
            )
        return self._models[folds]

    def heads(self, without: int | None = None) -> Heads:
        """Nothing in them comes from the fold `without`."""
        folds = frozenset(range(len(self.folds))) - {without}
        held_out = [
            (lesson, self.model(folds - {fold}).chances(lesson.footage.clips))
            for fold in sorted(folds)
            for lesson in self.within(fold)
        ]
        truth = numbered([each for lesson, _ in held_out for each in lesson.labelled.advice], self.classes)
        scalings = {
            slot: Scaling.fit(np.concatenate([raw[slot][each.labelled.rows] for each, raw in held_out]), truth[slot])
            for slot in HEAD_NAMES
        }
        candidates, model = candidates_of(self.within(*folds)), self.model(folds)
        trials = [
            trial(lesson, {slot: scalings[slot](raw[slot]) for slot in HEAD_NAMES}, self.classes, candidates)
            for lesson, raw in held_out
        ]
        learned = Learned(
            kind=model.kind,
            inputs=model.inputs,
            classes=self.classes,
            scalings=scalings,
            candidates=candidates,
            gate=Gate.fit(trials, self._method.precision),
            cases=sorted(public_name(case) for fold in folds for case in self.folds[fold]),
        )
        return Heads(learned, model.tensors)
