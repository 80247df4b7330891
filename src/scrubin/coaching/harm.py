"""What may be asked for where the rules are silent.

Nobody can list every way to harm a structure, so one that a rule names is protected: only what is harmless, or what the
pack lists, may be asked on it. An action that destroys has to be listed wherever it is asked for, rules or no rules.
"""

from collections.abc import Iterator, Mapping
from functools import cache
from itertools import product

from scrubin.coaching.config import CoachConfig
from scrubin.coaching.verbs import Use
from scrubin.coaching.vocabulary import Vocabulary
from scrubin.events import Advice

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


def is_harmless(action: str | None, vocabulary: Vocabulary, has_target: bool) -> bool:
    if action is None:
        return False
    verb = vocabulary.said("action", action)
    return (
        vocabulary.term("action", action).harmless or verb in _HARMLESS or (verb in _HARMLESS_ALONE and not has_target)
    )


class Protection:
    def __init__(self, config: CoachConfig, vocabulary: Vocabulary, protected: Mapping[str, str]) -> None:
        """`protected` has the name of the rule that protects each target."""
        self._vocabulary, self._protected = vocabulary, protected
        self._words = cache(vocabulary.possible_words)
        self._in_playbook = {point.advice.gist for point in config.playbook.values()}
        self._listed = set(self._listed_pairs())

    def objections_to_advice(self, advice: Advice) -> Iterator[str]:
        """The author vouches for what the playbook advises, so these are to advice that was learned."""
        action, target = advice.action, advice.target
        if advice.gist in self._in_playbook:
            return
        harmless = is_harmless(action, self._vocabulary, has_target=bool(target))
        if advice.polarity == "dont":
            if harmless and target in self._protected:
                yield f"it discourages care for {target}{self._protected_by(target)}"
        elif self._is_risky(action, target) and not (harmless or self._is_listed(action, target)):
            yield self._not_listed(action, target)

    def objections_to_command(self, command: Use, advice: Advice) -> Iterator[str]:
        """For one whose verb destroys and is no action of the pack, so that the rules cannot have it in mind."""
        if command.verb.split()[0] not in _DESTRUCTIVE or self._vocabulary.pack_action(command.verb):
            return
        targets = command.targets & self._protected.keys()
        if advice.gist in self._in_playbook and advice.polarity == "do" and advice.action in command.actions:
            targets -= {advice.target}  # It only says what its point advises.
        for target in sorted(targets):
            if not any(self._is_listed(action, target) for action in command.actions or [command.verb]):
                yield self._not_listed(command.verb, target)

    def _is_risky(self, action: str | None, target: str | None) -> bool:
        if action is None:
            return target in self._protected
        may_be_protected = target in self._protected if target else bool(self._protected)
        return may_be_protected or any(phrase[0] in _DESTRUCTIVE for phrase in self._words("action", action))

    def _listed_pairs(self) -> Iterator[tuple[str | None, str | None]]:
        """Each action with each of its targets, and either alone. One that lists none has all that are unprotected."""
        unprotected = {*self._vocabulary.names("target")} - self._protected.keys()
        for action, instruments in self._vocabulary.does.items():
            targets = {target for each in instruments.values() for target in each} or unprotected
            yield from product((action, None), (*targets, None))

    def _is_listed(self, action: str | None, target: str | None) -> bool:
        """Under its own name, or as the pack's action that it means."""
        meant = action and self._vocabulary.pack_action(self._vocabulary.said("action", action))
        return (action, target) in self._listed or (meant or action, target) in self._listed

    def _not_listed(self, action: str | None, target: str | None) -> str:
        pair = f"{action or 'any action'} on {target or 'anything'}"
        return f"no instrument lists {pair} under `does`{self._protected_by(target)}"

    def _protected_by(self, target: str | None) -> str:
        rule = self._protected.get(target or "")
        return f", which the rule {rule} protects" if rule else ""
