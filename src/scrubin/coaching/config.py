"""A pack's coach.toml: its safety rules, playbook, definitions, lexicon and examples."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Literal, Self

import tomli_w
from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from scrubin.errors import reading
from scrubin.events import Advice, Polarity
from scrubin.mining.ontology import Ontology
from scrubin.pack import COACH, Pack
from scrubin.procedure import Line, Name, Phrase, Settings
from scrubin.storage import appearing_whole
from scrubin.textfiles import read_toml

_MOST_ENTRIES = 1000  # Rules, points, or names in one list.
_MOST_TERMS = 1000  # In each slot of the lexicon.
_MOST_MENTIONS = 20_000

Slot = Literal["instrument", "action", "target"]
SLOTS: tuple[Slot, ...] = ("instrument", "action", "target")
Measure = Literal["speed", "turns", "along", "across", "camera"]


def _without_strays(table: object) -> object:
    """An event's `Advice` passes over keys that it does not know, but here one is a typing mistake."""
    if isinstance(table, dict) and (strays := table.keys() - Advice.model_fields.keys()):
        raise ValueError(f"advice has no {min(strays)!r}")
    return table


Advised = Annotated[Advice, BeforeValidator(_without_strays)]
Text = Annotated[Line, Field(max_length=600), AfterValidator(lambda text: " ".join(text.split()))]
Credit = Annotated[Text, Field(min_length=1)]
Names = Annotated[list[Name], Field(max_length=_MOST_ENTRIES)]
Paragraph = Annotated[str, Field(max_length=10_000)]


class Term(Settings):
    says: Phrase | None = None
    """How the coach puts it: a noun with its article, or a verb as an order. The default is the name."""
    mentions: list[Annotated[str, Field(max_length=200)]] = []
    """Other ways in which trainers put it."""
    definition: Text | None = None
    does: dict[Name, list[Name]] = {}
    """For an instrument: what it can do besides what the pack lists."""
    harmless: bool = False
    """For an action: that it may be asked for on any structure, as looking may."""

    def __or__(self, other: "Term") -> "Term":
        """Both terms' mentions. For the rest, what this one has set stands, since a person wrote it."""
        mentions = list(dict.fromkeys(self.mentions + other.mentions))
        return other.model_copy(update=self.model_dump(exclude_defaults=True) | {"mentions": mentions})


Terms = Annotated[dict[Name, Term], Field(max_length=_MOST_TERMS)]


class Lexicon(Settings):
    """The words of advice that a pack's vocabulary lacks."""

    instruments: Terms = {}
    actions: Terms = {}
    targets: Terms = {}

    @model_validator(mode="after")
    def _is_within_limits(self) -> Self:
        if sum(len(term.mentions) for slot in SLOTS for term in self.terms(slot).values()) > _MOST_MENTIONS:
            raise ValueError(f"it has more than {_MOST_MENTIONS:,} mentions, the limit")
        return self

    @classmethod
    def by_slot(cls, terms: Callable[[Slot], dict[str, Term]]) -> Self:
        return cls(instruments=terms("instrument"), actions=terms("action"), targets=terms("target"))

    @classmethod
    def of(cls, ontology: Ontology) -> Self:
        tags = {"instrument": ontology.instruments, "action": ontology.actions, "target": ontology.targets}
        return cls.by_slot(lambda slot: {name: Term(mentions=tag.mentions) for name, tag in tags[slot].items()})

    def terms(self, slot: Slot) -> dict[str, Term]:
        return {"instrument": self.instruments, "action": self.actions, "target": self.targets}[slot]

    def __or__(self, other: "Lexicon") -> "Lexicon":
        def merged(slot: Slot) -> dict[str, Term]:
            ours, theirs = self.terms(slot), other.terms(slot)
            return {name: ours.get(name, Term()) | theirs.get(name, Term()) for name in ours | theirs}

        return Lexicon.by_slot(merged)


