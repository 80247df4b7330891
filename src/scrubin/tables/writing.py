"""Writes CSV that a spreadsheet will not run."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from scrubin.storage import appearing_whole

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")


def _guarded(cell: object) -> object:
    """Text that looks like a formula gets a leading apostrophe."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell


def csv_text(rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_guarded, row) for row in rows)
    return text.getvalue()


def write_csv(path: Path, rows: Iterable[Sequence[object]]) -> None:
    with appearing_whole(path) as draft:
        draft.write_text(csv_text(rows), encoding="utf-8-sig")  # Without the mark, Excel garbles accents.
