"""Finds the header of a CSV, TSV or XLSX file, and yields the rows under it."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from scrubin.errors import ScrubinError, reading
from scrubin.tables.text import FORMULA, squeezed
from scrubin.textfiles import read_text
from scrubin.times import parse_time, within_a_case

TABLE_SUFFIXES = {".csv", ".tsv", ".xlsx"}

_DEEPEST_HEADER = 200
_IN_SECONDS = re.compile(r"[(\[] ?(s|secs?|seconds|(h+:)?m+:ss) ?[)\]]\s*$", re.IGNORECASE)
_GROUPED = re.compile(r"[1-9][0-9]?([.,])[0-9]{3}")
_DECIMAL_COMMA = re.compile(r"(^|[;\t]) ?[0-9]+,([0-9]{1,2}|[0-9]{4,}) ?([;\t]|$)", re.MULTILINE)

Columns = Mapping[str, Sequence[str]]
Required = Iterable[str | Sequence[str]]
_Choices = list[Sequence[str]]
_Place = tuple[str, int]
"""A sheet or a delimiter, and the number of rows above."""


class NoHeaderError(ScrubinError):
    """The file is not a table of the kind that was asked for."""


@dataclass(frozen=True)
class Row:
    cells: Mapping[str, str]
    """Stripped, for each of the columns that the header has."""
    line: int
    path: Path
    others: Mapping[str, str] = field(default_factory=dict)
    """The cells of the columns that were not asked for, by their heading."""
    above: Sequence[Sequence[str]] = ()
    """The rows above the header."""
    thousands: str = ""
    """The mark that may group digits in this file."""

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")

    def __contains__(self, column: str) -> bool:
        return column in self.cells

    @property
    def place(self) -> str:
        """For `errors.reading`."""
        return f"{self.path}, line {self.line}"

    def time(self, column: str) -> float:
        if not (text := self[column]):
            raise ValueError(f"`{column}` is empty")
        if (match := _GROUPED.fullmatch(text)) and match[1] == self.thousands:
            raise ValueError(f"{text!r} could be thousands of seconds or a decimal; save it without digit grouping")
        return within_a_case(parse_time(text))


def _positions(cells: Sequence[str], columns: Columns) -> dict[str, list[int]]:
    """Where each column is, under the first of its spellings that the row has."""
    headings = [squeezed(_IN_SECONDS.sub("", cell)) for cell in cells]
    found: dict[str, list[int]] = {}
    for column, spellings in columns.items():
        if heading := next((each for each in map(squeezed, spellings or [column]) if each in headings), None):
            found[column] = [index for index, each in enumerate(headings) if each == heading]
    return found


def _header(rows: Iterable[tuple[_Place, Sequence[str]]], columns: Columns, choices: _Choices) -> _Place | None:
    """The place of the first row that has the required columns. One word alone may be a title, so it comes last."""
    lone = None
    for place, cells in rows:
        found = _positions(cells, columns)
        if all(found.keys() & choice for choice in choices):
            if len(found) > 1:
                return place
            lone = lone or place
    return lone


def _split(line: str, delimiter: str) -> list[str]:
    with suppress(csv.Error):
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    return []


def _delimited(path: Path, lines: list[str], above: int, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    yield from enumerate((_split(line, delimiter) for line in lines[:above]), 1)
    reader, line = csv.reader(lines[above:], delimiter=delimiter, skipinitialspace=True, strict=True), above + 1
    try:
        for cells in reader:
            yield line, cells
            line = above + reader.line_num + 1
    except csv.Error as error:
        raise ScrubinError(f"{path}, line {line}: {error}; check its quotation marks") from error


def _table(path: Path, columns: Columns, choices: _Choices) -> tuple[Iterator[tuple[int, list[str]]], int, str]:
    """The numbered rows, how many are above the header, and the mark that may group digits."""
    if path.suffix.lower() == ".xlsx":
        from scrubin.tables.workbook import read_sheets

        sheets = read_sheets(path)
        tops = (
            [((name, above), row) for above, row in enumerate(rows[:_DEEPEST_HEADER])] for name, rows in sheets.items()
        )
        found = [place for top in tops if (place := _header(top, columns, choices))]
        if len(found) > 1:
            raise ScrubinError(f"{path}: the sheets {found[0][0]!r} and {found[1][0]!r} both fit; keep one in a file")
        if found:
            return enumerate(sheets[found[0][0]], 1), found[0][1], ","
    else:
        if not (text := read_text(path)).strip():
            raise ScrubinError(f"{path}: the file is empty")
        lines = io.StringIO(text).readlines()
        top = (
            ((mark, above), _split(line, mark))
            for above, line in enumerate(lines[:_DEEPEST_HEADER])
            # A header of one column has no delimiter, and a tab then leaves each line whole.
            for mark in sorted("\t,;|", key=line.count, reverse=True)
        )
        if place := _header(top, columns, choices):
            delimiter, above = place
            has_decimal_commas = delimiter != "," and _DECIMAL_COMMA.search(text)
            return (
                _delimited(path, lines, above, delimiter),
                above,
                "." if has_decimal_commas else "," * (delimiter != ";"),
            )
    shown = {name: name if name in spellings or not spellings else spellings[0] for name, spellings in columns.items()}
    wanted = (" or ".join(f"`{shown[name]}`" for name in choice) for choice in choices)
    raise NoHeaderError(f"{path}: no header with {', and '.join(wanted)}")


def _plain(cell: str) -> str:
    return (cell[1:] if cell.startswith("'") and FORMULA.match(cell, 1) else cell).strip()


def read_rows(path: Path, columns: Columns, required: Required = ()) -> Iterator[Row]:
    """`columns` gives each column's spellings, best first. An item of `required` is a column, or a choice of them.

    Empty rows, repeated headers and whatever stands above the header are passed over.
    """
    choices = [[each] if isinstance(each, str) else each for each in required] or [list(columns)]
    rows, depth, thousands = _table(path, columns, choices)
    *above, header = ([cell.strip() for cell in cells] for _, cells in islice(rows, depth + 1))
    positions = _positions(header, columns)
    with reading(path):
        if twice := [indices[0] for indices in positions.values() if len(indices) > 1]:
            raise ValueError(f"the column `{header[twice[0]]}` appears twice")
    unnamed = {heading: index for index, heading in enumerate(header) if heading and [index] not in positions.values()}
    for line, raw in rows:
        cells = [*map(_plain, raw), *[""] * (len(header) - len(raw))]
        if any(cells[len(header) :]) and path.suffix.lower() != ".xlsx":
            raise ScrubinError(f"{path}, line {line}: more cells than the header has columns")
        named = {column: cells[index] for column, (index,) in positions.items()}
        if any(named.values()) and cells[: len(header)] != header:
            yield Row(
                named, line, path, {heading: cells[index] for heading, index in unnamed.items()}, above, thousands
            )
