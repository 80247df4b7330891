"""The last word on every piece of advice, whoever chose it and whoever worded it."""

import re
from collections.abc import Iterator

from scrubin.coaching.config import CoachConfig
from scrubin.coaching.harm import Protection
from scrubin.coaching.rules import Rules, Slots
from scrubin.coaching.scene import Situation
from scrubin.coaching.verbs import Mood, Use, VerbFinder, sentences
from scrubin.coaching.vocabulary import Vocabulary
from scrubin.events import Advice, Polarity

MOST_SENTENCES = 3
_REASSURING = re.compile(
    r"\b(safe|safely|go ahead|(fine|okay|ok|clear|ready|free) to|you (can|may) now|now you (can|may))\b", re.IGNORECASE
)
_POLARITIES: dict[Mood, tuple[Polarity, ...]] = {
    Mood.ORDERED: ("do",),
    Mood.FORBIDDEN: ("dont",),
    Mood.LIMITED: ("do", "dont"),
    Mood.MENTIONED: (),
}


class Safety:
    def __init__(self, config: CoachConfig, vocabulary: Vocabulary) -> None:
        self._vocabulary, self._rules, self._verbs = vocabulary, Rules(config, vocabulary), VerbFinder(vocabulary)
        self._protection = Protection(config, vocabulary, self._rules.protected_targets())

    def objection(self, advice: Advice, text: str, now: Situation | None) -> str | None:
        """Why this must not be said now. With `now` null: why it must never be said."""
        return next(self._to_triplet(advice, now), None) or next(self._to_text(advice, text, now), None)

    def _to_triplet(self, advice: Advice, now: Situation | None) -> Iterator[str]:
        # What is forbidden is seldom among the targets that a pack lists for an action.
        target = advice.target if advice.polarity == "do" else None
        if not self._vocabulary.can(advice.instrument, advice.action, target):
            yield "the pack does not list this triplet as possible"
        yield from self._rules.broken(Slots.of(advice), advice.polarity, now)
        yield from self._protection.objections_to_advice(advice)

    def _to_text(self, advice: Advice, text: str, now: Situation | None) -> Iterator[str]:
        if not (1 <= len(sentences(text)) <= MOST_SENTENCES and text.isprintable()):
            yield f"advice is 1 to {MOST_SENTENCES} plain sentences"
        if reassuring := _REASSURING.search(text):
            yield f"advice may prompt a check, but not reassure with {reassuring[0]!r}"
        uses, commands = list(self._verbs.uses(text, advice.action)), list(self._verbs.commands(text))
        yield from self._to_polarity(advice, text, uses)
        for use in uses + [each for each in commands if each.actions]:
            implied = Slots.of(advice).instruments if advice.action in use.actions else set()
            said = Slots(use.instruments or implied, use.actions, use.targets)
            for polarity in _POLARITIES[use.mood]:
                for broken in self._rules.broken(said, polarity, now):
                    yield f"{use.verb!r} can be read as {'an order' if polarity == 'do' else 'forbidden'}, and {broken}"
        for command in commands:
            yield from self._protection.objections_to_command(command, advice)

    def _to_polarity(self, advice: Advice, text: str, uses: list[Use]) -> Iterator[str]:
        is_order = advice.polarity == "do"
        own = [use for use in uses if advice.action in use.actions and use.mood != Mood.MENTIONED]
        orders = [use.verb for use in own if use.mood == Mood.ORDERED]
        if advice.action is None:
            if self._verbs.prohibits(text) == is_order:
                yield "its words have the other polarity"
        elif not (orders if is_order else own):
            yield f"its words do not plainly {'ask for' if is_order else 'forbid'} the action {advice.action}"
        elif orders and not is_order:
            yield f"it forbids {advice.action}, but {orders[0]!r} can be read as an order"
