"""Everything that advice can name: a pack's vocabulary and its coach's lexicon together."""

from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from typing import NamedTuple

from scrubin.coaching.config import SLOTS, Lexicon, Slot, Term
from scrubin.mining.english import SLOTS as ONTOLOGY_SLOTS
from scrubin.mining.ontology import Ontology
from scrubin.mining.reader import Reader
from scrubin.mining.words import Phrase, phrase_of
from scrubin.narration.terms import spoken
from scrubin.procedure import ANY_ACTION, ANY_INSTRUMENT, Entry, Noun, Procedure

ARTICLES = ("the", "a", "an", "some", "your", "any", "each")
_TABLES = dict(zip(SLOTS, ONTOLOGY_SLOTS, strict=True))


class Verb(NamedTuple):
    order: str
    ongoing: str | None = None
    """Known only for the pack's own actions, which are also the ones that are done with an instrument."""


def _phrases(texts: Iterable[str]) -> set[Phrase]:
    """Without their articles."""
    phrases = filter(None, map(phrase_of, texts))
    return {phrase[1:] if phrase[1:] and phrase[0] in ARTICLES else phrase for phrase in phrases}


class Vocabulary:
    def __init__(self, lexicon: Lexicon, procedure: Procedure) -> None:
        self.lexicon, self.procedure = lexicon, procedure
        self._nouns: dict[Slot, Mapping[str, Noun]] = {"instrument": procedure.instruments, "target": procedure.targets}
        self.does: dict[str, dict[str, set[str]]] = {}
        """For each action, the instruments that are listed as doing it, each with its targets."""
        for table in (procedure.instruments, lexicon.instruments):
            for name, instrument in table.items():
                for action, targets in instrument.does.items():
                    self.does.setdefault(action, {}).setdefault(name, set()).update(targets)

    def in_pack(self, slot: Slot) -> Mapping[str, Entry]:
        return self.procedure.actions if slot == "action" else self._nouns[slot]

    def names(self, slot: Slot) -> Collection[str]:
        return dict.fromkeys([*self.in_pack(slot), *self.lexicon.terms(slot)])

    def term(self, slot: Slot, name: str) -> Term:
        return self.lexicon.terms(slot).get(name, Term())

    def verb(self, name: str) -> Verb:
        says = self.term("action", name).says
        if name in self.procedure.actions and not says:
            order, _, ongoing = self.procedure.actions[name].says[0]
            return Verb(order, ongoing)
        return Verb(says or name.replace("_", " "))

    def said(self, slot: Slot, name: str) -> str:
        """How the coach puts it: a verb as an order, or a noun with its article."""
        if slot == "action":
            return self.verb(name).order
        return self.term(slot, name).says or spoken(name, self._nouns[slot].get(name, Noun()))[0]

    def own_words(self, slot: Slot, name: str) -> set[Phrase]:
        """The ways in which the pack itself puts a name."""
        texts = [name, self.said(slot, name)]
        if slot != "action":
            texts += self._nouns[slot].get(name, Noun()).says
        elif own := self.procedure.actions.get(name):
            texts += [order for order, *_ in own.says + own.says_with_target]
        return _phrases(texts)

    def all_words(self, slot: Slot, name: str) -> set[Phrase]:
        """Those, and the trainers' mentions and everyday synonyms that are mined as this name."""
        tag = self.ontology.tags(_TABLES[slot]).get(name)
        return self.own_words(slot, name) | _phrases(tag.mentions if tag else ())

    def possible_words(self, slot: Slot, name: str, with_mentions: bool = True) -> set[Phrase]:
        """All that may mean this name, even where mining takes it for another."""
        table, said = _TABLES[slot], [self.said(slot, name)]
        if listed := self._pack_ontology.tags(table).get(name):
            said += listed.mentions
        if with_mentions:
            said += self.term(slot, name).mentions
        # Alone in an ontology, it shares no synonym with another name.
        return _phrases(Ontology.of(None, {table: {name: said}}).tags(table)[name].mentions)

    def pack_action(self, verb: str) -> str | None:
        """The pack's own action that a verb means, as "buzz" may mean coagulate."""
        return self._pack_actions.get(phrase_of(verb))

    def can(self, instrument: str | None, action: str | None, target: str | None = None) -> bool:
        """False only where the pack says otherwise: it is silent on names that it does not list."""
        able = self.does.get(action or "")
        if not able or action == ANY_ACTION:
            return True
        is_listed = instrument in self.procedure.instruments or self.term("instrument", instrument or "").does
        if is_listed and instrument != ANY_INSTRUMENT:
            able = {name: targets for name, targets in able.items() if name in (instrument, ANY_INSTRUMENT)}
        is_free = target not in self.procedure.targets
        return any(is_free or not targets or target in targets for targets in able.values())

    @cached_property
    def ontology(self) -> Ontology:
        """With every known way to put each name."""

        def mentions(slot: Slot) -> dict[str, list[str]]:
            return {name: [self.said(slot, name), *term.mentions] for name, term in self.lexicon.terms(slot).items()}

        return Ontology.of(self.procedure, {table: mentions(slot) for slot, table in _TABLES.items()})

    @cached_property
    def miner(self) -> Reader:
        return Reader(self.ontology)

    @cached_property
    def _pack_ontology(self) -> Ontology:
        return Ontology.of(self.procedure)

    @cached_property
    def _pack_actions(self) -> dict[Phrase, str]:
        return self._pack_ontology.phrases("actions")
