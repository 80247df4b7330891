"""What every evaluation returns: tables, plots, notes, and what they can be traced to."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from importlib.metadata import version
from typing import TYPE_CHECKING, Literal, Self

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Data = Literal["real", "simulated", "unstated"]

DATA_LABELS = {"real": "real data", "simulated": "simulated data", "unstated": "not stated whether real or simulated"}
MISSING = "n/a"


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float | None = None
    high: float | None = None
    """With `low`, a 95% interval."""
    spread: float | None = None
    """A standard deviation."""
    mark: str = ""


@dataclass(frozen=True)
class PValue:
    value: float


Cell = str | int | float | Estimate | PValue | None
"""`None` is a score that the data cannot support. So is NaN."""


def number_in(cell: Cell) -> float | None:
    value = cell.value if isinstance(cell, Estimate | PValue) else cell
    return None if value is None or isinstance(value, str) or not math.isfinite(value) else value


def one_line(text: str) -> str:
    """Also without the halves of characters that a file name outside Unicode leaves."""
    return "".join(character if character.isprintable() else " " for character in text)


def worded(cell: Cell, digits: int) -> tuple[str, str]:
    """A cell's value, and its uncertainty."""
    if isinstance(cell, str):
        return one_line(cell), ""
    if (value := number_in(cell)) is None:
        return MISSING, ""
    if isinstance(cell, PValue):
        return f"{value:#.2g}" if value >= 1e-300 else "<1e-300", ""
    if not isinstance(cell, Estimate):
        return f"{value:z.{digits}f}" if isinstance(value, float) else str(value), ""
    spread = [] if cell.spread is None else [f"± {cell.spread:.{digits}f}"]
    interval = [] if cell.low is None else [f"[{cell.low:z.{digits}f}, {cell.high:z.{digits}f}]"]
    return f"{value:z.{digits}f}{cell.mark}", " ".join(spread + interval)


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    """The first cell names the row."""
    digits: int = 2
    note: str = ""
    is_detail: bool = False
    """Left out of the terminal, and folded on the page."""

    def __post_init__(self) -> None:
        if any(len(row) != len(self.columns) for row in self.rows):
            raise ValueError(f"each row of {self.title!r} needs {len(self.columns)} cells")

    def cell(self, row_name: Cell, column: str) -> Cell:
        return {row[0]: row for row in self.rows}[row_name][list(self.columns).index(column)]

    def worded_rows(self) -> list[list[tuple[str, str]]]:
        return [[worded(cell, self.digits) for cell in row] for row in self.rows]

    def grid(self) -> list[list[str]]:
        """The headings and then the rows, as plain text."""
        rows = [[" ".join(cell).strip() for cell in row] for row in self.worded_rows()]
        return [list(map(one_line, self.columns)), *rows]

    def numeric_columns(self) -> list[bool]:
        return [not all(isinstance(row[index], str) for row in self.rows) for index in range(len(self.columns))]


@dataclass(frozen=True)
class Plot:
    title: str
    draw: "Callable[[Figure], object]"
    """Called only when the plot is shown, since Matplotlib takes longer to import than most evaluations to run."""
    size: tuple[float, float] = (10, 4)


def _merged(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    values: dict[str, set[str]] = {}
    for name, value in pairs:
        values.setdefault(name, set()).add(value)
    return {name: ", ".join(sorted(each)) for name, each in values.items()}


@dataclass(frozen=True)
class Provenance:
    pack_hashes: Mapping[str, str] = field(default_factory=dict)
    models: Mapping[str, str] = field(default_factory=dict)
    """Each role's model, with its revision."""
    prompts: Mapping[str, str] = field(default_factory=dict)
    seed: int | None = None
    inputs: Mapping[str, str] = field(default_factory=dict)
    """A fingerprint of each thing that was scored."""
    scrubin_version: str = field(default_factory=lambda: version("scrubin"))

    @classmethod
    def listing(cls, packs: Iterable[tuple[str, str]], models: Iterable[tuple[str, str]], seed: int) -> Self:
        """From the names and values of many runs. Where the runs differ, all are listed."""
        return cls(_merged(packs), _merged(models), seed=seed)

    def adding(self, **entries: Mapping[str, str]) -> Self:
        """Each keyword is one of the mappings."""
        return replace(self, **{name: getattr(self, name) | dict(more) for name, more in entries.items()})

    def facts(self) -> Iterator[tuple[str, str]]:
        """All but the prompts, which are long."""
        for kind, named in (("pack", self.pack_hashes), ("model", self.models), ("input", self.inputs)):
            yield from ((f"{kind} {name}", value) for name, value in named.items())
        if self.seed is not None:
            yield "seed", str(self.seed)
        yield "scrubin", self.scrubin_version


@dataclass(frozen=True)
class Report:
    title: str
    tables: Sequence[Table]
    data: Data = "unstated"
    protocol: str = ""
    plots: Sequence[Plot] = ()
    notes: Sequence[str] = ()
    provenance: Provenance = field(default_factory=Provenance)
    scores: Mapping[str, object] = field(default_factory=dict)
    """The headline figures, which are the first keys of the JSON."""
    leak: str = ""
    """How what was scored had been learned from, if it had."""

    @property
    def data_label(self) -> str:
        return DATA_LABELS[self.data]

    @property
    def label(self) -> str:
        """What no table may be shown without."""
        return f"{self.data_label}. THIS LEAKS: {self.leak.removesuffix('.')}" if self.leak else self.data_label

    def remarks(self) -> list[tuple[str, str]]:
        protocol = [("protocol", self.protocol)] if self.protocol else []
        return [*protocol, *(("note", note) for note in self.notes)]

    def table(self, title: str) -> Table:
        return {table.title: table for table in self.tables}[title]
