"""The grammar of one clause: which word is its action, who is to act, and whether it is negated."""

import re
from dataclasses import replace
from functools import cached_property

from scrubin.events import Polarity
from scrubin.mining.english import Role
from scrubin.mining.grammar.piece import MODIFIERS, MOODS, NEGATIONS, NOUNS, Piece, Span

_MAY_BE_A_BARE_VERB = re.compile(r"[a-z]+(?<!ed)(?<![^s]s)")


class Clause(Span):
    def __init__(self, *links: Role) -> None:
        self.links = set(links)
        """What joins it to the clause before."""
        self.is_question = False
        self.answer: Polarity | None = None
        """From a "yes" or a "no" that follows it."""

    def is_linked_by(self, *roles: Role) -> bool:
        return not self.links.isdisjoint(roles)

    @cached_property
    def head(self) -> Piece | None:
        """The piece that best names the action: a full verb, else a noun such as "traction", else a direction."""
        # In "try to avoid the vein", "try" only leads up to the negation.
        negation = max((piece.start for piece in self.having(*NEGATIONS)), default=0)
        actions = self.having(Role.ACTION)
        actions = [piece for piece in actions if piece.start >= negation or not piece.is_a("light", "alarm")]
        verbs = [piece for piece in actions if piece.is_verb and piece.text != "be"]
        full = [piece for piece in verbs if not piece.is_a("light")]
        nouns = [] if verbs and verbs[-1].is_a("motion") else [piece for piece in actions if piece.form == "noun"]
        manners = sorted((piece for piece in actions if piece.is_a("manner", "particle")), key=_vagueness)
        unknown = self._unknown_after(verbs[-1]) if verbs else self._unknown_verb()
        head = next(iter([*self._subject(), *full, *unknown, *nouns, *manners, *reversed(verbs)]), None)
        return manners[0] if head and manners and self._is_caution_about(manners[0], head) else head

    @cached_property
    def lead(self) -> Span:
        """What comes before the action, and so governs it."""
        return Span(self[: self.index(self.head)] if self.head else self)

    @property
    def rest(self) -> Span:
        return Span(self[len(self.lead) + 1 :])

    @cached_property
    def is_negated(self) -> bool:
        """Negations in a row count once ("no, don't ever"), while "don't stop" and "don't forget" cancel out."""
        roles = [piece.role for piece in self.lead.having(*NEGATIONS, Role.RELUCTANCE)]
        return sum(role is not last for role, last in zip(roles, [None, *roles], strict=False)) % 2 == 1

    @cached_property
    def mood(self) -> Piece | None:
        """The last word on who acts. There is none in a plain imperative."""
        mood = None
        for piece, following in zip(self.lead, self[1:] + self[-1:], strict=False):
            if self._introduces_order(piece, following):
                mood = None
            elif mood and mood.text == "i" and piece.is_in("habit"):  # "I really would", "I don't usually".
                mood = replace(mood, role=Role.ORDER)
            elif mood and mood.role is Role.DOING and piece.text == "going to":  # "You're just going to".
                mood = replace(mood, role=Role.FUTURE)
            elif self[0].role is Role.NEGATOR and piece.text in ("do you", "should you"):
                mood = None  # "Under no circumstances do you cut".
            elif piece.role in MOODS and not (mood and _outlasts(mood, piece)):
                mood = piece
        return mood

    def is_in_mood(self, *roles: Role) -> bool:
        return self.mood is not None and self.mood.role in roles

    def _introduces_order(self, piece: Piece, following: Piece) -> bool:
        """As in "there is no need to", "it is better not to", "the trick is to" and "all you do is pull"."""
        if piece.role in (Role.NEGATOR, Role.RELUCTANCE) and len(piece.words) > 1:
            return piece.text != "do not"
        if piece.role is Role.WARNING:
            return False
        if following.role is Role.TO:
            return piece.words[-1] in ("is", "not")
        is_cleft = following.is_bare_verb and self.says("do", "want")
        return piece.words[-1] == "is" and (is_cleft or following.text == "do not")

    def _is_caution_about(self, manner: Piece, act: Piece) -> bool:
        """ "Careful with the traction" and "careful cutting there" ask for care. "Careful traction" asks for a pull."""
        if not manner.is_a("gentle") or manner.text.endswith("ly") or manner.start > act.start:
            return False
        if act.form == "noun":
            return manner.start + 1 < act.start
        return act.form == "ing" and act.is_in("critical") and not self.having(*NEGATIONS)

    def _subject(self) -> list[Piece]:
        """An action that the clause is about, as in "that much tension will rip it"."""
        match [piece for piece in self if piece.role not in MODIFIERS]:
            case [Piece(Role.ACTION, form="noun") as act, verb, *_] if verb.text in ("will", "would", "can", "could"):
                return [act]
        return []

    def _unknown_after(self, light: Piece) -> list[Piece]:
        """A verb that no list has, as in "try to wiggle it" and "keep wiggling"."""
        match self[self.index(light) + 1 :]:
            case [Piece(Role.TO), Piece(Role.UNKNOWN) as verb, *_] if light.text in ("try", "start"):
                return [verb]
            case [Piece(Role.UNKNOWN, form="ing") as verb, *_]:
                return [verb]
        return []

    def _unknown_verb(self) -> list[Piece]:
        """A word that stands where a verb would: after "don't" or "to", or before its object."""
        word = next(iter(self.having(Role.UNKNOWN, Role.DETERMINER, Role.OTHER, Role.QUERY, *NOUNS)), None)
        if word is None or word.role is not Role.UNKNOWN or not _MAY_BE_A_BARE_VERB.fullmatch(word.text):
            return []
        at = self.index(word)
        before = Span(self[:at])
        after = [piece.role for piece in self[at + 1 :]]
        if before.says("be"):  # "Don't be rough".
            return []
        is_governed = before.having(Role.TO, Role.MODAL, Role.ORDER, Role.INVITATION) or before.says("do", "never")
        is_stopped = word.form == "ing" and before.having(*NEGATIONS)
        has_object = after[:1] == [Role.PRONOUN] or (Role.DETERMINER in after[: 3 if self.having(*NOUNS) else 1])
        return [word] if is_governed or is_stopped or has_object else []


def _outlasts(mood: Piece, later: Piece) -> bool:
    """ "Is it safe to" stays a question, "how about we" an invitation, and "make sure it is" an order."""
    if mood.text in ("make sure", "make sure that"):
        return later.role is Role.OTHER
    pair = (mood.role, later.role)
    return mood.role is Role.QUERY or pair in ((Role.INVITATION, Role.ORDER), (Role.WARNING, Role.DOING))


def _vagueness(manner: Piece) -> int:
    return 2 if manner.is_a("particle") else 1 if manner.is_a("gentle") else 0
