"""Lays what people have said over what a model said."""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import chain, pairwise
from typing import NamedTuple, get_args

from scrubin.curation.drafting import recipe_name
from scrubin.library.records import Advised, Correction, Lane, Run, Said, Span, Vocabulary
from scrubin.output.wording import plain
from scrubin.procedure import Activity

Lanes = Mapping[Lane, list[Run]]
OVERLAPPING = ("instrument", "triplet")
SLOTS = Activity._fields
_SAME_ADVICE_SECONDS = 10


def readable(name: str) -> str:
    return " / ".join(plain(part).strip() for part in name.split("/"))


def in_recipe(name: str, lane: Lane) -> str:
    """How a pack that learns it spells a name that was typed."""
    return "/".join(map(recipe_name, name.split("/"), SLOTS)) if lane == "triplet" else recipe_name(name, lane)


def respelled(corrections: list[Correction], vocabulary: Vocabulary) -> list[Correction]:
    """In the pack's spelling, once a pack has learned a name, so that one thing does not go by two."""
    known = {*vocabulary.phases, *chain(*vocabulary.phases.values())}
    known |= {*vocabulary.instruments, *vocabulary.actions, *vocabulary.targets}

    def spelled(span: Span) -> Span:
        name = span.name and in_recipe(span.name, span.lane)
        return span.model_copy(update={"name": name}) if name and known.issuperset(name.split("/")) else span

    return [each.model_copy(update={"spans": list(map(spelled, each.spans))}) for each in corrections]


def _paint(runs: list[Run], span: Span) -> None:
    """Puts the span in place of what it covers. The runs are in order, and do not overlap."""
    first = bisect_right(runs, span.start, key=lambda run: run.end)
    last = bisect_left(runs, span.end, key=lambda run: run.start)
    covered = runs[first:last]
    before = [run.model_copy(update={"end": span.start}) for run in covered[:1] if run.start < span.start]
    after = [run.model_copy(update={"start": span.end}) for run in covered[-1:] if span.end < run.end]
    said = [Run(start=span.start, end=span.end, name=span.name, corrected=True)] if span.name and span.holds else []
    runs[first:last] = before + said + after


def _joined(runs: list[Run]) -> list[Run]:
    joined: list[Run] = []
    for run in runs:
        if joined and (last := joined[-1]).name == run.name and last.end >= run.start:
            joined[-1] = Run(start=last.start, end=run.end, name=run.name, corrected=last.corrected or run.corrected)
        else:
            joined.append(run)
    return joined


def _corrected(lane: Lane, runs: list[Run], spans: list[Span]) -> list[Run]:
    """Where several names can hold at once, each has a track of its own."""
    tracks: dict[str | None, list[Run]] = defaultdict(list)
    for run in runs:
        tracks[run.name if lane in OVERLAPPING else None].append(run)
    for span in spans:
        _paint(tracks[span.name if lane in OVERLAPPING else None], span)
    return sorted(chain(*map(_joined, tracks.values())), key=lambda run: run.start)


def corrected_lanes(lanes: Lanes, corrections: Iterable[Correction]) -> dict[Lane, list[Run]]:
    """A later correction wins. Over no lanes, this gives only what people have marked."""
    spans = [span for correction in corrections for span in correction.spans]
    result = {lane: lanes.get(lane, []) for lane in get_args(Lane)}
    for lane in {span.lane for span in spans}:
        result[lane] = _corrected(lane, result[lane], [span for span in spans if span.lane == lane])
    return result


def judged_advice(advice: list[Advised], corrections: Iterable[Correction]) -> list[Advised]:
    """A verdict goes to the same advice at about the same time. Where the model gives none now, the old one stays."""
    result = list(advice)
    for judged in filter(None, (correction.advised for correction in corrections)):
        distances = {
            index: abs(each.feedback.start - judged.feedback.start)
            for index, each in enumerate(result)
            if each.feedback.triplet.gist == judged.feedback.triplet.gist
        }
        if distances and min(distances.values()) <= _SAME_ADVICE_SECONDS:
            nearest = min(distances, key=distances.__getitem__)
            result[nearest] = Advised(feedback=result[nearest].feedback, verdict=judged.verdict)
        else:
            result.append(judged)
    return sorted(result, key=lambda each: each.feedback.start)


def name_at(runs: list[Run], time: float) -> str | None:
    """In a lane whose runs do not overlap."""
    index = bisect_right(runs, time, key=lambda run: run.start) - 1
    return runs[index].name if index >= 0 and time < runs[index].end else None


def _changes_at(time: float, before: Lanes, after: Lanes) -> dict[str, str | None]:
    """The phase and the step, each only if corrections have made it another."""
    names: dict[Lane, str | None] = {"phase": name_at(after["phase"], time), "step": name_at(after["step"], time)}
    return {lane: name for lane, name in names.items() if name != name_at(before.get(lane, []), time)}


def standing_words(words: list[Said], before: Lanes, after: Lanes) -> list[Said]:
    """Without those that name a phase which has been corrected to another."""
    return [
        said
        for said in words
        if not said.phase or _changes_at(said.start, before, after).get("phase", said.phase) == said.phase
    ]


def restaged(advised: Advised, before: Lanes, after: Lanes) -> Advised:
    """In the phase and the step as corrected."""
    feedback = advised.feedback
    evidence = feedback.evidence.model_copy(update=_changes_at(feedback.start, before, after))
    return advised.model_copy(update={"feedback": feedback.model_copy(update={"evidence": evidence})})


def names_by_second(runs: list[Run]) -> dict[int, list[str]]:
    """What holds as each second begins. Any other second gives an empty list."""
    held = defaultdict(list)
    for run in runs:
        for second in range(math.ceil(run.start), math.ceil(run.end)):
            held[second].append(run.name)
    return held


class Stretch(NamedTuple):
    start: float
    end: float
    phase: str | None
    step: str | None


def stretches(lanes: Lanes) -> list[Stretch]:
    """From each change of phase or step to the next."""
    phases, steps = lanes["phase"], lanes["step"]
    edges = sorted({edge for run in (*phases, *steps) for edge in (run.start, run.end)})
    return [Stretch(start, end, name_at(phases, start), name_at(steps, start)) for start, end in pairwise(edges)]
