"""Finds every verb of a text that could be taken for an order.

The miner gives its best guess at what was meant. Safety needs the worst case, so here whatever is in doubt is an order.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from enum import Enum, auto
from itertools import takewhile
from typing import NamedTuple

from scrubin.coaching.config import SLOTS, Slot
from scrubin.coaching.vocabulary import ARTICLES, Vocabulary
from scrubin.mining.words import Phrase, inflections, plural, words_of

BEFORE_ORDER, BEFORE_ONGOING = ("do not", "never", "must not", "should not"), ("stop", "avoid", "no more")
"""The only prohibitions that count as plain: "never cut", and "stop cutting"."""
_TURNING_WORDS = {"not", "no", "never", "why"}
"""One of these can turn a sentence around: "don't stop cutting", "why stop cutting"."""
_PROHIBITIONS = BEFORE_ORDER + BEFORE_ONGOING
# After a prohibition, these allow a little.
_OF_DEGREE = {"so", "too", "as", "just", "only", "much", "unless", "without", "except"}
_BEFORE_COMMAND = {".", ",", "-", "and", "but", "then", "now", "next", "first", "please", "just", "also", "gently"}
_AFTER_OBJECT = {".", ",", "-", "without", "away", "not", "before", "while"}
_OF_CHANCE = {"can", "could", "may", "might", "will", "would"}

_Meanings = frozenset[tuple[Slot, str]]


class Mood(Enum):
    ORDERED = auto()
    FORBIDDEN = auto()
    LIMITED = auto()
    """As in "don't pull so hard", which both forbids and allows."""
    MENTIONED = auto()
    """As in "before you cut"."""


class Use(NamedTuple):
    """One verb of a text. A word may have several meanings, so each slot is a set."""

    verb: str
    mood: Mood
    instruments: set[str]
    actions: set[str]
    targets: set[str]


class _Piece(NamedTuple):
    """A term of the vocabulary, a prohibition, or one other word."""

    text: str
    meanings: _Meanings = frozenset()

    def names(self, slot: Slot) -> set[str]:
        return {name for kind, name in self.meanings if kind == slot}

    @property
    def prohibits(self) -> bool:
        return self.text in _PROHIBITIONS and not self.meanings


def sentences(text: str) -> list[str]:
    return [each for each in re.split(r"(?<=[.!?])\s+", text.strip()) if each]


def plain_phrases(phrases: set[Phrase]) -> set[Phrase]:
    """Without any mined mention that has swallowed a negation, which has to stay in sight."""
    return set(filter(_TURNING_WORDS.isdisjoint, phrases))


def forms(slot: Slot, phrase: Phrase) -> Iterator[Phrase]:
    """A verb with its inflections, or a noun with its plural."""
    yield phrase
    if slot == "action":
        for form, kind in inflections(phrase[0]):  # "Clipped" only describes, but "can be clipped" allows.
            yield *(("be", form) if kind == "past" else (form,)), *phrase[1:]
    else:
        yield *phrase[:-1], plural(phrase[-1])


def _named(pieces: list[_Piece], slot: Slot) -> set[str]:
    return {name for piece in pieces for name in piece.names(slot)}


def _prohibition_length(words: Phrase) -> int:
    """Of the one that `words` begin with, or 0."""
    return next((length for length in (2, 1) if " ".join(words[:length]) in _PROHIBITIONS), 0)


def _goes_on(piece: _Piece) -> bool:
    """Whether it still belongs to the verb before it."""
    return piece.text not in _AFTER_OBJECT and not piece.names("action")


def _terms_of(vocabulary: Vocabulary) -> dict[Phrase, set[tuple[Slot, str]]]:
    """All that each form of each phrase may mean."""
    terms = defaultdict(set)
    for slot in SLOTS:
        for name in vocabulary.names(slot):
            for phrase in plain_phrases(vocabulary.all_words(slot, name)):
                for form in forms(slot, phrase):
                    terms[form].add((slot, name))
                    if slot == "target":  # "The duct" may be any duct.
                        terms[form[-1:]].add((slot, name))
    return dict(terms)


class VerbFinder:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._terms = _terms_of(vocabulary)
        # Those that mean an action wherever they stand, unlike a trainer's mention.
        self._sure_verbs = {
            " ".join(form)
            for name in vocabulary.names("action")
            for phrase in vocabulary.possible_words("action", name, with_mentions=False)
            for form in forms("action", phrase)
        }
        self._longest = max(map(len, self._terms), default=1)

    def prohibits(self, text: str) -> bool:
        return any(piece.prohibits for piece in self._pieces(text))

    def uses(self, text: str, advised: str | None) -> Iterator[Use]:
        """Of the vocabulary's actions, wherever they stand.

        A trainer's mention counts only in the sentence that gives the `advised` action: "take" may mean cut, but
        teaching that must not make an order of "take your bearings".
        """
        for pieces in map(self._pieces, sentences(text)):
            verbs = [
                index
                for index, piece in enumerate(pieces)
                if (actions := piece.names("action")) and (piece.text in self._sure_verbs or advised in actions)
            ]
            instruments, mood = _named(pieces, "instrument"), Mood.ORDERED
            for index, following in zip(verbs, [*verbs[1:], len(pieces)], strict=False):
                verb = pieces[index]
                if not (index - 2 in verbs and pieces[index - 1].text == "or"):  # "Never cut or burn" is one mood.
                    mood = _mood(pieces, index)
                first = 0 if verb.text.startswith("be ") else index + 1  # A passive follows its target.
                yield Use(verb.text, mood, instruments, verb.names("action"), _named(pieces[first:following], "target"))
            if advised in _named(pieces, "action"):
                advised = None

    def commands(self, text: str) -> Iterator[Use]:
        """The first word of each clause, which is its verb if it is a command, with the targets after it."""
        for pieces in map(self._pieces, sentences(text)):
            for index, piece in enumerate(pieces):
                if piece.text in _OF_CHANCE:  # "It may slip and tear the duct" only warns.
                    break
                is_first = index == 0 or pieces[index - 1].text in _BEFORE_COMMAND
                clause = takewhile(_goes_on, pieces[index + 1 :])
                if is_first and (targets := _named(list(clause), "target")):
                    yield Use(piece.text, Mood.ORDERED, _named(pieces, "instrument"), piece.names("action"), targets)

    def _pieces(self, sentence: str) -> list[_Piece]:
        words, found = tuple(word.text for word in words_of(sentence)), list[_Piece]()
        while words:
            length, meanings = self._term(words)
            if opener := _prohibition_length(words):
                is_before_verb = any(slot == "action" for slot, _ in self._term(words[opener:])[1])
                if is_before_verb or not meanings:  # "Stop" may be an action of its own.
                    length, meanings = opener, frozenset()
            if found and found[-1].text in ARTICLES:  # "The clips" is no verb.
                meanings = frozenset(each for each in meanings if each[0] != "action") or meanings
            found.append(_Piece(" ".join(words[:length]), meanings))
            words = words[length:]
        return found

    def _term(self, words: Phrase) -> tuple[int, _Meanings]:
        """The longest one that `words` begin with."""
        length = next((n for n in range(min(self._longest, len(words)), 1, -1) if words[:n] in self._terms), 1)
        return length, frozenset(self._terms.get(words[:length], ()))


def _mood(pieces: list[_Piece], index: int) -> Mood:
    """Of the verb at `index`."""
    match pieces[:index]:  # "Don't use the hook to cut" is read as "don't cut".
        case [*start, _Piece("use"), _Piece("the" | "your"), tool, _Piece("to")] if tool.names("instrument"):
            return _mood([*start, *pieces[index:]], len(start))
    before, after = [piece.text for piece in pieces[:index]], {piece.text for piece in pieces[index:]}
    if before[-2:] in (["before", "you"], ["until", "you"]) or before[-1:] == ["before"]:
        return Mood.MENTIONED
    if not (before and pieces[index - 1].prohibits):
        return Mood.ORDERED
    is_ongoing = pieces[index].text.split()[0].endswith("ing")
    is_doubled = {*_TURNING_WORDS, *_PROHIBITIONS} & {*before[:-1]}
    if is_doubled or (before[-1] in BEFORE_ONGOING and not is_ongoing):  # "Don't stop cutting"; "stop cut it".
        return Mood.ORDERED
    return Mood.LIMITED if _OF_DEGREE & after else Mood.FORBIDDEN
