"""Wording that needs no model: a trainer's own line for the advice, or one made from its triplet."""

from collections.abc import Sequence
from functools import cache

from scrubin.coaching.config import Example
from scrubin.coaching.vocabulary import Vocabulary
from scrubin.coaching.wording.fidelity import says_only
from scrubin.events import Advice

_HOW = {"slight": "gently", "strong": "firmly"}  # For what is done with an instrument.
_HOW_MUCH = {"slight": "a little"}  # For the rest, such as slowing down.


def _sentence(text: str) -> str:
    """It also closes the gaps that empty parts leave."""
    text = " ".join(text.split())
    return text[:1].upper() + text[1:] + ("" if text.endswith((".", "!")) else ".")


class Phrasing:
    def __init__(self, vocabulary: Vocabulary, examples: Sequence[Example] = ()) -> None:
        self._vocabulary, self._examples, self._lines = vocabulary, examples, cache(self._all_lines)

    def __call__(self, advice: Advice, turn: int = 0) -> str | None:
        return next(iter(self.options(advice, turn)), None)

    def options(self, advice: Advice, turn: int = 0) -> list[str]:
        """Each way to put it. Every `turn` starts with another, so that a repeat does not sound like one."""
        lines = self._lines(advice)
        first = turn % max(len(lines), 1)
        return lines[first:] + lines[:first]

    def _all_lines(self, advice: Advice) -> list[str]:
        heard = dict.fromkeys(_sentence(each.text) for each in self._examples if each.triplet.gist == advice.gist)
        faithful = (text for text in heard if says_only(text, advice, self._vocabulary, is_trainers=True))
        made = self._orders(advice) if advice.polarity == "do" else self._prohibitions(advice)
        return list(dict.fromkeys([*faithful, *map(_sentence, made)]))

    def _nouns(self, advice: Advice) -> tuple[str, str, str]:
        """The tool, the same as a means, and the target. One that is unsaid is empty."""
        tool = self._vocabulary.said("instrument", advice.instrument) if advice.instrument else ""
        target = self._vocabulary.said("target", advice.target) if advice.target else ""
        return tool, tool and f"with {tool}", target

    def _orders(self, advice: Advice) -> list[str]:
        tool, with_tool, target = self._nouns(advice)
        if not advice.action:
            if tool:
                return [f"use {tool} on {target}" if target else f"use {tool}"]
            return [f"focus on {target}"] if target else []
        verb = self._vocabulary.verb(advice.action)
        manner = (_HOW if verb.ongoing else _HOW_MUCH).get(advice.intensity, "")
        deed = f"{verb.order} {target} {manner}"
        urging = "you need to" if advice.criticality == "high" else "try to"
        again = f"use {tool} to {deed}" if tool and verb.ongoing else f"{urging} {deed} {with_tool}"
        return [f"{deed} {with_tool}", again]

    def _prohibitions(self, advice: Advice) -> list[str]:
        """Intensity is left out: "don't burn it so much" would allow a little."""
        tool, with_tool, target = self._nouns(advice)
        warning = "careful," if advice.criticality == "high" else ""
        if not advice.action:
            if target:
                return [f"{warning} don't touch {target} {with_tool}"]
            return [f"{warning} don't use {tool}" if tool else f"{warning} don't do that"]
        verb = self._vocabulary.verb(advice.action)
        again = f"stop {verb.ongoing}" if verb.ongoing else f"do not {verb.order}"
        return [f"{warning} {opening} {target} {with_tool}" for opening in (f"don't {verb.order}", again)]
