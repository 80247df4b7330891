"""Cuts a text into the phrases that an ontology, or everyday English, knows."""

import re
from dataclasses import replace

from scrubin.glossary import Glossary
from scrubin.mining.english import SLOTS, Role, Slot, english
from scrubin.mining.grammar.piece import DEGREES, MODIFIERS, NOUNS, Piece, Span
from scrubin.mining.ontology import Ontology, bundled_ontologies
from scrubin.mining.words import Form, Phrase, inflections, mended, phrase_of, plural, words_of

_MARKS = {",": Role.PAUSE, "-": Role.PAUSE, ".": Role.END, "?": Role.QUESTION}
_WEAK_CUES = (*DEGREES, Role.FILLER, Role.SOCIAL, Role.IDLE, Role.LANDMARK)
_IN_AN_OBJECT = (*NOUNS, *MODIFIERS, Role.PRAISE, Role.UNKNOWN)
_GERUND = re.compile(r"\w{3,}(?<!th)ing")
_LONGEST_GAP = 4


class Lexicon:
    def __init__(self, ontology: Ontology | None) -> None:
        self._ontology = ontology
        self._tags = {slot: _without_negations(ontology.phrases(slot)) if ontology else {} for slot in SLOTS}
        untagged = {slot: [*_everyday(slot), *(() if ontology else _shipped(slot))] for slot in SLOTS}
        self._nouns: dict[Phrase, tuple[Role, Phrase]] = {}
        for known in (untagged, self._tags):
            for role, phrases in zip(NOUNS, (known["instruments"], known["targets"]), strict=True):
                self._nouns |= {(*phrase[:-1], plural(phrase[-1])): (role, phrase) for phrase in phrases}
                self._nouns |= {phrase: (role, phrase) for phrase in phrases}
        self._actions = _inflected([*english().kinds, *untagged["actions"], *self._tags["actions"]])
        known_phrases = sorted([*self._nouns, *self._actions, *english().cues, *english().lists["cease"]], key=len)
        self._longest = {phrase[0]: len(phrase) for phrase in known_phrases}

    def tag(self, slot: Slot, piece: Piece | None) -> str | None:
        if piece is None:
            return None
        return self._tags[slot].get(piece.words) if self._ontology else piece.text

    def is_tagged(self, slot: Slot, piece: Piece) -> bool:
        return piece.words in self._tags[slot]

    def is_critical(self, slot: Slot, piece: Piece | None) -> bool:
        if piece is None:
            return False
        tag = self._tags[slot].get(piece.words)
        return piece.is_in("critical") or bool(self._ontology and tag and self._ontology.tags(slot)[tag].critical)

    def pieces(self, text: str) -> list[Piece]:
        said = mended(words_of(text))
        pieces, spoken, at = [], [], 0
        while at < len(said):
            piece, length = self._longest_at(said, at)
            pieces.append(piece)
            spoken.append(said[at : at + length])
            at += length
        for at in range(len(pieces)):
            self._reunite(pieces, spoken, at)
        return pieces

    def _longest_at(self, said: Phrase, at: int, may_cease: bool = True) -> tuple[Piece, int]:
        """The piece that starts at a word, and how many words it takes."""
        word = said[at]
        for length in range(min(self._longest.get(word, 0), len(said) - at), 0, -1):
            phrase = said[at : at + length]
            if may_cease and phrase in english().lists["cease"] and self._names_activity(said, at + length):
                return Piece(Role.CEASE, phrase, at), length
            # The last word may belong to the next phrase: "make sure | you are", "with your | left hand".
            overlap = said[at + length - 1 : at + length + 1] if 1 < length < len(said) - at else ()
            cue, noun, action = english().cues.get(phrase), self._nouns.get(phrase), self._actions.get(phrase)
            is_term = noun or (action and action[0] in self._tags["actions"])
            is_cut_short = cue is Role.ORDER and overlap in english().lists["subject"]
            if cue and not is_cut_short and not (is_term and cue in _WEAK_CUES):
                return Piece(cue, phrase, at), length
            # An action that ends in a noun, as "put stitch" does, is joined later, so that the noun is kept too.
            if action and (length == 1 or phrase[-1:] not in self._nouns):
                return Piece(Role.ACTION, action[0], at, action[1], noun), length
            if noun and overlap not in self._nouns:
                return Piece(*noun, at, "noun", noun), length
        role = _MARKS.get(word, Role.FILLER if word.endswith("ly") else Role.UNKNOWN)
        return Piece(role, (word,), at, "ing" if _GERUND.fullmatch(word) else "base"), 1

    def _names_activity(self, said: Phrase, at: int) -> bool:
        """Whether the words from here are something that can be stopped: "pulling", "the cautery", "the sweep"."""
        is_amount = said[at - 1] in ("more", "enough", "less", "fewer")
        for _ in range(_LONGEST_GAP):
            if at == len(said):
                break
            piece, length = self._longest_at(said, at, may_cease=False)
            if piece.role is Role.INSTRUMENT:
                return is_amount and said[at - 1] != "with"
            if piece.role not in (*MODIFIERS, Role.HESITATION):
                is_named = piece.form in ("noun", "third") or said[at - 1] in ("the", "less")
                return piece.text != "bleed" and (piece.form == "ing" or (piece.role is Role.ACTION and is_named))
            at += length
        return False

    def _reunite(self, pieces: list[Piece], spoken: list[Phrase], at: int) -> None:
        """Joins a verb to the rest of its phrase across its object: "pick the bladder up", "leave it alone"."""
        if pieces[at].role not in (Role.ACTION, Role.UNKNOWN):
            return
        for later in range(at + 1, min(at + _LONGEST_GAP + 2, len(pieces))):
            tail = pieces[later]
            endings = (sum(spoken[later : later + 3], ()), sum(spoken[later : later + 2], ()), spoken[later])
            for ending in (*endings, tail.words, spoken[later][:1]):
                if action := self._actions.get(spoken[at] + ending):
                    _join(pieces, at, later, *action)
                    return
            if tail.role not in _IN_AN_OBJECT and not (tail.noun or tail.is_a("nominal", "manner")):
                return


