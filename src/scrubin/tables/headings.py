"""Finds a table's header among its first rows, however its headings are spelt."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple, TypeVar
from unicodedata import normalize

DEEPEST_HEADER = 200
_WIDEST_HEADER = 2000
START = ("start", "start time", "begin", "from", "time", "timestamp")
END = ("end", "end time", "stop", "to")

_IN_SECONDS = re.compile(r"([(\[] ?(s|secs?|seconds|(h+:)?m+:ss) ?[)\]]|[ _](s|secs?|seconds))$", re.IGNORECASE)

Columns = Mapping[str, Sequence[str]]
Required = Iterable[str | Sequence[str]]
_Place = TypeVar("_Place")


class Sheet(NamedTuple):
    """The cells of a text file or a worksheet, divided at the header."""

    above: Sequence[Sequence[str]]
    header: Sequence[str]
    rows: Iterable[tuple[int, list[str]]]
    """Each with its line number."""
    thousands: str
    """The mark that may group digits."""


@lru_cache(maxsize=4096)
def squeezed(text: str) -> str:
    """What is left of a name when case, accents, spacing and punctuation do not matter."""
    unaccented = re.sub(r"[\u0300-\u036f]", "", normalize("NFKD", text))
    return re.sub(r"[\W_]", "", normalize("NFC", unaccented).casefold())  # NFC gives other scripts their marks back.


class Headings:
    """The columns that a reader asks for."""

    def __init__(self, columns: Columns, required: Required) -> None:
        self._spellings = {column: spellings or [column] for column, spellings in columns.items()}
        self._choices = [[each] if isinstance(each, str) else each for each in required] or [list(columns)]

    def __str__(self) -> str:
        shown = {name: name if name in spellings else spellings[0] for name, spellings in self._spellings.items()}
        return ", and ".join(" or ".join(f"`{shown[name]}`" for name in choice) for choice in self._choices)

    def positions(self, cells: Sequence[str]) -> dict[str, list[int]]:
        """Where each column is, under the first of its spellings that the row has. `start` wins over `start (s)`."""
        exact: dict[str, list[int]] = {}
        unitless: dict[str, list[int]] = {}
        for index, cell in enumerate(cells):
            exact.setdefault(squeezed(cell), []).append(index)
            unitless.setdefault(squeezed(_IN_SECONDS.sub("", normalize("NFKC", cell).strip())), []).append(index)
        indices = unitless | exact
        found: dict[str, list[int]] = {}
        for column, spellings in self._spellings.items():
            for heading in map(squeezed, spellings):
                if heading in indices:
                    found.setdefault(column, indices[heading])
        return found

    def find(self, rows: Iterable[tuple[_Place, Sequence[str]]]) -> _Place | None:
        """The place of the first row that has the required columns. One word alone may be a title, so it comes last."""
        lone = None
        for place, cells in rows:
            found = self.positions(cells[:_WIDEST_HEADER])
            if all(found.keys() & choice for choice in self._choices):
                if len(found) > 1:
                    return place
                lone = place if lone is None else lone
        return lone
