"""Turns corrected cases into a recipe and labels that `train` reads."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomli_w

from scrubin.errors import reading
from scrubin.glossary import Glossary
from scrubin.library.lanes import SLOTS, Lanes, corrected_lanes, in_recipe, name_at, names_by_second, stretches
from scrubin.library.records import Correction, Review
from scrubin.mining.words import plural
from scrubin.output.wording import plain
from scrubin.pack import Pack
from scrubin.procedure import Procedure
from scrubin.tables import write_csv

_HEADINGS = ("case", "time", "video", "phase", "step", "instruments", "triplets")
_INHERITED = {"licence", "credits", "encoder", "narrator", "thresholds"}
_SELF_TAUGHT = (
    "Whatever nobody corrected was labelled by the pack {}, so the scores on this card are partly against it."
)


def _named(lanes: Lanes) -> Lanes:
    return {
        lane: [run.model_copy(update={"name": in_recipe(run.name, lane)}) for run in runs]
        for lane, runs in lanes.items()
    }


@dataclass(frozen=True)
class Lesson:
    """One corrected case, in a recipe's spelling."""

    review: Review
    key: str
    """Its name in the pack: part of the hash of its video, which says nothing of the patient."""
    video: Path

    @property
    def lanes(self) -> Lanes:
        return _named(self.review.lanes)

    @property
    def marked(self) -> Lanes:
        """Only what a person said."""
        return _named(corrected_lanes({}, self.review.corrections))

    @property
    def denied(self) -> Lanes:
        """The instruments and triplets that a person took away."""
        spans = (span for correction in self.review.corrections for span in correction.spans if not span.holds)
        taken = Correction(what="", spans=[span.model_copy(update={"holds": True}) for span in spans])
        return _named(corrected_lanes({}, [taken]))

    def _is_shown(self, second: int) -> bool:
        """A pack that learned the view outside the body would no longer hide it."""
        masks = (mask for mask in self.review.masks if not mask.area)
        is_masked = any(mask.start < second + 1 and second < (mask.end or second + 1) for mask in masks)
        return not is_masked and name_at(self.review.lanes["view"], second) in ("inside", None)

    def rows(self) -> Iterator[tuple[object, ...]]:
        lanes = self.lanes
        instruments, triplets = names_by_second(lanes["instrument"]), names_by_second(lanes["triplet"])
        for second in range(int(self.review.case.duration or 0)):
            if phase := name_at(lanes["phase"], second):
                present, is_shown = instruments[second], self._is_shown(second)
                doing = {name: [each for each in triplets[second] if each.startswith(f"{name}/")] for name in present}
                listed = [present, [each for name in present for each in doing[name] or [name]]]
                cells = [
                    ("|".join(names) or "none") if is_shown and lane else ""
                    for names, lane in zip(listed, (lanes["instrument"], lanes["triplet"]), strict=True)
                ]
                yield self.key, second, self.video.name * is_shown, phase, name_at(lanes["step"], second) or "", *cells


def _verb(name: str) -> list[str]:
    verb, _, rest = plain(name).partition(" ")
    known = next((mention.term.verb for mention in Glossary.general().find(verb) if mention.term.verb), None)
    return [f"{form} {rest}".strip() for form in (known or (verb, plural(verb), f"{verb.removesuffix('e')}ing"))[:3]]


def grown_procedure(title: str, old: Procedure | None, lessons: list[Lesson]) -> dict[str, Any]:
    """The old pack's vocabulary, and every name that the lessons add. New phases go in the order of their onsets."""
    tables = old.model_dump(mode="json", exclude_none=True) if old else {"phases": {}, "instruments": {}}
    every = [lesson.lanes for lesson in lessons]
    stages = [each for lanes in every for each in stretches(lanes) if each.phase]
    for _, _, phase, _ in sorted(stages, key=lambda each: each.start):
        tables["phases"].setdefault(phase, {"steps": {}})
    homes: dict[str, dict[str | None, float]] = defaultdict(lambda: defaultdict(float))
    for start, end, phase, step in sorted(stages, key=lambda each: each.start):
        if step and not (old and step in old.steps):
            homes[step][phase] += end - start
    for step, seconds in homes.items():
        for phase in (name for name, spent in seconds.items() if spent >= max(seconds.values()) / 4):
            tables["phases"][phase]["steps"][step] = {}
    for run in (run for lanes in every for run in (*lanes["instrument"], *lanes["triplet"])):
        for slot, name in zip(SLOTS, run.name.split("/"), strict=False):
            if name not in tables.setdefault(f"{slot}s", {}):
                tables[f"{slot}s"][name] = {"says": [_verb(name)]} if slot == "action" else {}
    return {name: table for name, table in tables.items() if table} | {"title": title}


def write_recipe(
    folder: Path, name: str, title: str, old: Pack | None, lessons: list[Lesson], tables: dict[str, dict[str, Any]]
) -> Path:
    """The lessons' videos must be in `folder`. `tables` add to the recipe's own."""
    write_csv(folder / "labels.csv", [_HEADINGS, *(row for lesson in lessons for row in lesson.rows())])
    recipe: dict[str, Any] = {
        "name": name,
        "licence": "not stated",
        "simulated": any(lesson.review.case.simulated for lesson in lessons),
        "data": [{"format": "csv", "path": "labels.csv"}],
        "procedure": grown_procedure(title, old.about.procedure if old else None, lessons),
    }
    if old:
        recipe |= old.about.model_dump(mode="json", include=_INHERITED, exclude_none=True)
        recipe["limits"] = [_SELF_TAUGHT.format(old.about.name)]
    recipe |= {heading: recipe.get(heading, {}) | table for heading, table in tables.items() if table}
    with reading(path := folder / "recipe.toml", TypeError):
        path.write_text(tomli_w.dumps(recipe), encoding="utf-8")
    return path
