"""Plain CSV: a row for each labelled moment, or for each stretch of a video."""

import math
import re
from collections.abc import Iterator
from pathlib import Path

from scrubin.corpus.labels import Label, Names, case_name
from scrubin.errors import reading
from scrubin.tables import Row, read_rows

_LABELS = ("phase", "step", "instruments", "triplets")
_COLUMNS = {name: (name,) for name in ("case", "time", "start", "end", "image", "video", *_LABELS)}


def _times(row: Row) -> list[float]:
    if "time" in row:
        return [row.time("time")]
    start, end = row.time("start"), row.time("end")
    if end <= start:
        raise ValueError("`end` must come after `start`")
    return [float(second) for second in range(math.ceil(start), math.ceil(end))]


def _items(cell: str | None) -> list[str] | None:
    """An empty cell is not labelled; `none` says that there is nothing."""
    if not cell:
        return None
    return [] if cell.casefold() == "none" else [item for item in re.split(r"[|;]", cell) if item.strip()]


def _file(folder: Path, cell: str | None) -> Path | None:
    path = folder / cell.replace("\\", "/") if cell else None
    if path and not path.is_file():
        raise ValueError(f"{path} does not exist")
    return path


def _labels(row: Row, folder: Path, names: Names) -> Iterator[Label]:
    if not row["case"]:
        raise ValueError("`case` is empty")
    listed, triplets = _items(row["instruments"]), _items(row["triplets"])
    activities = None if triplets is None else tuple(names.activity(*item.split("/", 2)) for item in triplets)
    present = {names("instrument", item) for item in listed or ()} | {each.instrument for each in activities or ()}
    # Triplets alone say nothing of the instruments that they do not name.
    looked_for = sorted(present) if listed is None else names.procedure.instruments
    instruments = {name: name in present for name in looked_for}
    phase = names("phase", row["phase"]) if row["phase"] else None
    step = names("step", row["step"]) if row["step"] else None
    image, video = _file(folder, row["image"]), _file(folder, row["video"])
    for time in _times(row):
        yield Label(case_name(row["case"]), time, image, video, phase, instruments, (), activities, step)


def read_table(path: Path, names: Names) -> Iterator[Label]:
    for row in read_rows(path, _COLUMNS, ("case", ("time", "start"), _LABELS)):
        with reading(row.place):
            yield from _labels(row, path.parent, names)
