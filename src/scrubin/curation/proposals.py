"""Finds the stretches of a sentence that sound like a glossary term and may safely become it."""

import math
import re
from collections.abc import Collection, Iterator, Sequence
from functools import cache, lru_cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist, extract

from scrubin.curation.meaning import keeps_meaning
from scrubin.curation.sounds import length, likeness, likeness_at_most, likeness_of_words, outline, sound_of
from scrubin.glossary import Glossary, Term
from scrubin.language.embedding import everyday_words

_LONGEST = 4  # Words in a stretch.
_GRAMMAR, _ORDINARY, _COMMON, _UNKNOWN = 150, 3000, 10_000, 60_000  # Ranks by frequency.
_NEAR_OUTLINE = 0.59  # The likeness of outlines below which a term is not looked at.
_CHANCE = 0.73  # The likeness that some term has to almost any word.
_ODD = 0.66  # A word that English lacks needs less.
_VERB = 0.88  # A verb needs more, since some verb fits wherever a sentence is garbled.
_NEW = 0.81  # So does a term that the transcript has nowhere else.
_CLEAR_LEAD = 0.03  # Of a term over the nearest everyday word.
_WORTH_ASKING = 0.5  # The least promise.


class Proposal(NamedTuple):
    """`words` would replace the sentence's words from `first` up to `end`."""

    first: int
    end: int
    words: tuple[str, ...]
    likeness: float
    is_respaced: bool
    """Whether it is much the same sound, cut into other words."""
    promise: float
    """Grows with the length of the match, the rarity of what was heard, and the term's use elsewhere."""


class _Target(NamedTuple):
    words: tuple[str, ...]
    sound: str
    is_in_use: bool
    is_plural: bool
    is_verb: bool


@lru_cache(maxsize=50_000)
def _rank(word: str) -> int:
    """By frequency, of its rarest hyphenated part. An inflection takes its root's, but never counts as grammar."""
    known = everyday_words()
    ranks = []
    for part in re.sub(r"'\w*", "", word).split("-"):
        roots = [re.sub(r"(?:(?<=(.))\1)?(s|es|ed|ers?|ing|ly)$", ending, part) for ending in ("", "e", r"\1")]
        roots.append(re.sub("ie[sd]$", "y", part))
        ranks.append(known.get(part) or min(max(known.get(root, _UNKNOWN), _GRAMMAR) for root in (part, *roots)))
    return max(ranks)


@cache
def _common_outlines() -> dict[str, str]:
    common = (word for word, rank in everyday_words().items() if rank < _COMMON and len(word) > 2)
    return {word: outline(sound_of(word)) for word in common}


