"""The phases and steps of a table: SurCh's `segments.csv`, or a row for each stretch, moment or frame."""

from collections.abc import Iterable
from pathlib import Path

from scrubin.corpus.labels import case_name
from scrubin.corpus.marks import LEVELS, Marks, Span, case_of_file, case_of_media, sampled, unbroken_length
from scrubin.errors import ScrubinError, reading
from scrubin.tables import Row, squeezed

COLUMNS = {
    "case": ("case", "video id", "video"),
    "start": ("start", "start time"),
    "end": ("end", "stop", "end time"),
    "time": ("time", "second"),
    "frame": ("frame",),
    "phase": ("phase", "label", "prediction"),
    "step": ("step",),
    "segment": ("label id",),
}
_SURCH_BACKGROUND = "etc"


def surch_marks(path: Path, rows: Iterable[Row]) -> list[Marks]:
    cases: dict[str, list[Span]] = {}
    for row in rows:
        with reading(row.place):
            if not (row["case"] and row["segment"]):
                raise ValueError("a segment needs a `VideoID` and a `labelID`")
            name = "" if squeezed(row["segment"]) == _SURCH_BACKGROUND else row["segment"]
            span = Span(row.time("start"), row.time("end"), name, "phase")
        if name or span.end > span.start:  # The published file has a stretch of background that runs backwards.
            cases.setdefault(case_name(row["case"]), []).append(span)
    return [Marks(case, path, spans) for case, spans in cases.items()]


def _times(row: Row, fps: float | None) -> tuple[float, float | None]:
    if "start" in row and "end" in row:
        return row.time("start"), row.time("end")
    if "time" in row:
        return row.time("time"), None
    if "frame" not in row:
        raise ValueError("there is a column `start`, but no `end`")
    if not fps:
        raise ValueError("rows are numbered by frame; give the frame rate")
    if not row["frame"].removesuffix(".0").isdecimal():
        raise ValueError(f"{row['frame']!r} is not a frame number")
    return float(row["frame"]) / fps, None


def _case_marks(case: str, path: Path, rows: list[tuple[float, float | None, Row]]) -> Marks:
    if rows[0][1] is not None:
        spans = [Span(start, end or 0, row[level], level) for level in LEVELS for start, end, row in rows if row[level]]
        return Marks(case, path, spans)
    phases, steps = (sampled([(time, row[level]) for time, _, row in rows if row[level]], level) for level in LEVELS)
    return Marks(case, path, phases[0] + steps[0], period=phases[1] or steps[1], duration=unbroken_length(phases[0]))


def table_marks(path: Path, rows: Iterable[Row], fps: float | None) -> list[Marks]:
    """Without a column `case`, the file's name is the case's."""
    cases: dict[str, list[tuple[float, float | None, Row]]] = {}
    for row in rows:
        try:  # Not `reading`, which costs as much as the row itself.
            if "case" in row and not row["case"]:
                raise ValueError("`case` is empty")
            cases.setdefault(row["case"], []).append((*_times(row, fps), row))
        except ValueError as error:
            raise ScrubinError(f"{row.place}: {error}") from error
    named: dict[str, list[tuple[float, float | None, Row]]] = {}
    for spelling, timed in cases.items():
        named.setdefault(case_of_media(spelling) if spelling else case_of_file(path), []).extend(timed)
    return [_case_marks(case, path, timed) for case, timed in named.items()]
