"""A plain table: a row for each labelled moment, or for each stretch of a video."""

import re
from collections.abc import Iterator
from dataclasses import replace
from logging import getLogger
from pathlib import Path

from scrubin.corpus.formats.stretches import STRETCH, case_of_row
from scrubin.corpus.labels import Label, Names
from scrubin.corpus.marks import Span, case_of_file, whole_seconds
from scrubin.errors import reading
from scrubin.tables import Row, read_rows, squeezed

_log = getLogger(__name__)

NULLS = {"", "none", "null", "na", "nan", "nullinstrument", "nullverb", "nulltarget"}
SLOT_COLUMNS = {"instrument": ("instrument", "tool"), "action": ("action", "verb"), "target": ("target", "tissue")}
_LABELS = ("phase", "step", "instruments", "triplets")
_COLUMNS = STRETCH | SLOT_COLUMNS | dict.fromkeys(("time", "image", "video", *_LABELS), ())


def times_of(row: Row) -> list[float]:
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


def triplets_of(row: Row) -> list[list[str]] | None:
    """Each as three spellings, from the column `triplets`, or else from a column for each slot. `None` if empty."""
    if "triplets" in row:
        items = _items(row["triplets"])
        return None if items is None else [[*item.split("/", 2), "", ""][:3] for item in items]
    if not any(cells := [row[slot] for slot in SLOT_COLUMNS]):
        return None
    named = ["" if squeezed(cell) in NULLS else cell for cell in cells]
    return [named] if any(named) else []


def _teaches_triplets(row: Row, names: Names) -> bool:
    return "triplets" in row or ("instrument" in row and "action" in row and bool(names.procedure.actions))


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
    listed, triplets = _items(row["instruments"]), triplets_of(row) if _teaches_triplets(row, names) else None
    activities = None if triplets is None else tuple(names.activity(*each) for each in triplets)
    present = {names("instrument", item) for item in listed or ()} | {each.instrument for each in activities or ()}
    # Triplets alone say nothing of the instruments that they do not name.
    looked_for = sorted(present) if listed is None else names.procedure.instruments
    instruments = {name: name in present for name in looked_for}
    phase = names("phase", row["phase"]) if row["phase"] else None
    step = names("step", row["step"]) if row["step"] else None
    image, video = _file(row, "image"), _file(row, "video")
    return [Label(case, time, image, video, phase, instruments, (), activities, step) for time in times_of(row)]


def _joined(first: Label, second: Label) -> Label:
    """Two rows of one moment may each give one of its triplets."""
    merged = first.merged_with(second)
    if not (first.activities and second.activities):
        return merged
    activities = tuple(dict.fromkeys(first.activities + second.activities))
    instruments = {**merged.instruments, **{each.instrument: True for each in activities}}
    return replace(merged, activities=activities, instruments=instruments)


def read_table(path: Path, names: Names) -> Iterator[Label]:
    found: dict[tuple[str, float], Label] = {}
    for row in read_rows(path, _COLUMNS, (("time", "start"), (*_LABELS, "action"))):
        if not found and any(slot in row for slot in SLOT_COLUMNS) and not _teaches_triplets(row, names):
            _log.warning("%s: no triplet is learned without `instrument`, `action`, and actions in the recipe", path)
        with reading(row.place):
            for label in _labels(row, names):
                earlier = found.get(moment := (label.case, label.time))
                joined = found[moment] = _joined(earlier, label) if earlier else label
                # Cases under a heading that is not known would otherwise be merged unseen.
                if "case" not in row and label.phase not in (None, joined.phase):
                    raise ValueError(f"{label.time:g} s has two phases; several cases need a column `case`")
    yield from found.values()
