"""Reads text in the encodings that editors use, and writes CSV that a spreadsheet will not run."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from unicodedata import normalize

from scrubin.storage import appearing_whole

FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")


def squeezed(text: str) -> str:
    """What is left of a name when case, spacing and punctuation do not matter."""
    return re.sub(r"[\W_]", "", normalize("NFKC", text).casefold())


def csv_text(rows: Iterable[Sequence[object]]) -> str:
    """Text that looks like a formula gets a leading apostrophe, which `read_rows` takes off again."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(
        [f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell for cell in row] for row in rows
    )
    return text.getvalue()


def write_csv(path: Path, rows: Iterable[Sequence[object]]) -> None:
    with appearing_whole(path) as draft:
        draft.write_text(csv_text(rows), encoding="utf-8-sig")  # Without the mark, Excel garbles accents.
