"""Divides a recording into phases, by its chapters, and each of those into one to three steps."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, pairwise

from scrubin.corpus.chapters import Chapter
from scrubin.corpus.labels import Names
from scrubin.corpus.store import Stretch
from scrubin.curation.steps import partition
from scrubin.curation.titles import merge_titles
from scrubin.language.model import TextModel
from scrubin.procedure import Procedure
from scrubin.speech.transcript import Sentence

_UNTITLED_SECONDS = 180  # Where no chapter says what belongs together, a segment is about this long.

_Segment = tuple[float, float, str | None]
"""Its start, its end and its phase."""


def middle(sentence: Sentence) -> float:
    """A sentence belongs where most of it is."""
    return (sentence.start + sentence.end) / 2


def name_phases(
    chapters_by_video: list[list[Chapter]], procedure: Procedure | None, model: TextModel
) -> list[list[Chapter]]:
    """With one title for each phase: the procedure's name for it, or else the commonest among the videos."""
    titles = [[each.title for each in chapters] for chapters in chapters_by_video]
    if procedure:
        names = Names(procedure)
        shared = {title: names.find("phase", title) or title for title in chain(*titles)}
    else:
        shared = merge_titles(titles, model)
    return [[replace(each, title=shared[each.title]) for each in chapters] for chapters in chapters_by_video]


def _untitled(start: float, end: float) -> list[_Segment]:
    pieces = math.ceil((end - start) / _UNTITLED_SECONDS)
    edges = [start + (end - start) * piece / pieces for piece in range(pieces)]
    return [(began, ended, None) for began, ended in pairwise([*edges, end])]


def _segments(chapters: list[Chapter], duration: float) -> Iterator[_Segment]:
    reached = 0.0
    for chapter in chapters:
        if chapter.start < duration:
            yield from _untitled(reached, chapter.start)
            reached = min(chapter.end, duration)
            yield chapter.start, reached, chapter.title
    yield from _untitled(reached, duration)


def stretches(
    actions: list[Sentence], chapters: list[Chapter], duration: float, procedure: Procedure | None, model: TextModel
) -> list[Stretch]:
    """In order, and covering the recording without overlap."""
    phases, found = procedure.phases if procedure else {}, []
    if len(phases) == 1 and not chapters:
        chapters = [Chapter(0, duration, *phases)]
    for start, end, phase in _segments(chapters, duration):
        said = [each for each in actions if start <= middle(each) < end]
        known = {name: step.about for name, step in phases[phase].steps.items()} if phase in phases else {}
        # The first step opens the segment. Sentences that share a time cannot start steps of their own.
        onsets = {
            max(start, said[step.first].start) if step.first else start: step.name
            for step in partition(said, phase or "", model, known)
        }
        edges = pairwise([*sorted(onsets or [start]), end])
        found += [Stretch(start=began, end=ended, phase=phase, step=onsets.get(began)) for began, ended in edges]
    return found
