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


class Glossary:
    """Where terms share a spelling, a later one wins over an earlier one of its part of speech."""

    def __init__(self, terms: Iterable[Term] = ()) -> None:
        self.terms = tuple({(key(term.name), term.kind == "action"): term for term in terms}.values())
        self._spelt: dict[tuple[str, ...], dict[bool, Term]] = {}
        self._only_in_capitals: set[tuple[str, ...]] = set()
        for term in self.terms:
            short = [each + ending for each in term.abbreviations for ending in ("", "s")]
            self._only_in_capitals |= {key(each) for each in short if _EVERYDAY.fullmatch(each.lower())}
            for spelling in (*short, *term.spellings):
                self._spelt.setdefault(key(spelling), {})[term.kind == "action"] = term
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
        mine = {(key(term.name), term.kind == "action"): term for term in self.terms}
        joined = []
        for term in other.terms:
            old = mine.pop((key(term.name), term.kind == "action"), term)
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
        mentions, first = [], 0
        while first < len(words):
            end = first + 1
            while (
                end < len(words)
                and words[first : end + 1] in self._openings
                and not re.search(r"[.,;:!?]", text[spans[end - 1][1] : spans[end][0]])
            ):
                end += 1
            for last in reversed(range(first, end) if (words[first],) in self._openings else ()):
                start, stop = spans[first][0], spans[last][1]
                if terms := self._candidates(text[start:stop]):
                    before, after = words[first - 1] if first else "to", "".join(words[last + 1 : last + 2])
                    is_verb = bool(_BEFORE_A_VERB.fullmatch(before) or _AFTER_A_VERB.fullmatch(after))
                    mentions.append(Mention(terms.get(is_verb) or terms[not is_verb], start, stop, text[start:stop]))
                    first = last
                    break
            first += 1
        return mentions

    def _candidates(self, text: str) -> dict[bool, Term]:
        words = key(text)
        return {} if words in self._only_in_capitals and not text[:2].isupper() else self._spelt.get(words, {})
