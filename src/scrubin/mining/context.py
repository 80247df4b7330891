"""Definitions of procedures and tasks: what the advice model and the coach's wording are told about the moment."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import tomli_w

from scrubin.arrays import Floats
from scrubin.errors import reading
from scrubin.glossary import Glossary
from scrubin.procedure import Procedure, Settings
from scrubin.storage import appearing_whole
from scrubin.textfiles import read_toml

Embed = Callable[[Sequence[str]], Floats]

_NOTE = (
    "# Drafted from the glossary and by a text model, not by a surgeon. Edit freely: an entry is never drafted again.\n"
    "# Comments are not kept when entries are added.\n"
)


def task_of(phase: str | None, step: str | None) -> str | None:
    """The task, where none is given."""
    return ": ".join(filter(None, (phase, step))) or None


@dataclass(frozen=True)
class Vectors:
    procedures: dict[str, Floats]
    tasks: dict[str, Floats]
    width: int

    def __call__(self, procedure: str | None, task: str | None) -> Floats:
        """The two side by side, with zeros for one that has no definition."""
        unknown = np.zeros(self.width, np.float32)
        return np.concatenate([self.procedures.get(procedure or "", unknown), self.tasks.get(task or "", unknown)])


class Context(Settings):
    procedures: dict[str, str] = {}
    tasks: dict[str, str] = {}

    @classmethod
    def read(cls, path: str | Path) -> Self:
        with reading(path):
            return cls.model_validate(read_toml(Path(path)))

    def write(self, path: Path) -> None:
        with reading(path), appearing_whole(path) as draft:
            draft.write_text(_NOTE + tomli_w.dumps(self.model_dump()), encoding="utf-8")

    @classmethod
    def of(cls, procedure: Procedure) -> Self:
        """A definition of the procedure and of each phase and step, with no model."""
        glossary, tasks = Glossary.general(), {}
        for phase, step in procedure.stages:
            name = task_of(phase, step)
            assert name
            about = procedure.phases[phase].steps[step].about if phase and step else ""
            tasks[name] = " ".join(filter(None, (gloss(name, glossary), about and about.rstrip(".") + ".")))
        return cls(procedures={procedure.title: gloss(procedure.title, glossary)}, tasks=tasks)

    def embedded(self, embed: Embed) -> Vectors:
        rows = embed([*self.procedures.values(), *self.tasks.values()])
        count = len(self.procedures)
        procedures, tasks = zip(self.procedures, rows[:count], strict=True), zip(self.tasks, rows[count:], strict=True)
        return Vectors(dict(procedures), dict(tasks), rows.shape[1])


def spelt_out(name: str, glossary: Glossary) -> str:
    """With the glossary's abbreviations in full, so that no model has to guess what "SV" is."""
    text = " ".join(name.replace("_", " ").split())
    for mention in reversed(glossary.find(text)):
        short = {each.casefold() + ending for each in mention.term.abbreviations for ending in ("", "s", "'s")}
        if mention.text.casefold() in short:
            text = text[: mention.start] + mention.term.name + text[mention.end :]
    return text


def gloss(name: str, glossary: Glossary) -> str:
    """The name in full, and the glossary's definition of each of its terms."""
    text = spelt_out(name, glossary)
    terms = {each.term.name: each.term.definition for each in glossary.find(text) if each.term.definition}
    sentences = [] if text.casefold() in map(str.casefold, terms) else [text]
    sentences += [f"{term}: {definition}" for term, definition in terms.items()]
    return " ".join(f"{each[:1].upper()}{each[1:].rstrip('.')}." for each in sentences)
