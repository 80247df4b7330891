"""Reads CSV and its kin, whatever the delimiter, and writes CSV that a spreadsheet will not run."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from scrubin.errors import ScrubinError
from scrubin.storage import appearing_whole
from scrubin.tables.headings import DEEPEST_HEADER, Found, Headings
from scrubin.textfiles import MEGABYTE, read_text

_MOST_LINES = 20_000_000
_LONGEST_LINE = MEGABYTE
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_DECIMAL_COMMA = re.compile(r"(^|[;\t]) ?[0-9]+,([0-9]{1,2}|[0-9]{4,}) ?([;\t]|$)", re.MULTILINE)


def _lines(text: str) -> Iterator[str]:
    """Unlike `splitlines`, it breaks at line feeds only, and makes no second copy of a large file."""
    for number, line in enumerate(re.finditer(r".*\n|.+", text), 1):
        if line.end() - line.start() > _LONGEST_LINE:
            raise ValueError(f"line {number} is longer than {_LONGEST_LINE // MEGABYTE} MB, the limit")
        yield line[0]


def _cells(line: str, delimiter: str) -> list[str]:
    with suppress(csv.Error):
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    return []


def _quotes_are_text(lines: Iterable[str]) -> bool:
    """Whisper and other programs write TSV without quoting, so a quotation there would swallow the rows after it."""
    with suppress(csv.Error):
        rows = csv.reader(lines, delimiter="\t", skipinitialspace=True, strict=True)
        return any("\n" in cell and "\t" in cell for cells in rows for cell in cells)
    return True


def _rows(text: str, depth: int, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    lines = _lines(text)
    yield from enumerate((_cells(line, delimiter) for line in islice(lines, depth)), 1)
    is_unquoted = delimiter == "\t" and '"' in text and _quotes_are_text(islice(_lines(text), depth, None))
    reader = csv.reader(
        lines, delimiter=delimiter, quotechar=None if is_unquoted else '"', skipinitialspace=True, strict=True
    )
    line, width = depth + 1, 0
    try:
        for cells in reader:
            width = width or len(cells)
            if len(cells) > width and "".join(cells[width:]).strip():
                raise ValueError(f"line {line}: more cells than the header has columns")
            yield line, cells
            line = depth + reader.line_num + 1
    except csv.Error as error:
        raise ValueError(f"line {line}: {error}; check its quotation marks") from error


def find_in_text(path: Path, headings: Headings) -> Found | None:
    if not (text := read_text(path)) or text.isspace():
        raise ScrubinError(f"{path}: the file is empty")
    if text.count("\n") > _MOST_LINES:
        raise ScrubinError(f"{path}: more than {_MOST_LINES:,} lines, the limit")
    place = headings.find(
        ((depth, delimiter), _cells(line, delimiter))
        for depth, line in enumerate(islice(_lines(text), DEEPEST_HEADER))
        # A header of one column has no delimiter, and a tab then leaves each line whole.
        for delimiter in sorted("\t,;|", key=line.count, reverse=True)
    )
    if place is None:
        return None
    depth, delimiter = place
    if delimiter != "," and "," in text and _DECIMAL_COMMA.search(text):
        return Found(_rows(text, depth, delimiter), depth, ".")
    return Found(_rows(text, depth, delimiter), depth, "" if delimiter == ";" else ",")


def csv_text(rows: Iterable[Sequence[object]]) -> str:
    """Text that looks like a formula gets a leading apostrophe, which `unguarded` takes off again."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(
        [f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in row] for row in rows
    )
    return text.getvalue()


def unguarded(cell: str) -> str:
    return (cell[1:] if cell[:1] == "'" and _FORMULA.match(cell, 1) else cell).strip()


def write_csv(path: Path, rows: Iterable[Sequence[object]]) -> None:
    with appearing_whole(path) as draft:
        draft.write_text(csv_text(rows), encoding="utf-8-sig")  # Without the mark, Excel garbles accents.
