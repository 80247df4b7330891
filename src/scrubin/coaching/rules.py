"""A pack's safety rules, applied to triplets."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import combinations, product
from typing import NamedTuple, Self

from scrubin.coaching.config import SLOTS, CoachConfig, Rule, Slot
from scrubin.coaching.harm import is_harmless
from scrubin.coaching.scene import Situation
from scrubin.coaching.vocabulary import Vocabulary
from scrubin.events import Advice, Polarity
from scrubin.mining.words import Phrase, plural
from scrubin.procedure import ANY_ACTION, ANY_INSTRUMENT

_MOST_NAMES = 10_000  # In all rules together. Each verb of each point is checked against them.


class Slots(NamedTuple):
    """The names that each slot may stand for. An empty set is a slot that is left unsaid."""

    instruments: set[str]
    actions: set[str]
    targets: set[str]

    @classmethod
    def of(cls, advice: Advice) -> Self:
        return cls(*({name} if name else set() for name in advice.slots))


class Rules:
    def __init__(self, config: CoachConfig, vocabulary: Vocabulary) -> None:
        self._vocabulary, self._can = vocabulary, cache(vocabulary.can)
        aliases = {slot: _Aliases(slot, config, vocabulary) for slot in SLOTS}
        self._rules = {
            name: (rule, Slots(*(aliases[slot].added_to(rule.names(slot)) for slot in SLOTS)))
            for name, rule in config.rules.items()
        }
        if sum(len(names) for _, ruled in self._rules.values() for names in ruled) > _MOST_NAMES:
            raise ValueError(f"its rules cover more than {_MOST_NAMES:,} names, the limit")

    def protected_targets(self) -> dict[str, str]:
        """Each with the first rule that forbids an order on it."""
        found: dict[str, str] = {}
        for name, (rule, ruled) in self._rules.items():
            if rule.polarity == "do":
                found = dict.fromkeys(ruled.targets, name) | found
        return found

    def broken(self, said: Slots, polarity: Polarity, now: Situation | None) -> Iterator[str]:
        """By any triplet that `said` may stand for. With `now` null, only rules that always apply count."""
        for name, (rule, ruled) in self._rules.items():
            if rule.polarity == polarity and _applies(rule, now) and self._breaks(said, rule, ruled, now):
                yield f"it breaks the rule {name}: {rule.why}"

    def _breaks(self, said: Slots, rule: Rule, ruled: Slots, now: Situation | None) -> bool:
        instruments, actions, targets = (_covered(*slot, rule.polarity) for slot in zip(said, ruled, strict=True))
        if now:
            targets = {target for target in targets if (rule.until_seen, target) not in now.done}
        if not targets:
            return False
        is_hands_off = rule.polarity == "do" and ruled.targets and not ruled.actions
        if is_hands_off and said.instruments.isdisjoint(
            ruled.instruments
        ):  # Looking is allowed, but not "with the hook".
            actions = {each for each in actions if not is_harmless(each, self._vocabulary, bool(said.targets))}
        # What the rule had to fill in counts only where the pack says that it can be done.
        is_filled_in = (ruled.instruments and not said.instruments) or (ruled.actions and not said.actions)
        return any(not is_filled_in or self._can(*pair) for pair in product(instruments, actions))


def _applies(rule: Rule, now: Situation | None) -> bool:
    """With `now` null: whether it always does."""
    if now is None:
        return not (rule.until_seen or rule.phases or rule.steps or rule.except_phases or rule.except_steps)
    return _may_be(now.phase, rule.phases, rule.except_phases) and _may_be(now.step, rule.steps, rule.except_steps)


def _may_be(stage: str | None, only: list[str], excepted: list[str]) -> bool:
    return stage is None or (stage not in excepted and (not only or stage in only))


def _covered(said: set[str], ruled: set[str], polarity: Polarity) -> set[str | None]:
    """The values of one slot that fall under a rule. In an order, a slot that is left unsaid may be anything."""
    is_unsaid = not said or ANY_INSTRUMENT in said or ANY_ACTION in said
    if not ruled:
        return {None} if is_unsaid else {*said}
    if is_unsaid:
        return {*ruled} if polarity == "do" else set()
    return {*(said & ruled)}


class _Aliases:
    """The lexicon's own names that may mean a rule's, as a trainer's "buzz" means coagulate."""

    def __init__(self, slot: Slot, config: CoachConfig, vocabulary: Vocabulary) -> None:
        self._slot, self._words = slot, cache(vocabulary.possible_words)
        self._names: dict[Phrase, set[str]] = defaultdict(set)
        used = {name for rule in config.rules.values() for name in rule.names(slot)}
        used |= {getattr(point.advice, slot) for point in config.playbook.values()}
        for name in vocabulary.lexicon.terms(slot).keys() - vocabulary.in_pack(slot).keys():
            phrases = list(self._words(slot, name))
            if name not in used:  # Then it may mean any part of itself, too: the left ureter is a ureter.
                phrases += [part for phrase in vocabulary.own_words(slot, name) for part in _parts(phrase)]
            for phrase in phrases:
                self._names[phrase].add(name)

    def added_to(self, names: list[str]) -> set[str]:
        meant = {phrase for name in set(names) for phrase in self._words(self._slot, name)}
        if self._slot == "target":  # "The duct" and "the ducts" may be any duct.
            meant |= {(word,) for phrase in meant for word in (phrase[-1], plural(phrase[-1]))}
        return set(names).union(*(self._names[phrase] for phrase in meant))


def _parts(phrase: Phrase) -> Iterator[Phrase]:
    return (phrase[start:end] for start, end in combinations(range(len(phrase) + 1), 2))
