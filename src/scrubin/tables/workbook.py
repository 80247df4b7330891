"""The cells of an XLSX workbook, as text."""

import re
import warnings
from datetime import time, timedelta
from itertools import islice
from pathlib import Path
from typing import Any
from unicodedata import normalize
from zipfile import ZipFile, is_zipfile

from openpyxl import load_workbook

from scrubin.errors import reading
from scrubin.tables.headings import DEEPEST_HEADER, Headings, Sheet
from scrubin.textfiles import check_size, file_size

_MOST_ROWS = 2**20  # Excel's own limit.
_MOST_CELLS = 10_000_000


def _text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, str):
        return normalize("NFC", value.replace("_x000D_", ""))  # openpyxl leaves Excel's carriage returns escaped.
    if isinstance(value, time):
        value = timedelta(hours=value.hour, minutes=value.minute, seconds=value.second, microseconds=value.microsecond)
    if isinstance(value, timedelta):
        # A spreadsheet takes a typed 1:15 for hours and minutes. It is read as it shows, like the same sheet's CSV.
        shows_no_seconds = re.fullmatch(r"\[?hh?\]?:mm(;@)?", cell.number_format, re.IGNORECASE)
        value = value.total_seconds() / (60 if shows_no_seconds else 1)
    if isinstance(value, float):
        return f"{value:.9f}".rstrip("0").removesuffix(".")
    return "" if value is None else str(value)


def _visible_sheets(book: Any) -> dict[str, list[list[str]]]:
    sheets: dict[str, list[list[str]]] = {}
    cells = 0
    for sheet in (each for each in book.worksheets if each.sheet_state == "visible"):
        sheet.reset_dimensions()  # Some programs state them wrongly.
        rows = sheets[sheet.title] = []
        for row in sheet.iter_rows():  # It fills every gap, so a small file can have any number of cells.
            cells += len(row) or 1
            if len(rows) == _MOST_ROWS or cells > _MOST_CELLS:
                raise ValueError(f"more than {_MOST_ROWS:,} rows or {_MOST_CELLS:,} cells, the limit")
            rows.append([_text(cell) for cell in row])
    return sheets


def _read_sheets(path: Path) -> dict[str, list[list[str]]]:
    if not file_size(path):
        raise ValueError("the file is empty")
    if not is_zipfile(path):
        raise ValueError("not an XLSX workbook, or one that is cut short or has a password; save it again as XLSX")
    # For a damaged part, openpyxl passes on whatever zipfile, zlib, the XML parser or its own type checks raise.
    with reading(f"{path}: cannot be read as XLSX", Exception), path.open("rb") as file:
        check_size(sum(part.file_size for part in ZipFile(file).infolist()))
        with warnings.catch_warnings(action="ignore"):
            return _visible_sheets(load_workbook(file, read_only=True, data_only=True, keep_links=False))


def sheet_in_workbook(path: Path, headings: Headings) -> Sheet | None:
    fitting: dict[str, Sheet] = {}
    for name, rows in _read_sheets(path).items():
        if (depth := headings.find(enumerate(rows[:DEEPEST_HEADER]))) is not None:
            below = islice(enumerate(rows, 1), depth + 1, None)
            fitting[name] = Sheet(rows[:depth], rows[depth], below, thousands=",")
    if len(fitting) > 1:
        first, second, *_ = fitting
        raise ValueError(f"the sheets {first!r} and {second!r} both fit; keep one in a file")
    return next(iter(fitting.values()), None)
