"""Measures of narration that need no judge."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from scrubin.arrays import Floats
from scrubin.evaluation.bootstrap import resampled_totals
from scrubin.evaluation.narration.references import Clip, Spoken
from scrubin.glossary import Glossary

MEMORY = 30  # Seconds within which three words in a row count as repeated.
MEASURES = ("Term precision %", "Term recall %", "Term F1 %", "Repeated %", "Words a minute")


class _Mention(NamedTuple):
    term: tuple[str, str]
    start: float
    end: float


def _mentions(sentence: Spoken, glossary: Glossary) -> Iterator[_Mention]:
    for found in glossary.find(sentence.text):
        if found.term.kind != "other":
            word = sentence.text.count(" ", 0, found.start)
            yield _Mention((found.term.kind, found.term.name), sentence.starts[word], sentence.ends[word])


def _repeats(sentences: Sequence[Spoken]) -> Iterator[list[bool]]:
    """For each sentence: whether each run of three words was said shortly before."""
    said: dict[tuple[str, ...], float] = {}
    for sentence in sentences:
        words, marks = re.findall(r"\w+", sentence.text.casefold()), []
        for run in zip(words, words[1:], words[2:], strict=False):
            marks.append(sentence.start - said.get(run, -np.inf) <= MEMORY)
            said[run] = sentence.start
        yield marks


def _middle(sentence: Spoken) -> float:
    return (sentence.start + sentence.end) / 2


class Speech:
    """What one side said of one case. `sentences`, `mentions` and `repeats` have an item for each sentence."""

    def __init__(self, sentences: Sequence[Spoken], glossary: Glossary) -> None:
        self.sentences = sorted(sentences, key=_middle)
        self.mentions = [list(_mentions(each, glossary)) for each in self.sentences]
        self.repeats = list(_repeats(self.sentences))
        self._middles = list(map(_middle, self.sentences))
        self._by_term: dict[tuple[str, str], list[_Mention]] = {}
        for mention in sorted(chain(*self.mentions), key=lambda each: each.end):
            self._by_term.setdefault(mention.term, []).append(mention)

    def within(self, clip: Clip) -> slice:
        return slice(bisect_left(self._middles, clip.start), bisect_left(self._middles, clip.end))

    def text(self, clip: Clip) -> str:
        return " ".join(each.text for each in self.sentences[self.within(clip)])

    def delay(self, mention: _Mention, tolerance: float) -> float | None:
        """From the other side's `mention` to the nearest here of the same term, if one is within the tolerance."""
        own = self._by_term.get(mention.term, [])
        at = bisect_right(own, mention.end, key=lambda each: each.end)
        near = [
            each.end - mention.end
            for each in own[max(at - 1, 0) : at + 1]
            if each.start - tolerance <= mention.end and mention.start <= each.end + tolerance
        ]
        return min(near, key=abs, default=None)


class Counts(NamedTuple):
    """Of one clip. Every field but the last adds up over clips."""

    named: int
    named_rightly: int
    wanted: int
    found: int
    runs: int
    repeated: int
    words: int
    seconds: float
    delays: list[float]
    """One for each of the transcript's terms that was found."""


def count(clip: Clip, truth: Speech, said: Speech, tolerance: float) -> Counts:
    """A term may be matched across the clip's edge."""
    own = said.within(clip)
    named = [truth.delay(each, tolerance) for each in chain(*said.mentions[own])]
    wanted = [said.delay(each, tolerance) for each in chain(*truth.mentions[truth.within(clip)])]
    delays, repeats = [each for each in wanted if each is not None], list(chain(*said.repeats[own]))
    return Counts(
        named=len(named),
        named_rightly=len(named) - named.count(None),
        wanted=len(wanted),
        found=len(delays),
        runs=len(repeats),
        repeated=sum(repeats),
        words=sum(len(sentence.starts) for sentence in said.sentences[own]),
        seconds=clip.end - clip.start,
        delays=delays,
    )


def resampled_measures(cases: Sequence[str], counts: Sequence[Counts], seed: int) -> Floats:
    """A row for each of `MEASURES`, as `with_interval` takes it. Naming nothing has no precision, and an F1 of 0."""
    if not counts:
        return np.full((len(MEASURES), 1), np.nan)
    totals = resampled_totals(cases, np.array([each[:-1] for each in counts], float), seed)
    named, named_rightly, wanted, found, runs, repeated, words, seconds = totals.T
    with np.errstate(invalid="ignore", divide="ignore"):
        precision, recall = named_rightly / named, found / wanted
        # Times 0, the recall stays NaN where the transcript has no term.
        f1 = np.where(found * named > 0, 2 * precision * recall / (precision + recall), 0 * recall)
        return np.array([100 * precision, 100 * recall, 100 * f1, 100 * repeated / runs, 60 * words / seconds])
