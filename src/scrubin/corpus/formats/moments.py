"""A plain table for training: a row for each labelled moment, or for each stretch of a video."""

import re
from collections.abc import Iterator
from pathlib import Path

from scrubin.corpus.formats.stretches import STRETCH, case_of_row
from scrubin.corpus.labels import Label, Names
from scrubin.corpus.marks import Span, case_of_file, whole_seconds
from scrubin.errors import reading
from scrubin.tables import Row, read_rows

_LABELS = ("phase", "step", "instruments", "triplets")
_COLUMNS = STRETCH | dict.fromkeys(("time", "image", "video", *_LABELS), ())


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
    if column == "video" and cell == row["case"] and "/" not in cell:
        return None  # It only names the case.
    raise ValueError(f"{path} does not exist")


def _labels(row: Row, names: Names) -> list[Label]:
    case = case_of_row(row) or case_of_file(row.path)
    listed, triplets = _items(row["instruments"]), _items(row["triplets"])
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
    phases: dict[float, str] = {}
    for row in read_rows(path, _COLUMNS, (("time", "start"), _LABELS)):
        with reading(row.place):
            for label in _labels(row, names):
                # Cases under a heading that is not known would otherwise be merged unseen.
                if "case" not in row and label.phase and phases.setdefault(label.time, label.phase) != label.phase:
                    raise ValueError(f"{label.time:g} s has two phases; several cases need a column `case`")
                yield label