class Timing(Settings):
    cooldown: float = Field(default=15, ge=0)
    """Seconds of quiet after any advice. Only advice of high criticality breaks it."""
    repeat: float = Field(default=60, ge=1)
    """Seconds before the same advice may come again. It doubles each time, unless criticality is high."""


class Definitions(Settings):
    procedure: Paragraph | None = None
    tasks: dict[str, Paragraph] = {}


class Example(Settings):
    """A trainer's line from a training case."""

    text: Paragraph
    triplet: Advised
    case: str | None = None


class Source(Settings):
    citation: Text
    url: Text | None = None


class Rule(Settings):
    """Advice that is never given. An empty list stands for all."""

    why: Text
    instruments: list[str] = []
    actions: list[str] = []
    targets: list[str] = []
    polarity: Polarity = "do"
    phases: list[Name] = []
    steps: list[Name] = []
    except_phases: list[Name] = []
    except_steps: list[Name] = []
    until_seen: Name | None = None
    """An action. Once it has been observed on the same target, the rule is lifted for that target."""

    def names(self, slot: Slot) -> list[str]:
        return {"instrument": self.instruments, "action": self.actions, "target": self.targets}[slot]


class Range(Settings):
    above: float = 0
    below: float | None = None

    def holds(self, value: float | None) -> bool:
        return value is not None and value >= self.above and (self.below is None or value <= self.below)


class When(Settings):
    """What must hold for a teaching point to be due. An empty list stands for any."""

    phases: Names = []
    steps: Names = []
    instruments: Names = []
    actions: Names = []
    targets: Names = []
    without: Names = []
    """Instruments that are not in view."""
    before: Names = []
    """Instruments that have not appeared in the case so far."""
    motion: dict[Measure, Range] = {}
    phase_seconds: float = Field(default=0, ge=0)
    """How long the phase has lasted, at least."""
    seconds: int = Field(default=2, ge=1, le=600)
    """For how many windows all this must have held."""

    @model_validator(mode="after")
    def _asks_for_something(self) -> Self:
        if not (self.phases or self.steps or self.instruments or self.actions or self.targets or self.motion):
            raise ValueError("name a phase, step, instrument, action, target or motion")
        if self.motion.keys() - {"camera"} and not self.instruments:
            raise ValueError("name the instruments whose motion is meant")
        return self

    def why_never_due(self) -> str | None:
        empty = (each for each in self.motion.values() if not each.holds(each.above))
        return next((f"nothing is both above {each.above:g} and below {each.below:g}" for each in empty), None)


class Point(Settings):
    when: When
    advice: Advised
    says: Text | None = None
    """The sentence that gives the advice. Without it, one is made from the triplet, or by a text model."""
    adds: Text = ""
    """What follows that sentence."""
    source: Name | None = None
    times: int = Field(default=2, ge=1)
    """How often it may be raised in one case."""


class CoachConfig(Settings):
    authorship: Credit = "Its author is not stated, and it is not known to have been reviewed by a clinician."
    """Who wrote the playbook. It is shown with the playbook's advice."""
    taught_by: Credit = "Learned from recorded speech, and not reviewed by a clinician."
    """The same for learned advice."""
    timing: Timing = Timing()
    definitions: Definitions = Definitions()
    lexicon: Lexicon = Lexicon()
    rules: dict[Name, Rule] = Field(default={}, max_length=_MOST_ENTRIES)
    sources: dict[Name, Source] = {}
    playbook: dict[Name, Point] = Field(default={}, max_length=_MOST_ENTRIES)
    examples: list[Example] = []

    @classmethod
    def read(cls, path: Path) -> Self:
        with reading(path):
            return cls.model_validate(read_toml(path))

    @classmethod
    def of(cls, pack: Pack) -> Self:
        """Empty for a pack that has no coach.toml."""
        return cls.read(pack.folder / COACH) if (pack.folder / COACH).exists() else cls()

    def write(self, path: Path) -> None:
        with appearing_whole(path) as draft:
            draft.write_text(tomli_w.dumps(self.model_dump(exclude_defaults=True)), encoding="utf-8")
