"""What the speaker expects of an action: "if you pull it will tear", "pull and you'll see it", "pulling won't help"."""

from itertools import takewhile
from typing import Literal

from scrubin.mining.english import Role
from scrubin.mining.grammar.drafts import Draft
from scrubin.mining.grammar.piece import ASIDES, NEGATIONS, Span

Outcome = Literal["good", "bad"] | None


def outcome_of(pieces: Span) -> Outcome:
    """A negation turns it round: "it won't bleed", "you won't see it"."""
    is_negated = False
    found: Outcome = None
    for piece in pieces:
        if piece.role in (Role.COMPLAINT, Role.WARNING):
            return "bad"
        if piece.is_a("harm") or piece.is_in("trouble"):
            return "good" if is_negated else "bad"
        if piece.role is Role.PRAISE or piece.is_a("perception") or piece.is_in("benefit"):
            found = found or ("bad" if is_negated else "good")
        is_negated |= piece.role in NEGATIONS or not {"not", "nothing"}.isdisjoint(piece.words)
    return found


def foretells(draft: Draft) -> bool:
    """Whether the next clause of the sentence says what happens, and is no advice of its own."""
    if not draft.later or draft.later[0].clause.is_linked_by(Role.END, *ASIDES):
        return False
    sequel = draft.later[0]
    is_stated = sequel.clause.is_in_mood(Role.FUTURE, Role.DOING, Role.WARNING, Role.OTHER)
    gets = sequel.clause.is_in_mood(Role.ORDER) and (sequel.is_a("hollow", "harm") or not sequel.has_verb)
    return is_stated or gets or sequel.is_in_form("third")


def sequel_of(draft: Draft) -> Span:
    """The rest of the sentence, after the draft's own clause."""
    sentence = takewhile(lambda other: Role.END not in other.clause.links, draft.later)
    return Span(piece for other in sentence for piece in other.clause)
