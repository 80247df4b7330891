"""A pack's safety rules, applied to triplets.

A rule forbids the advice that it lists. Nobody can list every way to harm a structure, so one that a rule names is also
protected: only what is harmless, or what the pack lists, may be asked on it. An action that destroys has to be listed
wherever it is asked for, rules or no rules.
"""

from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import NamedTuple

from scrubin.coaching.config import SLOTS, CoachConfig, Rule, Slot
from scrubin.coaching.scene import Situation
from scrubin.coaching.vocabulary import Vocabulary
from scrubin.events import Advice, Polarity
from scrubin.mining.words import Phrase, plural
from scrubin.procedure import ANY_ACTION, ANY_INSTRUMENT

_MOST_NAMES = 10_000  # In all rules together. Each verb of each point is checked against them.
_HARMLESS = {
    *("check", "recheck", "confirm", "verify", "inspect", "examine", "look", "look at", "see", "watch", "show"),
    *("find", "identify", "locate", "visualize", "visualise", "count"),
    *("avoid", "protect", "preserve", "spare", "stay away", "let go", "back off", "slow down"),
}
_HARMLESS_ALONE = {"stop", "pause", "wait", "steady", "back up", "withdraw", "relax", "zoom", "zoom in", "zoom out"}
_DESTRUCTIVE = {
    *("cut", "divide", "transect", "sever", "incise", "snip", "slice", "trim", "resect", "excise", "amputate"),
    *("burn", "buzz", "coagulate", "cauterize", "cauterise", "seal", "ablate", "obliterate"),
    *("clip", "staple", "ligate", "tie", "clamp", "suture", "stitch", "sew", "oversew"),
    *("tear", "rip", "crush", "avulse", "puncture", "perforate", "pierce", "stab", "nick", "sacrifice"),
}


class Slots(NamedTuple):
    """The names that each slot may stand for. An empty set is a slot that is left unsaid."""

    instruments: set[str]
    actions: set[str]
    targets: set[str]

    @classmethod
    def of(cls, advice: Advice) -> "Slots":
        return cls(*({name} if name else set() for name in advice.slots))


def _applies(rule: Rule, now: Situation | None) -> bool:
    """With `now` null: whether it always does."""
    if now is None:
        return not (rule.until_seen or rule.phases or rule.steps or rule.except_phases or rule.except_steps)
    stages = (now.phase, rule.phases, rule.except_phases), (now.step, rule.steps, rule.except_steps)
    return not any(name in excepted or (only and name and name not in only) for name, only, excepted in stages)


def _covered(said: set[str], ruled: set[str], polarity: Polarity) -> set[str | None]:
    """The values of one slot that fall under a rule. In an order, a slot that is left unsaid may be anything."""
    if said and said.isdisjoint((ANY_INSTRUMENT, ANY_ACTION)):
        return {*(said & ruled if ruled else said)}
    return {None} if not ruled else {*ruled} if polarity == "do" else set()


def _parts(phrase: Phrase) -> Iterator[Phrase]:
    return (phrase[start:end] for end in range(1, len(phrase) + 1) for start in range(end))


