"""Mines a sentence with rules and word lists alone: no model, and fast enough to run live."""

from collections.abc import Iterator
from dataclasses import replace
from math import inf

from scrubin.mining.english import Role, english
from scrubin.mining.grammar.clause import Clause
from scrubin.mining.grammar.commentary import addresses_trainee
from scrubin.mining.grammar.corrections import corrected
from scrubin.mining.grammar.drafts import Draft, drafts_of, share_nouns
from scrubin.mining.grammar.grading import criticality_of, intensity_of
from scrubin.mining.grammar.lexicon import Lexicon
from scrubin.mining.grammar.piece import COORDINATORS, Piece
from scrubin.mining.grammar.polarity import decide_polarities
from scrubin.mining.grammar.senses import settled
from scrubin.mining.grammar.splitting import clauses_of
from scrubin.mining.ontology import Ontology
from scrubin.mining.remarks import Mentions, Mined


class Reader:
    """With no ontology, each slot holds the trainer's own word."""

    def __init__(self, ontology: Ontology | None = None) -> None:
        self.ontology = ontology
        self.lexicon = Lexicon(ontology)

    def __call__(self, text: str, narrated: bool = False) -> list[Mined]:
        """`narrated` text is commentary, and gives triplets only if it turns to the trainee."""
        drafts = drafts_of(clauses_of(settled(self.lexicon.pieces(text))), self.lexicon)
        decide_polarities(drafts, self.lexicon)
        if narrated and not addresses_trainee(drafts):
            return []
        share_nouns(drafts)
        standing = corrected(drafts)
        # A "careful" that has no tag adds nothing to the advice beside it.
        telling = [draft for draft in standing if not self._is_blank(draft)] or standing
        return _distinct([triplet for draft in telling for triplet in self._triplets(draft)])

    def knows(self, text: str) -> bool:
        """Whether the lists or the ontology have every word, so that none can be somebody's name."""
        pieces = self.lexicon.pieces(text)
        adverbs = (piece.words for piece in pieces if piece.role is Role.FILLER and piece.text.endswith("ly"))
        return all(piece.role is not Role.UNKNOWN for piece in pieces) and set(adverbs) <= english().cues.keys()

    def _is_blank(self, draft: Draft) -> bool:
        untagged = draft.polarity == "do" and not draft.has_nouns and not self.lexicon.tag("actions", draft.action)
        return untagged and draft.alarms

    def _names_action(self, action: Piece | None) -> bool:
        if action is None or action.role is Role.UNKNOWN:
            return False
        if self.ontology:
            return not action.is_a("light") or bool(self.lexicon.tag("actions", action))
        return not action.is_a("hollow")

    def _triplets(self, draft: Draft) -> Iterator[Mined]:
        assert draft.polarity
        tag = self.lexicon.tag
        action = None if draft.action and draft.action.is_a("shun") and draft.polarity == "dont" else draft.action
        named, targets = self._names_action(action), self._targets(draft)
        if not named and draft.polarity == "do" and not draft.instruments and not (action and targets):
            return
        tool = min(
            draft.instruments,
            key=lambda piece: (not tag("instruments", piece), not _is_wielded(draft.clause, piece)),
            default=None,
        )
        instrument, act = tag("instruments", tool), tag("actions", action)
        is_guess = action is not None and action.role is Role.UNKNOWN and draft.polarity == "do"
        if self.ontology and instrument and not is_guess and (not named or draft.is_a("applying")):
            act = self.ontology.instruments[instrument].implies or act
        if self.ontology and act and not instrument:
            instrument = self.ontology.actions[act].implies
        for target in targets or [_object(draft)]:
            yield Mined(
                instrument=instrument,
                action=act,
                target=tag("targets", target),
                polarity=draft.polarity,
                intensity=intensity_of(draft),
                criticality=criticality_of(draft, target, self.lexicon),
                mentions=Mentions(instrument=_said(tool), action=_said(action), target=_said(target)),
            )

    def _targets(self, draft: Draft) -> list[Piece | None]:
        """The first that has a tag, and any that are listed with it."""
        clause, targets, is_critical = draft.clause, draft.targets, self.lexicon.is_critical
        if draft.polarity == "do" and is_critical("actions", draft.action):
            # "Cut the fat next to the ureter" must not become "cut the ureter".
            beside = min((piece.start for piece in clause if _is_landmark(piece)), default=inf)
            targets = [piece for piece in targets if piece.start < beside or not is_critical("targets", piece)]
        if not targets:
            return []
        first = next((piece for piece in targets if self.lexicon.tag("targets", piece)), targets[0])
        listed = min((piece.start for piece in clause.having(*COORDINATORS)), default=inf)
        return [first, *(piece for piece in targets if listed < piece.start <= clause[-1].start and piece != first)]


def _distinct(mined: list[Mined]) -> list[Mined]:
    """Without repeats, and without those that another says more fully."""
    kept: list[Mined] = []
    for triplet in mined:
        if not any(_covers(each, triplet) for each in kept):
            kept = [*(each for each in kept if not _covers(triplet, each)), triplet]
    return kept


def _covers(one: Mined, other: Mined) -> bool:
    fuller = all(slot in (None, full) for full, slot in zip(one.slots, other.slots, strict=True))
    return one.has_action_of(other) and fuller and one.polarity == other.polarity


def _is_landmark(piece: Piece) -> bool:
    return piece.role is Role.LANDMARK or (piece.is_a("manner", "particle") and not piece.is_a("gentle"))


def _is_wielded(clause: Clause, tool: Piece) -> bool:
    """In "grab the needle with your left hand", the instrument is the hand."""
    earlier = [piece.words[0] for piece in clause if piece.start <= tool.start][-4:]
    return "with" in earlier or "use" in earlier or bool(clause.head and tool.start < clause.head.start)


def _object(draft: Draft) -> Piece | None:
    """The noun that no list has, as in "lift the falciform"."""
    rest = draft.clause.rest
    if len(rest) < 2 or rest[0].text not in ("the", "that", "this", "those") or draft.has_nouns:
        return None
    length = next((at for at, piece in enumerate(rest[1:]) if piece.role is not Role.UNKNOWN), len(rest) - 1)
    return replace(rest[1], words=tuple(piece.words[0] for piece in rest[1 : 1 + min(length, 3)])) if length else None


def _said(piece: Piece | None) -> str | None:
    return piece.text if piece else None
