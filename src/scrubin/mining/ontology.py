"""An ontology: the tags of each slot, and the ways in which trainers say them."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Self

import tomli_w
from pydantic import AfterValidator, Field, model_validator

from scrubin.errors import ScrubinError, reading
from scrubin.mining.english import SLOTS, Slot, english
from scrubin.mining.words import Phrase, phrase_of
from scrubin.pack import MANIFEST, Pack, bundled_packs
from scrubin.procedure import ANY_ACTION, ANY_INSTRUMENT, Action, Entry, Name, Noun, Procedure, Settings
from scrubin.storage import appearing_whole
from scrubin.textfiles import read_toml

_BUNDLED = Path(__file__).parent / "ontologies"
LONGEST_MENTION = 12
_ARTICLES = {"the", "a", "an"}


def _has_words(text: str) -> str:
    if not 0 < len(phrase_of(text)) <= LONGEST_MENTION:
        raise ValueError(f"{text[:40]!r} must have 1 to {LONGEST_MENTION} words")
    return text


class Tag(Settings):
    mentions: list[Annotated[str, AfterValidator(_has_words)]] = []
    """Verbs in their base form, nouns in the singular. The tag's own name counts too."""
    critical: bool = False
    """An action that cannot be undone, or a structure that must not be harmed."""
    implies: Name | None = None
    """For an action, the instrument that it needs. For an instrument, the action that it is for."""
    clusters: dict[str, list[str]] = {}
    """From induction: the fine clusters that were merged into the tag."""
    lines: dict[str, list[int]] = {}
    """From induction: the mined lines that hold each mention, counted from 1."""


class Ontology(Settings):
    name: str = Field(default="", max_length=200)
    instruments: dict[Name, Tag] = {}
    actions: dict[Name, Tag] = {}
    targets: dict[Name, Tag] = {}
    pruned: dict[Slot, dict[Name, Tag]] = {}
    """From induction: tags too rare to keep. Mining ignores them."""

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        for slot, others in (("instruments", self.actions), ("actions", self.instruments), ("targets", {})):
            owners: dict[Phrase, str] = {}
            for name, tag in getattr(self, slot).items():
                if tag.implies and tag.implies not in others:
                    raise ValueError(f"{slot}.{name} implies {tag.implies!r}, which is not defined")
                for mention in tag.mentions:
                    if (owner := owners.setdefault(phrase_of(mention), name)) != name:
                        raise ValueError(f"{mention!r} is a mention of both {owner} and {name}; keep it under one")
        return self

    def tags(self, slot: Slot) -> dict[str, Tag]:
        return {"instruments": self.instruments, "actions": self.actions, "targets": self.targets}[slot]

    def phrases(self, slot: Slot) -> dict[Phrase, str]:
        """The tag of every mention."""
        tags = self.tags(slot)
        names = {phrase_of(name): name for name in tags}
        return names | {phrase_of(mention): name for name, tag in tags.items() for mention in tag.mentions}

    @classmethod
    def open(cls, ontology: str | Path) -> Self:
        """A bundled ontology by name, an ontology's file, or the vocabulary of a pack or a recipe."""
        bundled = bundled_ontologies()
        path = bundled.get(str(ontology), Path(ontology))
        if path.is_file():
            with reading(path):
                table = read_toml(path)
                if "procedure" in table:
                    return cls.of(Procedure.model_validate(table["procedure"]))
                opened = cls.model_validate(table)
                if not any(opened.tags(slot) for slot in SLOTS):
                    raise ValueError("it has no tags under [instruments], [actions] or [targets]")
                return opened
        if ontology in bundled_packs() or (path / MANIFEST).is_file():
            return cls.of(Pack.open(ontology).about.procedure)
        known = ", ".join([*bundled, *bundled_packs()])
        raise ScrubinError(f"unknown ontology {str(ontology)!r}; give a file, a pack's folder or one of: {known}")

    @classmethod
    def of(cls, procedure: Procedure | None, more: Mapping[Slot, Mapping[str, Iterable[str]]] | None = None) -> Self:
        """A procedure's vocabulary and `more` mentions by slot and tag, with their everyday synonyms."""
        tables = {}
        for slot in SLOTS:
            entries: dict[str, Entry] = getattr(procedure, slot, {})
            said = {name: _said(entry) for name, entry in entries.items() if name not in (ANY_ACTION, ANY_INSTRUMENT)}
            for name, mentions in (more or {}).get(slot, {}).items():
                said[name] = [*said.get(name, []), *mentions]
            tables[slot] = _with_synonyms(slot, said)
        return cls.model_validate({"name": procedure.title if procedure else "", **tables})

    def write(self, path: Path) -> None:
        text = tomli_w.dumps(self.model_dump(exclude_defaults=True))
        # A list on one line, or the line numbers would bury the tags.
        text = re.sub(r"\[\n((?:    .*,\n)+)\]", lambda match: f"[{' '.join(match[1].split())[:-1]}]", text)
        with reading(path), appearing_whole(path) as draft:
            draft.write_text(text, encoding="utf-8")


def bundled_ontologies() -> dict[str, Path]:
    return {path.stem: path for path in sorted(_BUNDLED.glob("*.toml"))}


def _said(entry: Entry) -> list[str]:
    verbs = [forms[0] for forms in (*entry.says, *entry.says_with_target)] if isinstance(entry, Action) else []
    return [*(entry.says if isinstance(entry, Noun) else verbs), *entry.heard_as]


def _with_synonyms(slot: Slot, said: Mapping[str, list[str]]) -> dict[str, Tag]:
    """A phrase goes to the first tag that claims it: by name, else by a mention, else as a synonym."""
    owners = {phrase_of(name): name for name in said}
    for name, mentions in said.items():
        for phrase in filter(None, map(phrase_of, mentions)):
            owners.setdefault(phrase[1:] if phrase[0] in _ARTICLES and phrase[1:] else phrase, name)
    for group in english().synonyms[slot]:
        if claimed := [owners[phrase] for phrase in group if phrase in owners]:
            owners = dict.fromkeys(group, claimed[0]) | owners
    return {name: Tag(mentions=[" ".join(phrase) for phrase in owners if owners[phrase] == name]) for name in said}
