"""A blind rating sheet: out to people, and back to be compared with the judge."""

import random
import re
from collections.abc import Hashable, Mapping, Sequence
from itertools import chain, zip_longest
from pathlib import Path
from typing import NamedTuple

from scrubin.errors import ScrubinError, reading
from scrubin.evaluation.cases import rows_by
from scrubin.evaluation.feedback.lines import Line, conditions_of, read_lines
from scrubin.evaluation.judging.exam import Admission, AnyJudge
from scrubin.evaluation.judging.judge import LEVELS, Pair
from scrubin.storage import fingerprint
from scrubin.tables import read_rows, write_csv

_COLUMNS = {"item": ("item",), "rating": ("rating", "score")}


class Item(NamedTuple):
    case: str
    condition: str
    pair: Pair


def items_of(lines: Sequence[Line]) -> dict[str, Item]:
    """Each distinct pair, under a name that tells a rater nothing. The letter keeps a spreadsheet from altering it."""
    items: dict[str, Item] = {}
    for condition in conditions_of(lines):
        for line in lines:
            if pair := line.pair(condition):
                items.setdefault(f"p{fingerprint(*pair)[:12]}", Item(line.case, condition, pair))
    return items


def _spread(names: Sequence[str], stratum: Mapping[str, Hashable]) -> list[str]:
    """Reordered so that any first few are spread as evenly over the strata as they can be."""
    in_turn = chain.from_iterable(zip_longest(*rows_by(stratum[name] for name in names).values()))
    return [names[row] for row in in_turn if row is not None]


def write_rating_sheet(
    table: str | Path,
    out: str | Path,
    *,
    judge: AnyJudge | None = None,
    judge_endpoint: str | None = None,
    size: int = 30,
    seed: int = 0,
) -> int:
    """Draws pairs evenly from each of the judge's levels and each condition, and returns how many.

    The sheet shows neither the level, the condition nor the case.
    """
    out = Path(out)
    if out.suffix.lower() != ".csv" or size < 2:
        raise ScrubinError("a rating sheet is a .csv file of at least 2 pairs")
    if out.exists():
        raise ScrubinError(f"{out} exists already, and may hold someone's ratings; choose another name")
    items, draw = items_of(read_lines(Path(table))), random.Random(seed)
    admission = Admission.of(judge, judge_endpoint, "fidelity")
    if admission.exam and admission.exam.refusal:
        raise ScrubinError(f"{admission.exam.refusal}; without --judge the sheet is stratified by condition alone")
    names = _spread(draw.sample(list(items), len(items)), {name: each.condition for name, each in items.items()})
    if admission.judge:
        levels = dict(zip(names, admission.judge.rate([items[name].pair for name in names]), strict=True))
        names = _spread([name for name in names if levels[name]], levels)
    chosen = draw.sample(names[:size], min(size, len(names)))  # Or the order would give the strata away.
    rubric = [[f"Rate {level} for: {meaning}"] for level, meaning in LEVELS.items()]
    rows = [[name, *items[name].pair, ""] for name in chosen]
    write_csv(out, [*rubric, [], ["item", "trainer", "coach", "rating"], *rows])
    return len(chosen)


def read_ratings(path: Path, items: Mapping[str, Item]) -> dict[str, int]:
    """A row without a rating is left out."""
    ratings: dict[str, int | None] = {}
    for row in read_rows(path, _COLUMNS, required=("item", "rating")):
        with reading(row.place):
            if (name := row["item"].lower()) not in items:
                raise ValueError(f"the item {row['item']!r} is unknown; is this sheet of another table?")
            if name in ratings:
                raise ValueError(f"the item {name} appears twice")
            if row["rating"] and not re.fullmatch(r"[1-5]([.,]0+)?", row["rating"]):
                raise ValueError(f"the rating {row['rating']!r} is not a whole number from 1 to 5")
            ratings[name] = int(row["rating"][0]) if row["rating"] else None
    if not (given := {name: level for name, level in ratings.items() if level}):
        raise ScrubinError(f"{path}: no row has a rating")
    return given
