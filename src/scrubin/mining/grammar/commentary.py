"""Finds where a surgeon's commentary turns to the trainee. Elsewhere "we cut" describes, and does not advise."""

from scrubin.mining.english import Role
from scrubin.mining.grammar.clause import Clause
from scrubin.mining.grammar.drafts import Draft
from scrubin.mining.grammar.piece import DEGREES, NEGATIONS

_BEFORE_AN_ORDER = (*NEGATIONS, *DEGREES, Role.FILLER, Role.URGENT, Role.TO, Role.RELUCTANCE)


def addresses_trainee(drafts: list[Draft]) -> bool:
    """Whether a sentence opens with an imperative, or gives advice to "you"."""
    is_opening = True
    for draft in drafts:
        clause = draft.clause
        is_opening = Role.END in clause.links or (is_opening and bool(clause.links))
        if draft.polarity and (_says_you(draft) or (is_opening and _is_imperative(clause))):
            return True
        # The opening goes on past a word or two, such as "careful".
        is_opening &= len(clause) <= 2 and clause.mood is None and not clause.having(Role.DETERMINER)
    return False


def _says_you(draft: Draft) -> bool:
    mood = draft.clause.mood
    if mood is None or (mood.text == "you" and draft.is_a("perception")):  # "You see the vein" speaks to viewers.
        return False
    return not {"you", "please", "sure"}.isdisjoint(mood.words)


def _is_imperative(clause: Clause) -> bool:
    first = next((piece for piece in clause if piece.role is not Role.FILLER), clause[0])
    commands = first.role in NEGATIONS or (first.role is Role.ACTION and first.form == "base")
    return commands and all(piece.role in _BEFORE_AN_ORDER or piece.is_a("light", "gentle") for piece in clause.lead)
