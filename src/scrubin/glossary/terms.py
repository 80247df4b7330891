"""A term of a glossary, and the ways in which it is spelt."""

import re
from functools import cached_property
from typing import Annotated, Literal
from unicodedata import normalize

from pydantic import StringConstraints

from scrubin.inflection import conjugated, with_s
from scrubin.procedure import Settings

Kind = Literal["instrument", "action", "structure", "other"]
Spelling = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^[^\n]*[^\W_][^\n]*$", max_length=80)]
WORD = re.compile(r"[^\W_]+(?:['\u2019][^\W_]+)?")


def key(text: str) -> tuple[str, ...]:
    """What spellings share when they differ only in case, hyphens or a possessive."""
    words = WORD.findall(normalize("NFC", text))
    return tuple(word.casefold().removesuffix("'s").removesuffix("\u2019s") for word in words)


class Term(Settings):
    name: Spelling
    kind: Kind = "other"
    forms: tuple[Spelling, ...] = ()
    """Other words for it. Regular plurals and verb forms need not be listed."""
    abbreviations: tuple[Spelling, ...] = ()
    definition: str | None = None
    irregular: tuple[Spelling, Spelling, Spelling] | None = None
    """An irregular verb's other forms, as in cuts, cutting, cut."""

    @property
    def is_verb(self) -> bool:
        return self.kind == "action"

    @property
    def verb(self) -> tuple[str, str, str, str] | None:
        """An action's base, third person, -ing form and past participle."""
        if not self.is_verb:
            return None
        return (self.name, *self.irregular) if self.irregular else conjugated(self.name)

    @cached_property
    def spellings(self) -> tuple[str, ...]:
        """Written out, with plurals and British or American endings."""
        nouns = self.forms if self.is_verb else (self.name, *self.forms)
        countable = [noun for noun in nouns if not re.search(r"(s|ly|ing|ed)$", noun)]
        found = [*(self.verb or ()), *nouns, *map(with_s, countable)]
        british = [re.sub(r"(?<=\w{3})iz(?=(e|es|ed|ing|ation)\b)", "is", each) for each in found]
        return tuple(dict.fromkeys(found + british))
