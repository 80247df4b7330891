"""Spreadsheets as people save them."""

from scrubin.tables.headings import END, START, squeezed
from scrubin.tables.rows import TABLE_SUFFIXES, NoHeaderError, Row, read_rows
from scrubin.tables.writing import csv_text, write_csv

__all__ = [
    "END",
    "START",
    "TABLE_SUFFIXES",
    "NoHeaderError",
    "Row",
    "csv_text",
    "read_rows",
    "squeezed",
    "write_csv",
]
