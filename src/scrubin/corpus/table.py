"""Plain CSV: a row for each labelled moment, or for each stretch of a video."""

import csv
import math
import re
from collections.abc import Iterator
from pathlib import Path

from scrubin.corpus.labels import Label, Names, case_name
from scrubin.errors import reading

_LABELS = ("phase", "instruments", "triplets")
_COLUMNS = ("case", "time", "start", "end", "image", "video", *_LABELS)
_LONGEST_CASE = 24 * 3600


def _seconds(text: str) -> float:
    if not re.fullmatch(r"([0-9]+:){0,2}[0-9]+(\.[0-9]+)?", text):
        raise ValueError(f"{text!r} is not a time; write seconds as 75.5, or 1:15.5")
    seconds = sum(float(part) * 60**power for power, part in enumerate(reversed(text.split(":"))))
    if seconds > _LONGEST_CASE:
        raise ValueError(f"{text!r} is more than 24 hours into the case")
    return float(seconds)


def _times(row: dict[str, str]) -> list[float]:
    if "time" in row:
        return [_seconds(row["time"])]
    start, end = _seconds(row["start"]), _seconds(row["end"])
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


def _labels(row: dict[str, str], folder: Path, names: Names) -> Iterator[Label]:
    if not row["case"]:
        raise ValueError("`case` is empty")
    listed, triplets = _items(row.get("instruments")), _items(row.get("triplets"))
    activities = None if triplets is None else tuple(names.activity(*item.split("/", 2)) for item in triplets)
    present = {names("instrument", item) for item in listed or ()} | {each.instrument for each in activities or ()}
    # Triplets alone say nothing of the instruments that they do not name.
    looked_for = sorted(present) if listed is None else names.procedure.instruments
    instruments = {name: name in present for name in looked_for}
    phase = names("phase", row["phase"]) if row.get("phase") else None
    image, video = _file(folder, row.get("image")), _file(folder, row.get("video"))
    for time in _times(row):
        yield Label(case_name(row["case"]), time, image, video, phase, instruments, (), activities)


def _header(lines: list[str]) -> tuple[int, str, list[str]]:
    for number, line in enumerate(lines):
        for delimiter in ",;\t":
            cells = [cell.strip().casefold() for cell in next(csv.reader([line], delimiter=delimiter), [])]
            if "case" in cells and ("time" in cells or {"start", "end"} <= set(cells)) and set(cells) & set(_LABELS):
                if twice := [column for column in _COLUMNS if cells.count(column) > 1]:
                    raise ValueError(f"the column `{twice[0]}` appears twice")
                return number, delimiter, cells
    raise ValueError(f"no header with `case`, `time` (or `start` and `end`) and one of {', '.join(_LABELS)}")


def read_table(path: Path, names: Names) -> Iterator[Label]:
    with reading(path, csv.Error):
        lines = path.read_text(encoding="utf-8-sig").splitlines(keepends=True)
        above, delimiter, columns = _header(lines)
        reader = csv.reader(lines[above + 1 :], delimiter=delimiter, skipinitialspace=True, strict=True)
        for row in reader:
            cells = [cell.strip() for cell in row]
            with reading(f"{path}, line {above + 1 + reader.line_num}"):
                if any(cells[len(columns) :]):
                    raise ValueError("more cells than the header has columns")
                if any(cells) and [cell.casefold() for cell in cells] != columns:
                    cells += [""] * (len(columns) - len(cells))
                    yield from _labels(dict(zip(columns, cells, strict=False)), path.parent, names)
