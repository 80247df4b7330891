"""A pack's coach, loaded and checked."""

from collections.abc import Collection, Iterable, Iterator
from functools import cache
from logging import getLogger
from typing import Self

from scrubin.coaching.config import SLOTS, CoachConfig, Lexicon, Point, Term
from scrubin.coaching.learned.adviser import Adviser
from scrubin.coaching.safety import Safety
from scrubin.coaching.vocabulary import Vocabulary
from scrubin.coaching.wording.phrasing import Phrasing
from scrubin.errors import ScrubinError, reading
from scrubin.events import Advice, Feedback
from scrubin.pack import ADVICE, COACH, Pack


class LoadedCoach:
    """It holds nothing of any one stream. Advice that safety always refuses is reported, and the rest is given."""

    def __init__(self, pack: Pack, config: CoachConfig, adviser: Adviser | None = None) -> None:
        self.pack, self.config, self.adviser = pack, config, adviser
        learned = adviser.learned.candidates if adviser else []
        with reading(pack.folder / ADVICE):  # The rules have to know every name that can be said.
            lexicon = config.lexicon | _names_in(learned)
        with reading(pack.folder / COACH):
            self.vocabulary = Vocabulary(lexicon, pack.about.procedure)
            self._check_names()
            self.phrasing, self.safety = Phrasing(self.vocabulary, config.examples), Safety(config, self.vocabulary)
        for name, point in config.playbook.items():
            if reason := point.when.why_never_due() or self.why_never_said(point.advice, point):
                _warn_once(f"{pack.folder / COACH}: playbook.{name} stays silent: {reason}")
        for text, reason in self.never_said(learned).items():
            _warn_once(f"{pack.folder / ADVICE}: the learned advice {text!r} stays silent: {reason}")

    @classmethod
    def of(cls, pack: Pack, device: str = "auto") -> Self:
        if not (path := pack.folder / COACH).exists():
            raise ScrubinError(
                f"the pack {pack.about.name} has no coach; write a playbook in {path}, "
                "or give it a trainer's speech with `scrubin teach`"
            )
        config, adviser = CoachConfig.read(path), Adviser.of(pack, device)
        if not (config.playbook or adviser):
            raise ScrubinError(
                f"{path}: it has no playbook, and the pack has learned no advice; add a point, or use `teach`"
            )
        return cls(pack, config, adviser)

    def point_of(self, feedback: Feedback) -> Point | None:
        return self.config.playbook.get(feedback.evidence.point or "")

    def wordings(self, advice: Advice, point: Point | None = None, turn: int = 0) -> list[str]:
        """Those that need no model, best first. Safety has not seen them."""
        openings = [point.says] if point and point.says else self.phrasing.options(advice, turn)
        return [followed_up(opening, point) for opening in openings]

    def why_never_said(self, advice: Advice, point: Point | None = None) -> str | None:
        """The objection to its best wording, if there is one to each."""
        objections = [self.safety.objection(advice, text, None) for text in self.wordings(advice, point) or [""]]
        return objections[0] if all(objections) else None

    def never_said(self, learned: Iterable[Advice]) -> dict[str, str]:
        """The wording of each piece that safety always refuses, with the reason."""
        return {self.phrasing(each) or "": reason for each in learned if (reason := self.why_never_said(each))}

    def _check_names(self) -> None:
        """A misspelt rule would guard nothing, and a misspelt point would never be due."""
        for place, kind, used, defined in self._references():
            if unknown := [name for name in used if name and name not in defined]:
                choices = f"choose from: {', '.join(defined)}" if defined else "there are none"
                raise ValueError(f"{place}: {unknown[0][:60]!r} is no {kind} here; {choices}")

    def _references(self) -> Iterator[tuple[str, str, Iterable[str | None], Collection[str]]]:
        """Where names are used, their kind, the names, and those that exist."""
        procedure, known = self.pack.about.procedure, {slot: self.vocabulary.names(slot) for slot in SLOTS}
        for name, rule in self.config.rules.items():
            place = f"rules.{name}"
            yield place, "phase", rule.phases + rule.except_phases, procedure.phases
            yield place, "step", rule.steps + rule.except_steps, procedure.steps
            yield place, "action", [rule.until_seen], procedure.actions
            yield from ((place, slot, rule.names(slot), known[slot]) for slot in SLOTS)
        for name, point in self.config.playbook.items():
            place = f"playbook.{name}"
            yield place, "source", [point.source], self.config.sources
            yield place, "instrument", point.when.without + point.when.before, procedure.instruments
            yield from ((place, slot, [getattr(point.advice, slot)], known[slot]) for slot in SLOTS)
            for kind in ("phase", "step", *SLOTS):
                yield place, kind, getattr(point.when, f"{kind}s"), getattr(procedure, f"{kind}s")


@cache
def _warn_once(message: str) -> None:
    """A library loads the coach again for each video."""
    getLogger("scrubin").warning("%s", message)


def _names_in(advice: list[Advice]) -> Lexicon:
    return Lexicon.by_slot(lambda slot: {name: Term() for each in advice if (name := getattr(each, slot))})


def followed_up(opening: str, point: Point | None) -> str:
    return f"{opening} {point.adds}".strip() if point else opening
