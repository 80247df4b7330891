"""Surgical terms and where a text mentions them."""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from scrubin.glossary.files import read_terms
from scrubin.glossary.terms import WORD, Kind, Term, key
from scrubin.procedure import ANY_ACTION, ANY_INSTRUMENT, Noun, Procedure

__all__ = ["Glossary", "Mention", "Term"]

_EVERYDAY = re.compile(r"[ai][mnst]?|[bhmw]e|[dgnst]o|o[fnr]|u[ps]|all|and|are|can|cap|end|his|lad|peg|pet|tap|the|was")
"""An abbreviation that spells one of these counts only in capitals."""
_BEFORE_A_VERB = re.compile(r"(to|i|we|you|will|can|should|must|then|now|just|not|please|let|\w+['\u2019](ll|t)|\w+ly)")
_AFTER_A_VERB = re.compile(r"the|an?|it|them|this|these|those|your|our")


class Mention(NamedTuple):
    term: Term
    start: int
    end: int
    text: str


def _identity(term: Term) -> tuple[tuple[str, ...], bool]:
    """A noun and a verb of one name, such as "clip", are two terms."""
    return key(term.name), term.is_verb


def _stands_as_verb(words: tuple[str, ...], first: int, last: int) -> bool:
    """A text's first word is taken for a command."""
    after = words[last + 1] if last + 1 < len(words) else ""
    return first == 0 or bool(_BEFORE_A_VERB.fullmatch(words[first - 1]) or _AFTER_A_VERB.fullmatch(after))


class Glossary:
    """Where terms share a spelling, a later one wins over an earlier one of its part of speech."""

    def __init__(self, terms: Iterable[Term] = ()) -> None:
        self.terms = tuple({_identity(term): term for term in terms}.values())
        self._spelt: dict[tuple[str, ...], dict[bool, Term]] = {}  # By spelling, then by whether it is a verb.
        self._only_in_capitals: set[tuple[str, ...]] = set()
        for term in self.terms:
            short = [each + ending for each in term.abbreviations for ending in ("", "s")]
            self._only_in_capitals |= {key(each) for each in short if _EVERYDAY.fullmatch(each.lower())}
            for spelling in (*short, *term.spellings):
                self._spelt.setdefault(key(spelling), {})[term.is_verb] = term
        self._openings = {words[:count] for words in self._spelt for count in range(1, len(words) + 1)}

    @staticmethod
    @cache
    def general() -> "Glossary":
        """The one that ships with the package."""
        return Glossary.read(Path(__file__).parent / "general.txt")

    @staticmethod
    def read(path: str | Path) -> "Glossary":
        return Glossary(read_terms(Path(path)))

    @staticmethod
    def of(procedure: Procedure) -> "Glossary":
        """Its instruments, actions and targets, each under its name with spaces for underscores."""

        def noun(name: str, entry: Noun, kind: Kind) -> Term:
            said = [re.sub(r"^(the|an?) ", "", phrase) for phrase in (*entry.says, *entry.heard_as)]
            return Term(name=name.replace("_", " "), kind=kind, forms=tuple(said))

        terms = [
            noun(name, each, "instrument") for name, each in procedure.instruments.items() if name != ANY_INSTRUMENT
        ]
        terms += [noun(name, each, "structure") for name, each in procedure.targets.items()]
        for name, action in procedure.actions.items():
            if name != ANY_ACTION:
                forms = (*(form for verb in action.says for form in verb), *action.heard_as)
                known = Glossary.general().get(name, "action")
                irregular = known.irregular if known and known.name == name else None
                terms.append(Term(name=name.replace("_", " "), kind="action", forms=forms, irregular=irregular))
        return Glossary(terms)

    def __or__(self, other: "Glossary") -> "Glossary":
        """A term that both have takes `other`'s kind and definition, and keeps the spellings of both."""
        mine = {_identity(term): term for term in self.terms}
        joined = []
        for term in other.terms:
            old = mine.pop(_identity(term), term)
            fields = {
                "name": term.name,
                "kind": old.kind if term.kind == "other" else term.kind,
                "forms": tuple(dict.fromkeys(term.forms + old.forms)),
                "abbreviations": tuple(dict.fromkeys(term.abbreviations + old.abbreviations)),
                "definition": term.definition or old.definition,
                "irregular": term.irregular or old.irregular,
            }
            joined.append(Term.model_validate(fields))
        return Glossary([*mine.values(), *joined])

    def get(self, text: str, kind: Kind | None = None) -> Term | None:
        """By any spelling or abbreviation. Without `kind`, a noun comes before a verb."""
        terms = sorted(self._candidates(text).items())
        return next((term for _, term in terms if kind in (None, term.kind)), None)

    def find(self, text: str) -> list[Mention]:
        """From left to right, each as long as it can be. A word such as "clip" is a verb or a noun by its place."""
        spans = [match.span() for match in WORD.finditer(text)]
        words = key(text)
        mentions, taken = [], 0
        for first in range(len(words)):
            if first < taken or (words[first],) not in self._openings:
                continue
            for last in reversed(range(first, self._reach(text, spans, words, first))):
                start, end = spans[first][0], spans[last][1]
                if terms := self._candidates(text[start:end]):
                    is_verb = _stands_as_verb(words, first, last)
                    mentions.append(Mention(terms.get(is_verb) or terms[not is_verb], start, end, text[start:end]))
                    taken = last + 1
                    break
        return mentions

    def _reach(self, text: str, spans: list[tuple[int, int]], words: tuple[str, ...], first: int) -> int:
        """The index of the first word that no term beginning at `first` can take in. None runs over punctuation."""
        for index in range(first + 1, len(words)):
            between = text[spans[index - 1][1] : spans[index][0]]
            if words[first : index + 1] not in self._openings or re.search(r"[.,;:!?]", between):
                return index
        return len(words)

    def _candidates(self, text: str) -> dict[bool, Term]:
        words = key(text)
        return {} if words in self._only_in_capitals and not text[:2].isupper() else self._spelt.get(words, {})
