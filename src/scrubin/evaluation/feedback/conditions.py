"""Writes feedback for each of a trainer's lines under the feedback paper's conditions, from held-out predictions."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from scrubin.coaching.config import CoachConfig, Example, Lexicon
from scrubin.coaching.learned.adviser import Adviser, Heads, best_advice
from scrubin.coaching.vocabulary import Vocabulary
from scrubin.coaching.wording.drafting import Drafter, Request
from scrubin.coaching.wording.phrasing import Phrasing
from scrubin.corpus.labels import case_name
from scrubin.engine import Engine
from scrubin.errors import ScrubinError
from scrubin.evaluation.feedback.lines import Line, frames_before, line_of
from scrubin.evaluation.feedback.live import taught_on
from scrubin.events import Advice
from scrubin.glossary import Glossary
from scrubin.language.model import TextModel
from scrubin.mining.context import gloss
from scrubin.mining.induction import induce
from scrubin.mining.reader import Reader
from scrubin.pack import Pack
from scrubin.progress import progress
from scrubin.teaching.footage import Watcher
from scrubin.teaching.lessons import Lesson
from scrubin.teaching.recordings import FEWEST_CASES, check_split, read_recordings
from scrubin.teaching.teacher import Method, Teacher


class _Side(NamedTuple):
    """All that was fitted on a training side, and the cases that are scored with it."""

    heads: Heads
    config: CoachConfig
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


def _mined_again(lesson: Lesson, reader: Reader) -> Lesson:
    remarks = [each.model_copy(update={"triplets": reader(each.text)}) for each in lesson.remarks]
    return replace(lesson, remarks=[each for each in remarks if each.triplets])


def _refitted(lessons: Sequence[Lesson], config: CoachConfig, is_induced: bool, seed: int) -> Iterator[_Side]:
    if len({each.case for each in lessons if each.seen}) <= FEWEST_CASES:
        raise ScrubinError(f"too few cases: cross-validating the conditions needs {FEWEST_CASES + 1} with advice")
    for fold in progress(Teacher(lessons, Method(seed=seed)).folds, "Cross-validating by case"):
        training, lexicon = [each for each in lessons if each.case not in fold], config.lexicon
        if is_induced:
            ontology = induce([remark for each in training for remark in each.remarks]).ontology
            reader, lexicon = Reader(ontology), Lexicon.of(ontology)
            training = [_mined_again(each, reader) for each in training]
        lines = [remark for each in training for remark in each.remarks if len(remark.triplets) == 1]
        examples = [Example(text=each.text, triplet=each.triplets[0].advice) for each in lines]
        yield _Side(
            Teacher(training, Method(seed=seed)).heads(),
            config.model_copy(update={"examples": examples, "lexicon": lexicon}),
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
        config, adviser = CoachConfig.of(pack), Adviser.of(pack)
        is_held_out = adviser and not is_induced and not taught_on(adviser, (each.case for each in recordings))
        if not is_held_out:
            check_split(recordings)
        watch = Watcher(Engine(pack, narrate=False), adviser.learned.extractors if adviser else None)
        lessons = [each.lesson(pack.about.procedure, watch) for each in recordings]
        if adviser and is_held_out:
            sides, note = [_Side(adviser, config, lessons)], "are the pack's, taught on other cases."
        else:
            sides = list(_refitted(lessons, config, is_induced, seed))
            note = f"were fitted on the training side of each of {len(sides)} folds of whole cases."
        paths = {each.video.stem: each.video for each in recordings}
        lines = [line for side in sides for lesson in side.lessons for line in self._worded(side, lesson, paths)]
        notes = [f"The advice heads, their gate and the examples {note}"]
        if shut := sum(side.heads.gate.threshold is None for side in sides):
            notes.append(f"{shut} of {len(sides)} gates let nothing through: no threshold was precise enough.")
        return lines, notes

    def _worded(self, side: _Side, lesson: Lesson, videos: Mapping[str, Path]) -> list[Line]:
        procedure, examples = self.pack.about.procedure, side.config.examples
        vocabulary = Vocabulary(side.config.lexicon, procedure)
        lines = [line_of(remark, lesson.case, procedure.title) for remark in lesson.remarks]
        predicted = [_predicted(side.heads, lesson, line.time or 0) for line in lines]
        advice = [each for each, _ in predicted]

        def gated(texts: Sequence[str | None]) -> list[str | None]:
            return [text if passes else None for text, (_, passes) in zip(texts, predicted, strict=True)]

        said: dict[str, Sequence[str | None]] = {}
        if self.writer:
            drafter = Drafter(self.writer, vocabulary, examples)
            placed = [self._placed(line, side.config) for line in lines]
            if self.frames:
                shown = dict(frames_before(lines, {case_name(lesson.case): videos[lesson.footage.name]}, self.frames))
                pictured = [each._replace(frames=shown[row]) for row, each in enumerate(placed)]
                said["video + context"] = drafter.drafts(pictured)
            else:
                said["context"] = drafter.drafts(placed)
            said["triplet"] = _advised(drafter, [Request(None)] * len(lines), advice)
            said["context + triplet"] = _advised(drafter, placed, advice)
            said["context + triplet + gate"] = gated(said["context + triplet"])
        phrasing = Phrasing(vocabulary, examples)
        said["pack's wording"] = [phrasing(each) if each else None for each in advice]
        said["pack's wording + gate"] = gated(said["pack's wording"])
        return [replace(line, said={name: said[name][row] or "" for name in said}) for row, line in enumerate(lines)]

    def _placed(self, line: Line, config: CoachConfig) -> Request:
        known, glossary = config.definitions, Glossary.general()
        task = known.tasks.get(line.task) or gloss(line.task, glossary)
        return Request(None, line.procedure, known.procedure or gloss(line.procedure, glossary), line.task, task)


def _advised(drafter: Drafter, requests: Sequence[Request], advice: Sequence[Advice | None]) -> list[str | None]:
    """Where nothing was predicted, nothing is asked."""
    asked = {row: requests[row]._replace(advice=each) for row, each in enumerate(advice) if each}
    drafts = dict(zip(asked, drafter.drafts(list(asked.values())), strict=True))
    return [drafts.get(row) for row in range(len(advice))]
