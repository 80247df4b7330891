"""Pairwise win rates, with each contest judged in both orders, since judges favour a position."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from scrubin.evaluation.bootstrap import mean_over_rows
from scrubin.evaluation.judging.judge import Contest, Judge, Verdict
from scrubin.evaluation.report import Cell

COLUMNS = ["Clips", "Win rate %", "Wins less losses %", "Ties %", "Orders disagree %", "Shown first wins %", "Missing"]
NOTE = (
    "Each clip is judged in both orders. A rate is out of both, and a tie is no win. "
    "A clip that lacks a usable verdict in either order is left out, and counted as missing."
)
_SIGNS: dict[Verdict, int] = {"first": 1, "tie": 0, "second": -1}


class Outcome(NamedTuple):
    """Ours shown first and shown second: 1 for a win, 0 for a tie, -1 for a loss and `None` for no verdict."""

    case: str
    as_first: int | None
    as_second: int | None


def outcomes(judge: Judge, cases: Sequence[str], contests: Sequence[Contest]) -> list[Outcome]:
    """For the first of each contest. Two equal texts tie without being judged."""
    asked = [order for each in contests if each.first != each.second for order in (each, each.swapped())]
    signs = {each: verdict and _SIGNS[verdict] for each, verdict in zip(asked, judge.prefer(asked), strict=True)}
    found = []
    for case, contest in zip(cases, contests, strict=True):
        first, second = signs.get(contest, 0), signs.get(contest.swapped(), 0)
        found.append(Outcome(case, first, second and -second))
    return found


def tally(found: Sequence[Outcome], seed: int = 0) -> list[Cell]:
    """The cells under `COLUMNS`."""
    whole = [each for each in found if None not in each]
    missing = len(found) - len(whole)
    if not whole:
        return [0, *[None] * (len(COLUMNS) - 2), missing]
    signs = np.array([each[1:] for each in whole])
    first_shown, cases = (signs * [1, -1])[signs != 0], [each.case for each in whole]
    return [
        len(whole),
        mean_over_rows(cases, 100 * (signs == 1).mean(axis=1), seed),
        mean_over_rows(cases, 100 * signs.mean(axis=1), seed),
        100 * float((signs == 0).mean()),
        100 * float((signs[:, 0] != signs[:, 1]).mean()),
        100 * float((first_shown == 1).mean()) if len(first_shown) else None,
        missing,
    ]
