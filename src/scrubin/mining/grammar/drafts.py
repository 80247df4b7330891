"""A clause's triplet in the trainer's own words, and how a remark's clauses lend each other their nouns."""

from dataclasses import dataclass, field
from itertools import pairwise

from scrubin.events import Polarity
from scrubin.mining.english import Role
from scrubin.mining.grammar.clause import Clause
from scrubin.mining.grammar.lexicon import Lexicon
from scrubin.mining.grammar.piece import COORDINATORS, MOODS, NEGATIONS, NOUNS, Piece

_REACH = 3
_ALTERNATIVES = ("instead of", "rather than", "when you should")


@dataclass(eq=False)
class Draft:
    clause: Clause
    action: Piece | None
    instruments: list[Piece]
    targets: list[Piece]
    is_irreversible: bool
    is_on_vital_target: bool
    before: "Draft | None" = None
    later: list["Draft"] = field(default_factory=list)
    """The next few clauses."""
    polarity: Polarity | None = None
    """None while the clause is not advice."""
    is_softened: bool = False

    @property
    def has_nouns(self) -> bool:
        return bool(self.instruments or self.targets)

    def is_a(self, *kinds: str) -> bool:
        return self.action is not None and self.action.is_a(*kinds)

    def is_in_form(self, *forms: str) -> bool:
        return self.action is not None and self.action.form in forms

    @property
    def has_verb(self) -> bool:
        return self.action is not None and self.action.is_verb

    @property
    def halts(self) -> bool:
        return self.is_a("halt", "interjection")

    @property
    def alarms(self) -> bool:
        return self.halts or self.is_a("alarm", "gentle")

    @property
    def is_vague(self) -> bool:
        """It names no action of its own: "don't", "do that", "not the vein"."""
        return self.action is None or self.action.text == "do"

    @property
    def embedding(self) -> Clause:
        """The clause that this one completes, as "I doubt" is by "it's safe to cut". Empty if there is none."""
        is_embedded = not self.clause.links and self.clause[0].role in (Role.OTHER, Role.ORDER)
        return self.before.clause if self.before and is_embedded else Clause()

    @property
    def offers_alternative(self) -> bool:
        """As in "you're pulling instead of rotating", it names what the trainee should be doing."""
        is_doing = self.before is not None and self.before.clause.is_in_mood(Role.DOING)
        opening = self.clause[0].text
        return is_doing and Role.END not in self.clause.links and opening in _ALTERNATIVES

    @property
    def is_proposal(self) -> bool:
        """Whether a "no" after it would forbid its action, and not answer "can you see it?" or "did you cut it?"."""
        if self.halts or self.is_a("perception", "harm", "hollow") or self.clause.having(Role.SOCIAL):
            return False
        is_deed = self.has_verb or (self.clause.mood is None and self.is_a("nominal", "manner"))
        return is_deed and not self.is_in_form("past", "third") and not self.clause.says("did")


def drafts_of(clauses: list[Clause], lexicon: Lexicon) -> list[Draft]:
    drafts = []
    for clause in clauses:
        # Of two nouns in a row, the first only describes the second: "prostate capsule".
        described = [one for one, other in pairwise(clause) if one.role is other.role is Role.TARGET]
        nouns = [piece.as_noun() for piece in clause if piece.noun and piece not in described]
        instruments, targets = ([noun for noun in nouns if noun.role is role] for role in NOUNS)
        is_vital = any(lexicon.is_critical("targets", target) for target in targets)
        is_irreversible = lexicon.is_critical("actions", clause.head)
        drafts.append(Draft(clause, clause.head, instruments, targets, is_irreversible, is_vital))
    for at, draft in enumerate(drafts):
        draft.before, draft.later = drafts[at - 1] if at else None, drafts[at + 1 : at + 1 + _REACH]
    return drafts


def share_nouns(drafts: list[Draft]) -> None:
    for before, draft in pairwise(drafts):
        denies = before.polarity is None and before.action is None and before.clause.having(*NEGATIONS)
        is_aside = draft.polarity is None and draft.clause.is_linked_by(Role.SUBORDINATE, Role.CONDITION, Role.REPAIR)
        if not denies and not is_aside:
            _share_forwards(before, draft)
            _share_backwards(before, draft)


def _share_forwards(before: Draft, draft: Draft) -> None:
    if _leads_into(before, draft):
        is_fragment = not before.clause.having(Role.OTHER, Role.QUERY, Role.DOING)
        if is_fragment and before.instruments and draft.polarity and not draft.halts:
            draft.instruments, before.polarity = [*before.instruments, *draft.instruments], None
        if not draft.targets and (is_fragment or draft.polarity == "dont"):
            draft.targets = before.targets
    if not draft.targets and draft.clause.having(Role.PRONOUN):  # "Grab the needle and turn it".
        draft.targets = before.targets
        if not draft.has_nouns and _is_handled(before):
            draft.instruments = before.instruments


def _share_backwards(before: Draft, draft: Draft) -> None:
    clause = draft.clause
    lacks_object = before.has_verb and not before.clause.rest and not before.has_nouns and not before.halts
    is_paired = clause.is_linked_by(*COORDINATORS) and Role.PAUSE not in clause.links
    if lacks_object and is_paired and draft.polarity in (None, before.polarity):
        before.instruments, before.targets = draft.instruments, draft.targets  # "Clip and cut the artery".
    # "Don't cut that, that's the ureter", "careful, the bowel".
    points = before.polarity == "dont" or before.alarms or before.clause.having(Role.PRONOUN)
    names = draft.is_vague and not draft.polarity and not clause.having(*NEGATIONS)
    if names and before.polarity and not before.targets and (points or (lacks_object and not clause.having(*MOODS))):
        before.targets = draft.targets


def _leads_into(before: Draft, draft: Draft) -> bool:
    """As in "left hand, pull", "that bleeder, buzz it" and "take the hook and cut"."""
    if before.polarity == "dont" or draft.is_vague or Role.END in draft.clause.links:
        return False
    fetches = before.action is not None and before.action.text in ("take", "use", "get")
    return before.is_vague or (fetches and draft.polarity == "do" and not before.targets and not _is_handled(before))


def _is_handled(draft: Draft) -> bool:
    """Whether its instrument is one that others hold, and so can be the "it" of a later clause."""
    return any(piece.words[-1] in ("needle", "stitch", "suture", "thread") for piece in draft.instruments[:1])
