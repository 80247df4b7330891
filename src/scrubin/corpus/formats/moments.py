"""A plain table for training: a row for each labelled moment, or for each stretch of a video."""

import re
from collections.abc import Iterator
from pathlib import Path

from scrubin.corpus.formats.stretches import STRETCH, case_of_cell
from scrubin.corpus.labels import Label, Names
from scrubin.corpus.marks import Span, case_of_file, whole_seconds
from scrubin.errors import reading
from scrubin.tables import Row, read_rows

_LABELS = ("phase", "step", "instruments", "triplets")
_COLUMNS = {
    "case": ("case", "case id", "video id"),
    **STRETCH,
    **dict.fromkeys(("time", "image", "video", *_LABELS), ()),
}


def _times(row: Row) -> list[float]:
    if "time" in row:
        return [row.time("time")]
    start, end = row.time("start"), row.time("end")
    if end <= start:
        raise ValueError("`end` must come after `start`")
    return [float(second) for second in whole_seconds(Span(start, end, ""))]


def _items(cell: str) -> list[str] | None:
    """An empty cell is not labelled; `none` says that there is nothing."""
    if not cell:
        return None
    return [] if cell.casefold() == "none" else [item for item in re.split(r"[|;]", cell) if item.strip()]


def _file(row: Row, column: str) -> Path | None:
    if not (cell := row[column].replace("\\", "/")):
        return None
    if (path := row.path.parent / cell).is_file():
        return path
    if column == "video" and "case" not in row and "/" not in cell:
        return None  # It only names the case.
    raise ValueError(f"{path} does not exist")


def _case(row: Row) -> str:
    for column in ("case", "video"):
        if column in row:
            if not row[column]:
                raise ValueError(f"`{column}` is empty")
            return case_of_cell(row[column])
    return case_of_file(row.path)


def _labels(row: Row, names: Names) -> list[Label]:
    case, listed, triplets = _case(row), _items(row["instruments"]), _items(row["triplets"])
    activities = None if triplets is None else tuple(names.activity(*item.split("/", 2)) for item in triplets)
    present = {names("instrument", item) for item in listed or ()} | {each.instrument for each in activities or ()}
    # Triplets alone say nothing of the instruments that they do not name.
    looked_for = sorted(present) if listed is None else names.procedure.instruments
    instruments = {name: name in present for name in looked_for}
    phase = names("phase", row["phase"]) if row["phase"] else None
    step = names("step", row["step"]) if row["step"] else None
    image, video = _file(row, "image"), _file(row, "video")
    return [Label(case, time, image, video, phase, instruments, (), activities, step) for time in _times(row)]


def read_table(path: Path, names: Names) -> Iterator[Label]:
    """Without a column `case` or `video`, the file's name is the case's."""
    phases: dict[float, str] = {}
    for row in read_rows(path, _COLUMNS, (("time", "start"), _LABELS)):
        with reading(row.place):
            labels = _labels(row, names)
            for label in () if "case" in row or "video" in row else labels:
                if label.phase and phases.setdefault(label.time, label.phase) != label.phase:
                    raise ValueError(f"{label.time:g} s has two phases; several cases need a column `case`")
        yield from labels
