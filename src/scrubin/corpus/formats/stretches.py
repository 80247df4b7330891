"""The phases and steps of a table: SurCh's `segments.csv`, or a row for each stretch, moment or frame."""

from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path, PureWindowsPath
from sys import intern
from typing import NamedTuple

from scrubin.corpus.labels import case_name
from scrubin.corpus.marks import LEVELS, Marks, Span, case_of_file, case_of_media, sampled, unbroken_length
from scrubin.corpus.videos import VIDEO_SUFFIXES
from scrubin.errors import ScrubinError, reading
from scrubin.tables import END, Row, squeezed

STRETCH = {
    "case": ("case", "case id", "video id", "video"),
    "start": ("start", "start time", "begin", "from"),
    "end": END,
}
"""The columns that training and scoring must read alike."""
COLUMNS = {
    **STRETCH,
    "time": ("time", "second", "seconds", "timestamp"),
    "frame": ("frame",),
    "phase": ("phase", "label", "prediction"),
    "step": ("step",),
    "segment": ("label id",),
}
_SURCH_BACKGROUND = "etc"


class _Labelled(NamedTuple):
    start: float
    end: float | None
    """`None` for a moment."""
    phase: str
    step: str


@lru_cache(maxsize=1024)
def _case_of_cell(cell: str) -> str:
    """A cell may name a case by its video, but `St.Mary` and `2024/07` are names too."""
    return case_of_media(cell) if PureWindowsPath(cell).suffix.lower() in VIDEO_SUFFIXES else case_name(cell)


def case_of_row(row: Row) -> str | None:
    """Nothing if the table has no column for it. The file's name is then the case's."""
    if "case" not in row:
        return None
    if not (case := _case_of_cell(row["case"])):
        raise ValueError("`case` is empty")
    return case


def surch_marks(path: Path, rows: Iterable[Row]) -> list[Marks]:
    cases: dict[str, list[Span]] = {}
    for row in rows:
        with reading(row.place):
            if not (row["case"] and row["segment"]):
                raise ValueError("a segment needs a `VideoID` and a `labelID`")
            name = "" if squeezed(row["segment"]) == _SURCH_BACKGROUND else row["segment"]
            span = Span(row.time("start"), row.time("end"), name, "phase")
        if name or span.end > span.start:  # The published file has a stretch of background that runs backwards.
            cases.setdefault(_case_of_cell(row["case"]), []).append(span)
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
    if not (frame := row["frame"]).removesuffix(".0").isdecimal():
        raise ValueError(f"{frame!r} is not a frame number")
    return float(frame) / fps, None


def _case_marks(case: str, path: Path, rows: list[_Labelled]) -> Marks:
    named = {level: [(row, name) for row in rows if (name := getattr(row, level))] for level in LEVELS}
    if rows[0].end is not None:
        spans = [Span(row.start, row.end or 0, name, level) for level in LEVELS for row, name in named[level]]
        return Marks(case, path, spans)
    with reading(f"{path}, case {case}"):
        phases, phase_period = sampled([(row.start, name) for row, name in named["phase"]], "phase")
        steps, step_period = sampled([(row.start, name) for row, name in named["step"]], "step")
    return Marks(case, path, phases + steps, period=phase_period or step_period, duration=unbroken_length(phases))


def table_marks(path: Path, rows: Iterable[Row], fps: float | None) -> list[Marks]:
    cases: dict[str, list[_Labelled]] = {}
    files_case = case_of_file(path)
    for row in rows:
        try:  # Not `reading`, which costs as much as the row itself.
            phase, step = intern(row["phase"]), intern(row["step"])  # Millions of rows share a few names.
            cases.setdefault(case_of_row(row) or files_case, []).append(_Labelled(*_times(row, fps), phase, step))
        except ValueError as error:
            raise ScrubinError(f"{row.place}: {error}") from error
    return [_case_marks(case, path, labelled) for case, labelled in cases.items()]
