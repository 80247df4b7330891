"""Writes feedback for each of a trainer's lines under the feedback paper's conditions, from held-out predictions."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from scrubin.coaching.advice import Adviser, Heads, best_advice
from scrubin.coaching.handbook import Example, Handbook
from scrubin.coaching.lexicon import Lexicon
from scrubin.coaching.phrasing import Phrasing
from scrubin.coaching.prompting import Drafter, Request
from scrubin.coaching.vocabulary import Vocabulary
from scrubin.corpus.labels import case_name
from scrubin.engine import Engine
from scrubin.errors import ScrubinError
from scrubin.evaluation.feedback.lines import Line, frames_before, line_of
from scrubin.evaluation.feedback.live import taught_on
from scrubin.evaluation.leaks import perception_notes
from scrubin.events import Advice
from scrubin.glossary import Glossary
from scrubin.language.model import TextModel
from scrubin.mining.context import gloss
from scrubin.mining.induction import induce
from scrubin.mining.reader import Reader
from scrubin.pack import COACH, Pack
from scrubin.progress import progress
from scrubin.teaching.footage import watcher
from scrubin.teaching.lessons import Lesson
from scrubin.teaching.recordings import FEWEST_CASES, check_split, read_recordings
from scrubin.teaching.teacher import Method, Teacher

_GATED = " + gate"


class _Side(NamedTuple):
    """All that was fitted on a training side, and the cases that are scored with it."""

    heads: Heads
    handbook: Handbook
    lessons: Sequence[Lesson]


def _predicted(heads: Heads, lesson: Lesson, time: float) -> tuple[Advice | None, bool]:
    """The likeliest advice for the clip that ends as the trainer starts to speak, and whether it passes the gate."""
    seconds, learned = lesson.footage.seconds, heads.learned
    if int(time) not in seconds:
        return None, False
    rows = np.flatnonzero(np.isin(seconds, [int(time) - 1, int(time)]))  # The gate wants it held for two seconds.
    chances = heads.chances(lesson.footage.clips[rows])
    best, strengths = best_advice(chances, learned.classes, learned.candidates, seconds[rows])
    return learned.candidates[best[-1]], bool(heads.gate.passes(heads.gate.confidences(strengths))[-1])


def _refitted(lessons: Sequence[Lesson], handbook: Handbook, is_induced: bool, seed: int) -> Iterator[_Side]:
    if len({each.case for each in lessons if each.seen}) <= FEWEST_CASES:
        raise ScrubinError(f"too few cases: cross-validating the conditions needs {FEWEST_CASES + 1} with advice")
    for fold in progress(Teacher(lessons, Method(seed=seed)).folds, "Cross-validating by case"):
        training, lexicon = [each for each in lessons if each.case not in fold], handbook.lexicon
        if is_induced:
            ontology = induce([remark for each in training for remark in each.remarks]).ontology
            reader, lexicon = Reader(ontology), Lexicon.of(ontology)
            training = [
                replace(
                    each, remarks=[line.model_copy(update={"triplets": reader(line.text)}) for line in each.remarks]
                )
                for each in training
            ]
        lines = [remark for each in training for remark in each.remarks if len(remark.triplets) == 1]
        examples = [Example(text=each.text, triplet=each.triplets[0].advice) for each in lines]
        yield _Side(
            Teacher(training, Method(seed=seed)).heads(),
            handbook.model_copy(update={"examples": examples, "lexicon": lexicon}),
            [each for each in lessons if each.case in fold],
        )


@dataclass(frozen=True)
class Conditions:
    pack: Pack
    writer: TextModel | None = None
    frames: int = 0
    """How many the baseline is shown. With none it has only the context."""

    def lines(
        self, mined: Path, videos: str | Path | None, is_induced: bool, seed: int
    ) -> tuple[list[Line], list[str]]:
        """Also notes on how the advice was fitted."""
        pack, recordings = self.pack, read_recordings(mined, videos)
        handbook, adviser = Handbook.of(pack) if (pack.folder / COACH).exists() else Handbook(), Adviser.of(pack)
        cases = {case_name(each.case) for each in recordings}
        is_held_out = adviser and not is_induced and not taught_on(adviser, (each.case for each in recordings))
        if not is_held_out:
            check_split(recordings)
        watch = watcher(Engine(pack, narrate=False), adviser.learned.senses if adviser else None)
        lessons = [each.lesson(pack.about.procedure, watch) for each in recordings]
        if adviser and is_held_out:
            sides, note = [_Side(adviser, handbook, lessons)], "are the pack's, taught on other cases."
        else:
            sides = list(_refitted(lessons, handbook, is_induced, seed))
            note = f"were fitted on the training side of each of {len(sides)} folds of whole cases."
        paths = {each.video.stem: each.video for each in recordings}
        lines = [line for side in sides for lesson in side.lessons for line in self._worded(side, lesson, paths)]
        return lines, [f"The advice heads, their gate and the examples {note}", *perception_notes(pack, cases)]

    def _worded(self, side: _Side, lesson: Lesson, videos: Mapping[str, Path]) -> list[Line]:
        procedure, examples = self.pack.about.procedure, side.handbook.examples
        vocabulary = Vocabulary(side.handbook.lexicon, procedure)
        lines = [line_of(remark, lesson.case, procedure.title) for remark in lesson.remarks]
        predicted = [_predicted(side.heads, lesson, line.time or 0) for line in lines]
        said: dict[str, Sequence[str | None]] = {}
        if self.writer:
            drafter = Drafter(self.writer, vocabulary, examples)
            placed = [self._placed(line, side.handbook) for line in lines]
            shown = (
                dict(frames_before(lines, {case_name(lesson.case): videos[lesson.footage.name]}, self.frames))
                if self.frames
                else {}
            )
            baseline = [each._replace(frames=shown.get(row, ())) for row, each in enumerate(placed)]
            said["video + context" if self.frames else "context"] = drafter.drafts(baseline)
            for name, requests in (("triplet", [Request(None)] * len(lines)), ("context + triplet", placed)):
                asked = [each._replace(advice=advice) for each, (advice, _) in zip(requests, predicted, strict=True)]
                drafts = iter(drafter.drafts([each for each in asked if each.advice]))
                said[name] = [next(drafts) if each.advice else None for each in asked]
            said |= _gated("context + triplet", said, predicted)
        phrasing = Phrasing(vocabulary, examples)
        said["pack's wording"] = [phrasing(advice) if advice else None for advice, _ in predicted]
        said |= _gated("pack's wording", said, predicted)
        return [replace(line, said={name: said[name][row] or "" for name in said}) for row, line in enumerate(lines)]

    def _placed(self, line: Line, handbook: Handbook) -> Request:
        known, glossary = handbook.definitions, Glossary.general()
        task = known.tasks.get(line.task) or gloss(line.task, glossary)
        return Request(None, line.procedure, known.procedure or gloss(line.procedure, glossary), line.task, task)


def _gated(
    name: str, said: Mapping[str, Sequence[str | None]], predicted: Sequence[tuple[Advice | None, bool]]
) -> dict[str, Sequence[str | None]]:
    return {name + _GATED: [text if passes else None for text, (_, passes) in zip(said[name], predicted, strict=True)]}
