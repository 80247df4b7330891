"""How much of an action is asked for, and how much is at stake."""

from scrubin.events import Criticality, Intensity
from scrubin.mining.english import Role
from scrubin.mining.grammar.drafts import Draft
from scrubin.mining.grammar.lexicon import Lexicon
from scrubin.mining.grammar.piece import Piece


def intensity_of(draft: Draft) -> Intensity:
    clause = draft.clause
    gently = any(piece.is_a("gentle") and piece is not draft.action for piece in clause)
    if draft.is_softened or gently or clause.having(Role.SLIGHT):
        return "slight"
    excessive = any(piece.text in ("too hard", "too much") for piece in clause)
    return "strong" if excessive or clause.having(Role.STRONG) else "normal"


def criticality_of(draft: Draft, target: Piece | None, lexicon: Lexicon) -> Criticality:
    action, forbids = draft.action, draft.polarity == "dont"
    irreversible, vital = lexicon.is_critical("actions", action), lexicon.is_critical("targets", target)
    urgent = draft.halts or draft.clause.having(Role.URGENT, Role.WARNING, Role.NOT_YET) or draft.clause.says("never")
    harmful = forbids and (irreversible or vital or draft.is_a("harm"))
    if urgent or harmful or (vital and (irreversible or draft.alarms)):
        return "high"
    if forbids or irreversible or vital or draft.alarms:
        return "medium"
    polishes = action is None or action.is_a("manner", "particle", "light") or intensity_of(draft) == "slight"
    return "low" if polishes else "medium"
