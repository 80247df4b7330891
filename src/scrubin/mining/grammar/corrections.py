"""What is left of a remark's advice once the trainer's corrections and asides are taken into account."""

from scrubin.mining.english import Role
from scrubin.mining.grammar.drafts import Draft
from scrubin.mining.grammar.piece import MOODS, OBJECTIONS


def corrected(drafts: list[Draft]) -> list[Draft]:
    standing: list[Draft] = []
    for draft in drafts:
        before = draft.before
        if before and before.polarity is None and before.is_proposal and _is_refusal(draft):
            before.polarity = "dont"  # "It's tempting to buzz that, but don't".
            standing.append(before)
        elif not (standing and _amends(standing, draft)) and draft.polarity:
            standing.append(draft)
    if any(draft.polarity == "dont" for draft in standing):
        standing = [draft for draft in standing if draft.polarity == "dont" or not draft.is_a("interjection")]
    return [draft for draft in standing if not _only_explains(draft)] or standing


def _is_empty_prohibition(draft: Draft) -> bool:
    return draft.polarity == "dont" and draft.is_vague and not draft.has_nouns


def _is_refusal(draft: Draft) -> bool:
    """As in "don't", "absolutely not", "not yet" and "but it's risky"."""
    clause = draft.clause
    is_bare = all(
        piece.role in (Role.NEGATOR, Role.ORDER) or piece.is_in("padding") or piece is draft.action for piece in clause
    )
    return _is_empty_prohibition(draft) and (is_bare or bool(clause.having(Role.NOT_YET)) or clause.mentions("refusal"))


def _only_explains(draft: Draft) -> bool:
    """As "it will tear" and "not like that" do, beside the advice that they lead to."""
    is_vague = draft.action is None or draft.is_a("harm", "hollow")
    is_stated = bool(draft.clause.having(*MOODS, Role.VETO)) or draft.clause.says("you", "think")
    return draft.polarity == "dont" and is_vague and is_stated and not draft.has_nouns


def _amends(standing: list[Draft], draft: Draft) -> bool:
    """Applies a correction to the advice before it. True if nothing is left of the draft itself."""
    while len(standing) > 1 and standing[-1].is_a("interjection") and (draft.is_vague or draft.polarity == "dont"):
        standing.pop()  # "Cut it, wait, don't".
        draft.clause.links.add(Role.REPAIR)
    if _is_empty_prohibition(draft):
        return _takes_back(standing[-1], draft)
    if draft.action is None:
        return draft.has_nouns and _changes_noun(standing[-1], draft)
    return draft.polarity is not None and _changes_action(standing, draft)


def _takes_back(last: Draft, draft: Draft) -> bool:
    """As in "cut, no, don't". "Pull, but not too hard" only softens."""
    if last.halts or last.is_a("gentle", "hollow", "perception"):
        return False
    if _is_refusal(draft):
        last.polarity = "dont"
        return True
    last.is_softened = bool(draft.clause.having(Role.COMPLAINT, Role.STRONG))
    return draft.action is None


def _changes_noun(last: Draft, draft: Draft) -> bool:
    clause = draft.clause
    if draft.polarity == "dont":  # "Grab the vas, not the vein".
        contrasts = Role.END not in clause.links and not clause.says("avoid", "no")
        is_narrowed = last.has_nouns or clause.says("except") or clause.having(Role.LANDMARK)
        if contrasts and is_narrowed and last.polarity == "do" and not last.halts:
            draft.action = last.action
        return False
    if clause.is_linked_by(*OBJECTIONS) and not clause.having(Role.OTHER):  # "Grab the vein, sorry, the vas".
        last.instruments, last.targets = draft.instruments or last.instruments, draft.targets or last.targets
        return True
    return False


def _changes_action(standing: list[Draft], draft: Draft) -> bool:
    last, clause = standing[-1], draft.clause
    is_repair = Role.REPAIR in clause.links
    if draft.is_a("particle") and len(clause.having(Role.ACTION)) == 1 and (is_repair or draft.polarity == "dont"):
        return not last.halts  # "Pull up, not down".
    objects = clause.is_linked_by(*OBJECTIONS)
    breaks_off = (
        draft.is_a("interjection") and last.is_irreversible and clause.links <= {Role.PAUSE} and not clause.rest
    )
    if (objects or breaks_off) and draft.halts and last.polarity == "do" and not last.halts:
        last.polarity = "dont"  # "Pull, no, stop", "cut it, wait wait".
        return True
    if not objects:
        return False
    is_another = is_repair or (draft.has_verb and not draft.is_a("light") and not last.halts)
    if _is_same_action(last, draft):
        draft.targets = draft.targets or last.targets
    elif not (is_another and last.polarity == draft.polarity == "do"):
        return False
    standing.pop()  # "Cut, no, buzz it". A stammer of the same order goes with it.
    while standing and _is_same_action(standing[-1], last) and not standing[-1].has_nouns:
        standing.pop()
    return False


def _is_same_action(one: Draft, other: Draft) -> bool:
    return one.action is not None and other.action is not None and one.action.words == other.action.words
