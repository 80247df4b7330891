"""Divides a recording into phases, by its chapters, and each of those into one to three steps."""

import math
from collections.abc import Iterator
from itertools import pairwise

from scrubin.corpus.chapters import Chapter
from scrubin.corpus.labels import Names
from scrubin.corpus.store import Stretch
from scrubin.curation.steps import partition
from scrubin.language.model import TextModel
from scrubin.procedure import Procedure
from scrubin.speech.transcript import Sentence

_UNTITLED_SECONDS = 180  # Where no chapter says what belongs together, a segment is about this long.


def middle(sentence: Sentence) -> float:
    """A sentence belongs where most of it is."""
    return (sentence.start + sentence.end) / 2


def _segments(chapters: list[Chapter], duration: float) -> Iterator[tuple[float, float, str | None]]:
    reached = 0.0
    for chapter in (*(each for each in chapters if each.start < duration), Chapter(duration, duration, "")):
        pieces = math.ceil((gap := chapter.start - reached) / _UNTITLED_SECONDS)
        edges = [reached + gap * piece / pieces for piece in range(pieces)] + [chapter.start]
        yield from ((start, end, None) for start, end in pairwise(edges))
        reached = min(chapter.end, duration)
        if chapter.title:
            yield chapter.start, reached, chapter.title


def phase_named(title: str, procedure: Procedure | None) -> str:
    """The procedure's name for a chapter, if it has one."""
    return (procedure and Names(procedure).find("phase", title)) or title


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
