"""The cells of an XLSX workbook, as text."""

import re
import warnings
from datetime import time, timedelta
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile, ZipFile

from openpyxl import load_workbook

from scrubin.errors import reading
from scrubin.textfiles import check_size


def _text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, time):
        value = timedelta(hours=value.hour, minutes=value.minute, seconds=value.second, microseconds=value.microsecond)
    if isinstance(value, timedelta):
        # A spreadsheet takes a typed 1:15 for hours and minutes. It is read as it shows, like the same sheet's CSV.
        shows_no_seconds = re.fullmatch(r"\[?hh?\]?:mm(;@)?", cell.number_format, re.IGNORECASE)
        value = value.total_seconds() / (60 if shows_no_seconds else 1)
    if isinstance(value, float):
        return f"{value:.9f}".rstrip("0").removesuffix(".")
    return "" if value is None else str(value)


def read_sheets(path: Path) -> dict[str, list[list[str]]]:
    """The rows of each visible sheet."""
    with reading(path, BadZipFile, ParseError), path.open("rb") as file, warnings.catch_warnings(action="ignore"):
        check_size(sum(part.file_size for part in ZipFile(file).infolist()))
        sheets = {}
        for sheet in load_workbook(file, read_only=True, data_only=True).worksheets:
            if sheet.sheet_state == "visible":
                sheet.reset_dimensions()  # Some programs state them wrongly.
                sheets[sheet.title] = [[_text(cell) for cell in row] for row in sheet.iter_rows()]
        return sheets