class Proposer:
    """`in_use` are the terms that the transcript spells correctly somewhere."""

    def __init__(self, glossary: Glossary, in_use: Collection[Term] = ()) -> None:
        self._glossary, targets = glossary, {}
        for term in sorted(glossary.terms, key=lambda term: term in in_use):  # One in use wins a shared spelling.
            for spelling in term.spellings:
                is_plural = spelling.endswith("s") and spelling not in (term.name, *term.forms)
                if sound := sound_of(spelling):
                    targets[spelling.lower()] = _Target(
                        tuple(spelling.split()), sound, term in in_use, is_plural, term.kind == "action"
                    )
        self._targets = list(targets.values())
        self._outlines = [outline(target.sound) for target in self._targets]
        self._words_of_terms = {word for spelling in targets for word in spelling.split()}

    def __call__(self, written: Sequence[str]) -> list[Proposal]:
        """The most promising first. `written` are a sentence's words, with their punctuation."""
        words = [re.sub(r"^\W+|\W+$", "", each).lower().replace("\u2019", "'") for each in written]
        spans = [
            (first, end)
            for first in range(len(words))
            for end in range(first + 1, min(first + _LONGEST, len(words)) + 1)
            if all(words[first:end]) and not re.search(r"\W | \W", " ".join(written[first:end]))
        ]
        sounds = [sound_of(" ".join(words[first:end])) for first, end in spans]
        terms = self._terms(written)
        found = (self._proposal(words, terms, *spans[index], target) for index, target in self._candidates(sounds))
        # Of those that make the same change, the most promising comes last and so stays.
        ranked = sorted(filter(None, found), key=lambda each: each.promise)
        best = {(each.first, each.end, each.words): each for each in ranked}
        return sorted(best.values(), key=lambda each: -each.promise)

    def _candidates(self, sounds: list[str]) -> Iterator[tuple[int, _Target]]:
        """Each sound's index, with each target that two quick comparisons cannot rule out."""
        outlines = list(map(outline, sounds))
        near = cdist(outlines, self._outlines, scorer=Levenshtein.normalized_similarity, score_cutoff=_NEAR_OUTLINE)
        for row, column in np.argwhere(near).tolist():
            target = self._targets[column]
            if likeness_at_most(sounds[row], target.sound) >= _likeness_needed(target, _UNKNOWN):
                yield row, target

    def _terms(self, written: Sequence[str]) -> list[range]:
        """The words that already spell a term."""
        starts = list(accumulate((len(word) + 1 for word in written), initial=0))
        return [
            range(int(np.searchsorted(starts, each.start, "right")) - 1, int(np.searchsorted(starts, each.end)))
            for each in self._glossary.find(" ".join(written))
        ]

    def _proposal(self, words: list[str], terms: list[range], first: int, end: int, target: _Target) -> Proposal | None:
        """For `words[first:end]`, less any words at either end that the term has too."""
        whole, meant = sound_of(" ".join(words[first:end])), target.words
        while first < end and meant and words[first] == meant[0].lower():
            first, meant = first + 1, meant[1:]
        while first < end and meant and words[end - 1] == meant[-1].lower():
            end, meant = end - 1, meant[:-1]
        heard, is_anchored = words[first:end], len(meant) < len(target.words)
        rarity = max(map(self._rarity, heard), default=0)
        if not meant or rarity < _GRAMMAR:
            return None
        is_grammar = [_rank(word) < _GRAMMAR for word in heard]
        if target.is_plural and (is_grammar[-1] or not whole.endswith(("s", "z"))):
            return None
        if target.is_verb and len(heard) > 1 and rarity < _UNKNOWN:
            return None
        if (overall := likeness(whole, target.sound)) < _likeness_needed(target, rarity):
            return None
        if (promise := _promise(target, overall, rarity, is_grammar) + is_anchored) < _WORTH_ASKING:
            return None
        # A term may go only as one piece of a longer word that was heard in pieces.
        is_in_pieces = len(meant) == 1 and len(heard) - sum(is_grammar) > 1
        if any(term.start < end and first < term.stop and not (is_in_pieces and len(term) == 1) for term in terms):
            return None
        if len(heard) == 1 and heard[0] in self._words_of_terms:
            return None
        if not keeps_meaning(heard, [each.lower() for each in meant]):
            return None
        # A judge prefers any real word to one that English lacks, so there the sound alone must single the term out.
        is_lone_non_word = len(heard) == 1 and rarity == _UNKNOWN and not is_anchored
        if is_lone_non_word and self._everyday_likeness(whole) > overall - _CLEAR_LEAD:
            return None
        alike = likeness_of_words(heard, meant)
        is_respaced = len(heard) != len(meant) and alike >= _VERB and not any(is_grammar)
        return Proposal(first, end, meant, (alike + overall) / 2, is_respaced, promise)

    def _rarity(self, word: str) -> int:
        """A word of some term is ordinary here, however rare it is in English."""
        return min(_rank(word), _ORDINARY) if word in self._words_of_terms else _rank(word)

    def _everyday_likeness(self, sound: str) -> float:
        """Of the nearest common word that is no term."""
        near = extract(outline(sound), _common_outlines(), scorer=Levenshtein.normalized_similarity, limit=60)
        return max((likeness(sound, sound_of(word)) for *_, word in near if not self._glossary.get(word)), default=0)


def _likeness_needed(target: _Target, rarity: int) -> float:
    needed = _ODD if rarity == _UNKNOWN else _VERB if target.is_verb else _CHANCE
    return needed if target.is_in_use else max(needed, _NEW)


def _promise(target: _Target, alike: float, rarity: int, is_grammar: list[bool]) -> float:
    sound = 1.5 * min(length(target.sound), 8) * (alike - _CHANCE)
    heard = 0.8 * math.log10(rarity / _ORDINARY) - 0.3 * sum(is_grammar) - 0.5 * is_grammar[0]
    return sound + heard + 0.9 * target.is_in_use - 0.6 * target.is_verb