class Rules:
    def __init__(self, config: CoachConfig, vocabulary: Vocabulary) -> None:
        self._vocabulary, self._words, self._can = vocabulary, cache(vocabulary.possible_words), cache(vocabulary.can)
        aliases = {slot: self._aliases(slot, config) for slot in SLOTS}
        self._rules = {
            name: (rule, Slots(*(self._with_aliases(slot, rule.names(slot), aliases[slot]) for slot in SLOTS)))
            for name, rule in config.rules.items()
        }
        if sum(len(names) for _, ruled in self._rules.values() for names in ruled) > _MOST_NAMES:
            raise ValueError(f"its rules cover more than {_MOST_NAMES:,} names, the limit")
        self._protected = {
            target: name
            for name, (rule, ruled) in reversed(self._rules.items())
            if rule.polarity == "do"
            for target in ruled.targets
        }
        self._listed = set(self._listed_pairs())
        self._in_playbook = {point.advice.gist for point in config.playbook.values()}

    def broken(self, said: Slots, polarity: Polarity, now: Situation | None) -> Iterator[str]:
        """By any triplet that `said` may stand for. With `now` null, only rules that always apply count."""
        for name, (rule, ruled) in self._rules.items():
            if rule.polarity != polarity or not _applies(rule, now):
                continue
            instruments, actions, targets = (_covered(*slot, polarity) for slot in zip(said, ruled, strict=True))
            if all(now and (rule.until_seen, target) in now.done for target in targets):
                continue
            if polarity == "do" and ruled.targets and not ruled.actions:
                actions = {action for action in actions if not self._is_harmless(action, bool(said.targets))}
            is_filled_in = (ruled.instruments and not said.instruments) or (ruled.actions and not said.actions)
            if any(not is_filled_in or self._can(*pair) for pair in product(instruments, actions)):
                yield f"it breaks the rule {name}: {rule.why}"

    def unvouched(self, advice: Advice) -> Iterator[str]:
        """Why advice that the rules' author never saw is not to be trusted."""
        action, target = advice.action, advice.target
        if advice.gist in self._in_playbook:
            return
        if advice.polarity == "dont":
            if target in self._protected and self._is_harmless(action, has_target=True):
                yield f"it discourages care for {target}, which the rule {self._protected[target]} protects"
            return
        may_be_protected = target in self._protected or (action and not target and self._protected)
        is_risky = may_be_protected or (action and self._destroys(action))
        if is_risky and not (self._is_harmless(action, bool(target)) or self._is_listed(action, target)):
            yield self._not_listed(action, target)

    def unlisted_harm(self, verb: str, actions: set[str], targets: set[str]) -> Iterator[str]:
        """For a command whose verb destroys and is no action of the pack, so that the rules cannot have it in mind."""
        if verb.split()[0] in _DESTRUCTIVE and not self._vocabulary.pack_action(verb):
            for target in sorted(targets & self._protected.keys()):
                if not any(self._is_listed(action, target) for action in actions):
                    yield self._not_listed(verb, target)

    def _listed_pairs(self) -> Iterator[tuple[str | None, str | None]]:
        """Each action with each of its targets, and either alone. One that lists none has all that are unprotected."""
        unprotected = {*self._vocabulary.names("target")} - self._protected.keys()
        for action, instruments in self._vocabulary.does.items():
            targets = set[str]().union(*instruments.values()) or unprotected
            yield from product((action, None), (*targets, None))

    def _not_listed(self, action: str | None, target: str | None) -> str:
        protected = f", which the rule {self._protected[target]} protects" if target in self._protected else ""
        return f"no instrument lists {action or 'any action'} on {target or 'anything'} under `does`{protected}"

    def _is_listed(self, action: str | None, target: str | None) -> bool:
        meant = action and self._vocabulary.pack_action(self._vocabulary.said("action", action))
        return not self._listed.isdisjoint([(action, target), (meant or action, target)])

    def _is_harmless(self, action: str | None, has_target: bool) -> bool:
        if action is None:
            return False
        verb, term = self._vocabulary.said("action", action), self._vocabulary.term("action", action)
        return term.harmless or verb in _HARMLESS or (verb in _HARMLESS_ALONE and not has_target)

    def _destroys(self, action: str) -> bool:
        return any(phrase[0] in _DESTRUCTIVE for phrase in self._words("action", action))

    def _aliases(self, slot: Slot, config: CoachConfig) -> dict[Phrase, set[str]]:
        """For each phrase, the lexicon's own names that may mean it, as a trainer's "buzz" means coagulate.

        A name that no rule or point uses may mean any part of itself, too: the left ureter is a ureter.
        """
        used = {name for rule in config.rules.values() for name in rule.names(slot)}
        used |= {getattr(point.advice, slot) for point in config.playbook.values()}
        found: dict[Phrase, set[str]] = {}
        for name in self._vocabulary.lexicon.terms(slot):
            if not self._vocabulary.is_the_packs(slot, name):
                parts = [] if name in used else map(_parts, self._vocabulary.own_words(slot, name))
                for phrase in self._words(slot, name).union(*parts):
                    found.setdefault(phrase, set()).add(name)
        return found

    def _with_aliases(self, slot: Slot, names: list[str], aliases: dict[Phrase, set[str]]) -> set[str]:
        meant = {phrase for name in set(names) for phrase in self._words(slot, name)}
        if slot == "target":  # "The duct" and "the ducts" may be any duct.
            meant |= {(word,) for phrase in meant for word in (phrase[-1], plural(phrase[-1]))}
        return set(names).union(*(aliases.get(phrase, ()) for phrase in meant))
