"""Turns marks into a procedure's labels, one for each second."""

from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from scrubin.corpus.labels import Box, Label, Names
from scrubin.corpus.marks import ROUNDING, SHAPES, Marks, Shot, Span, whole_seconds
from scrubin.corpus.timelines import one_at_a_time
from scrubin.errors import reading
from scrubin.video.frames import FRAMES_PER_WINDOW, slot

_STILL_IN_PLACE = 0.1  # Seconds for which a box still fits an earlier frame.


def _by_kind(marks: Marks, names: Names, ignore: Collection[str]) -> dict[str, list[Span]]:
    found: dict[str, list[Span]] = {"phase": [], "step": [], "instrument": [], "triplet": []}
    for span in marks.kept(ignore):
        if span.name:
            if not (kind := span.level or names.kind_of(span.name)):
                raise ValueError(
                    f"{span.name!r} is not in the recipe; add it, list it under `aliases`, or list it under `ignore`"
                )
            found[kind].append(span if kind == "triplet" else span._replace(name=names(kind, span.name)))
    return found | {level: one_at_a_time(found[level], level) for level in ("phase", "step")}


def _at(times: list[float], spans: Iterable[Span]) -> list[list[str]]:
    """The names that hold at each of `times`."""
    held: list[list[str]] = [[] for _ in times]
    for span in spans:
        for index in range(bisect_left(times, span.start - ROUNDING), bisect_left(times, span.end - ROUNDING)):
            held[index].append(span.name)
    return held


def _boxes(shot: Shot, present: Collection[str], names: Names) -> tuple[Box, ...]:
    # A video gives training the first frame of each half second, which a box drawn later in it may not fit.
    if not shot.image and shot.time - slot(shot.time) / FRAMES_PER_WINDOW > _STILL_IN_PLACE:
        return ()
    return tuple(
        Box(name, area)
        for spelling, area in shot.shapes
        if area and (name := names.find("instrument", spelling)) and name in present
    )


def _labels(
    marks: Marks, spans: dict[str, list[Span]], looked_for: list[str], names: Names, video: Path | None
) -> Iterator[Label]:
    shots = {second: Shot(second, []) for each in spans.values() for span in each for second in whole_seconds(span)}
    shots |= {int(shot.time + ROUNDING): shot for shot in reversed(marks.shots)}
    ordered = [shots[second] for second in sorted(shots)]
    times = [float(shot.time) for shot in ordered]
    is_timed = any(span.group != SHAPES for span in spans["instrument"])
    columns = (_at(times, each) for each in (*spans.values(), marks.unseen))
    for time, shot, phases, steps, instruments, triplets, unseen in zip(times, ordered, *columns, strict=True):
        activities = tuple(dict.fromkeys(names.activity(*each.split("/", 2)) for each in triplets))
        # A frame that nobody drew on may be empty, or may never have been looked at.
        absent = dict.fromkeys(looked_for if is_timed or instruments else (), False)
        present = dict.fromkeys([*instruments, *(each.instrument for each in activities)], True)
        yield Label(
            marks.case,
            time,
            shot.image,
            None if unseen else video,
            phase=next(iter(phases), None),
            step=next(iter(steps), None),
            instruments=absent | present,
            boxes=_boxes(shot, present, names),
            activities=activities or None,
        )


def labels_of(cases: list[tuple[Marks, Path | None]], names: Names, ignore: Collection[str] = ()) -> Iterator[Label]:
    """Each case comes with its video. An instrument counts as looked for if any of the cases has it."""
    sorted_spans = []
    for marks, _ in cases:
        with reading(f"{marks.source}, case {marks.case}"):
            sorted_spans.append(_by_kind(marks, names, ignore))
    looked_for = sorted({span.name for spans in sorted_spans for span in spans["instrument"]})
    for (marks, video), spans in zip(cases, sorted_spans, strict=True):
        with reading(f"{marks.source}, case {marks.case}"):
            yield from _labels(marks, spans, looked_for, names, video)