def _join(pieces: list[Piece], at: int, later: int, words: Phrase, form: Form) -> None:
    between, tail = Span(pieces[at + 1 : later]), pieces[later]
    if between.has_a("nominal"):
        if words[-1] in ("off", "away"):  # "Keep the heat off the ureter".
            pieces[at] = replace(pieces[at], role=Role.NEGATOR)
            return
        if tail.noun:
            return
    if words[-1] in ("on", "in") and not between.has_only(Role.FILLER):
        return  # "Get the clip on the artery" is not "get on".
    pieces[at] = Piece(Role.ACTION, words, pieces[at].start, form)
    if tail.role is not Role.LANDMARK:
        pieces[later] = tail.as_noun() if tail.noun else replace(tail, role=Role.FILLER)


def _everyday(slot: Slot) -> list[Phrase]:
    return [phrase for group in english().synonyms[slot] for phrase in group]


def _shipped(slot: Slot) -> list[Phrase]:
    """Without an ontology, any term that the package knows may be meant."""
    kind = {"instruments": "instrument", "actions": "action", "targets": "structure"}[slot]
    terms = [term for term in Glossary.general().terms if term.kind == kind]
    said = [text for term in terms for text in ((term.name,) if kind == "action" else (term.name, *term.forms))]
    tagged = [phrase for name in bundled_ontologies() for phrase in Ontology.open(name).phrases(slot)]
    return [*filter(None, map(phrase_of, said)), *tagged]


def _without_negations(tags: dict[Phrase, str]) -> dict[Phrase, str]:
    """A mention such as "don't pull" would swallow its negation."""
    return {phrase: tag for phrase, tag in tags.items() if phrase and {"not", "no", "never"}.isdisjoint(phrase)}


def _inflected(actions: list[Phrase]) -> dict[Phrase, tuple[Phrase, Form]]:
    forms: dict[Phrase, tuple[Phrase, Form]] = {}
    listed: dict[Phrase, tuple[Phrase, Form]] = {}
    for action in actions:
        kinds = english().kinds.get(action, frozenset())
        listed[action] = action, "noun" if "nominal" in kinds else "base"
        if "nominal" in kinds:
            forms[(*action[:-1], plural(action[-1]))] = action, "noun"
        elif kinds.isdisjoint(("manner", "particle")):
            forms |= {(word, *action[1:]): (action, form) for word, form in inflections(action[0])}
    return forms | listed
