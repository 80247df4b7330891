"""Text files and spreadsheets as people save them."""

from scrubin.tables.rows import TABLE_SUFFIXES, NoHeaderError, Row, read_rows
from scrubin.tables.text import csv_text, squeezed, write_csv
from scrubin.textfiles import read_text, reading_json

__all__ = [
    "TABLE_SUFFIXES",
    "NoHeaderError",
    "Row",
    "csv_text",
    "read_rows",
    "read_text",
    "reading_json",
    "squeezed",
    "write_csv",
]
