"""Scores a new pack and the old one on the same frames, against only what people marked."""

from collections.abc import Iterator
from pathlib import Path

from scrubin.corpus.labels import Case, case_name
from scrubin.engine import Engine
from scrubin.evaluation.leaks import trained_on
from scrubin.library.digest import Digest
from scrubin.library.lanes import Lanes, names_by_second
from scrubin.library.lessons import Lesson
from scrubin.library.packs import CaseScore
from scrubin.library.records import Lane, Run
from scrubin.pack import Pack
from scrubin.publishing import SCORES
from scrubin.textfiles import read_toml
from scrubin.training.cases import read_cases
from scrubin.training.perception import Perception
from scrubin.training.recipe import Recipe
from scrubin.training.scoring import runs, trial_pack

_SCORED: tuple[Lane, ...] = ("phase", "step", "triplet")
_SCORING = (
    "Both packs saw the same frames, and count only the seconds that a person marked. The new pack's score on a case "
    "comes from heads that were trained without it; the pack that is adopted has learned from every case."
)


def _seen(pack: Pack, cases: list[Case]) -> Iterator[tuple[str, Lanes]]:
    for run in runs(Engine(pack, narrate=False), cases):
        digest = Digest(pack.about)
        for event in run.events:
            digest.note(event)
        outline, _ = digest.finish(run.events[-1].end)
        yield run.case.name, outline.lanes


def _verdicts(lesson: Lesson, lane: Lane, seconds: list[int]) -> dict[int, tuple[set[str], set[str]]]:
    """What a person put in and what they took away, for each second in which they did either."""
    right, wrong = names_by_second(lesson.marked[lane]), names_by_second(lesson.denied[lane])
    return {at: ({*right[at]}, {*wrong[at]} - {*right[at]}) for at in seconds if right[at] or wrong[at]}


def _percent(verdicts: dict[int, tuple[set[str], set[str]]], seen: list[Run]) -> float | None:
    said = names_by_second(seen)
    hits = [right.issubset(said[at]) and wrong.isdisjoint(said[at]) for at, (right, wrong) in verdicts.items()]
    return round(100 * sum(hits) / len(hits), 1) if hits else None


def _held_out(recipe: Path, work: Path) -> tuple[list[Case], dict[str, Lanes]]:
    """The folds' heads come from the checkpoints that training has just left."""
    written, seen = Recipe.read(recipe), dict[str, Lanes]()
    cases = read_cases(written, recipe.parent).training
    perception = Perception(written.description(cases), written.training, cases, work)
    for fold in perception.folds:
        with trial_pack(perception.about, perception.files(fold), work) as pack:
            seen.update(_seen(pack, perception.cases_of(fold)))
    return perception.pictured, seen


def _was_trained_on(pack: Pack | None, lesson: Lesson, is_ours: bool) -> bool | None:
    """A pack from elsewhere knows its cases only by name, so a copy under another name cannot be ruled out."""
    if pack and trained_on(pack, [lesson.key, case_name(lesson.review.case.name)]):
        return True
    return False if is_ours else None


def compare(recipe: Path, work: Path, old: Pack | None, lessons: list[Lesson], is_ours: bool) -> list[CaseScore]:
    cases, new_seen = _held_out(recipe, work)
    old_seen, scores = dict(_seen(old, cases)) if old else {}, []
    for lesson in lessons:
        seconds = [int(label.time) for case in cases if case.name == lesson.key for label in case.frames]
        verdicts = {lane: _verdicts(lesson, lane, seconds) for lane in _SCORED}
        percents = {
            f"{age}_{lane}": _percent(verdicts[lane], seen[lesson.key].get(lane, [])) if lesson.key in seen else None
            for age, seen in (("old", old_seen), ("new", new_seen))
            for lane in _SCORED
        }
        facts = {
            "case_id": lesson.review.case.id,
            "seconds": len({second for lane in _SCORED for second in verdicts[lane]}),
            "old_was_trained_on": _was_trained_on(old, lesson, is_ours),
        }
        scores.append(CaseScore.model_validate(percents | facts))
    return scores


def caveats(old: Pack | None, new: Path, scores: list[CaseScore]) -> list[str]:
    notes = [_SCORING]
    if (named := read_toml(new / SCORES)["narration"].get("appearances_named")) is not None:
        notes.append(f"In held-out cases, the new commentary named {named:.0%} of the instruments that came in.")
    if old:
        notes.append(
            "Moments that were corrected count against the old pack, and those that were confirmed count for it."
        )
        if seen := sum(each.old_was_trained_on is True for each in scores):
            notes.append(f"The old pack was trained on {seen} of these cases, and is flattered there.")
        if any(each.old_was_trained_on is None for each in scores):
            notes.append("The old pack knows its training cases only by name, so it may have seen more of these.")
    return notes
