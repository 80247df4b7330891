"""Adds what `watch --coach` said at each of the trainer's lines, as one more condition."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from scrubin.coaching.learned.adviser import Adviser, Heads
from scrubin.corpus.labels import case_name, public_name
from scrubin.errors import ScrubinError
from scrubin.evaluation.cases import files_for, rows_by
from scrubin.evaluation.feedback.lines import Line, time_of
from scrubin.evaluation.report import Cell, Table
from scrubin.evaluation.watched import Watched, read_watched
from scrubin.events import Feedback
from scrubin.pack import Pack


def taught_on(heads: Heads, cases: Iterable[str]) -> list[str]:
    known = set(map(case_name, heads.learned.cases))
    return [case for case in cases if case_name(public_name(case)) in known]


def read_runs(place: str | Path, cases: Collection[str], pack: Pack | None) -> dict[str, Watched]:
    """Events of `pack` or a bundled pack are refused for a case that its advice was taught on."""
    runs = {}
    for case, path in files_for(cases, Path(place)).items():
        runs[case] = run = read_watched(path, pack)
        adviser = run.pack and Adviser.of(run.pack)
        if run.pack and run.summary and adviser and taught_on(adviser, [case, run.summary.case]):
            raise ScrubinError(f"case {case} is on both sides of the split: {run.pack.about.name} was taught on it")
    return runs


def _matched(times: Mapping[int, float], given: Sequence[Feedback], tolerance: float) -> dict[int, Feedback]:
    """The closest first, and each piece of advice for one line at most. Advice is heard at its window's end."""
    gaps = ((abs(each.end - time), row, at) for row, time in times.items() for at, each in enumerate(given))
    matched, used = dict[int, Feedback](), set[int]()
    for _, row, at in sorted(each for each in gaps if each[0] <= tolerance):
        if row not in matched and at not in used:
            matched[row] = given[at]
            used.add(at)
    return matched


def with_runs(
    lines: Sequence[Line], systems: Mapping[str, Mapping[str, Watched]], tolerance: float
) -> tuple[list[Line], Table]:
    if taken := sorted(systems.keys() & lines[0].said.keys()):
        raise ScrubinError(f"there is already a condition named {taken[0]!r}")
    said = [dict(line.said) | dict.fromkeys(systems, "") for line in lines]
    rows: list[list[Cell]] = []
    by_case = rows_by(line.case for line in lines)
    for name, runs in systems.items():
        given = matched = 0
        for case, run in runs.items():
            times = {row: time_of(lines[row]) for row in by_case[case]}
            if run.end is not None and (last := max(times.values())) > run.end + tolerance:
                raise ScrubinError(
                    f"the lengths differ for case {case}: the trainer speaks at {last:g} s, "
                    f"but {name} watched {run.end:g} s"
                )
            pairs = _matched(times, advice := run.only(Feedback), tolerance)
            given += len(advice)
            matched += len(pairs)
            for row, feedback in pairs.items():
                said[row][name] = feedback.text
        rows.append([name, given, matched, given - matched])
    note = f"Advice belongs to the nearest line of the trainer's within {tolerance:g} s. The rest is not scored."
    table = Table("Advice given live", ["Condition", "Given", "At a trainer's line", "Elsewhere"], rows, note=note)
    return [replace(line, said=texts) for line, texts in zip(lines, said, strict=True)], table
