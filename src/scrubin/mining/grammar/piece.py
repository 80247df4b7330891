"""A phrase of a remark, and the part that it plays."""

from dataclasses import dataclass

from scrubin.mining.english import Role, english
from scrubin.mining.words import Form, Phrase

NOUNS = (Role.INSTRUMENT, Role.TARGET)
DEGREES = (Role.SLIGHT, Role.STRONG)
MODIFIERS = (*DEGREES, Role.FILLER, Role.DETERMINER, Role.PRONOUN)
NEGATIONS = (Role.NEGATOR, Role.WITHOUT, Role.CEASE)
MOODS = (Role.INVITATION, Role.ORDER, Role.QUERY, Role.DOING, Role.FUTURE, Role.WARNING, Role.OMISSION, Role.OTHER)
VERDICTS = (Role.IDLE, Role.VETO, Role.NOT_YET, Role.COMPLAINT, Role.LACK, Role.SOCIAL)
COORDINATORS = (Role.CONJUNCTION, Role.ALTERNATIVE)
ASIDES = (Role.SUBORDINATE, Role.ALONG, Role.CONDITION)
OBJECTIONS = (Role.NO, Role.REPAIR, Role.SECOND_THOUGHT)
STOPS = (Role.PAUSE, Role.END, Role.QUESTION)


@dataclass(frozen=True)
class Piece:
    role: Role
    words: Phrase
    """Uninflected, as the ontology lists it."""
    start: int
    """The number of its first word in the remark."""
    form: Form = "base"
    noun: tuple[Role, Phrase] | None = None
    """What it names, if it can be a noun: "stitch" is an action too."""

    @property
    def text(self) -> str:
        return " ".join(self.words)

    def is_a(self, *kinds: str) -> bool:
        """Whether it is an action of one of the lists under `[actions]`."""
        return self.role is Role.ACTION and not english().kinds.get(self.words, frozenset()).isdisjoint(kinds)

    def is_in(self, name: str) -> bool:
        """Whether one of the `[lists]` has it, whatever its role."""
        return self.words in english().lists[name]

    @property
    def is_verb(self) -> bool:
        return self.role is Role.ACTION and self.form != "noun" and not self.is_a("manner", "particle")

    @property
    def is_bare_verb(self) -> bool:
        return self.is_verb and self.form == "base"

    @property
    def is_auxiliary(self) -> bool:
        return self.role is Role.OTHER and self.is_in("auxiliary")

    def as_noun(self) -> "Piece":
        assert self.noun
        return Piece(*self.noun, self.start, "noun", self.noun)


class Span(list[Piece]):
    """Pieces in a row, and the questions that rules ask of them."""

    def having(self, *roles: Role) -> list[Piece]:
        return [piece for piece in self if piece.role in roles]

    def has_only(self, *roles: Role) -> bool:
        return all(piece.role in roles for piece in self)

    def has_a(self, *kinds: str) -> bool:
        return any(piece.is_a(*kinds) for piece in self)

    @property
    def has_bare_verb(self) -> bool:
        return any(piece.is_bare_verb for piece in self)

    def says(self, *words: str) -> bool:
        return any(word in piece.words for piece in self for word in words)

    def mentions(self, listed: str) -> bool:
        return any(piece.is_in(listed) for piece in self)
