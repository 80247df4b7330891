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
_AS_FIRST: dict[Verdict | None, int] = {"first": 1, "tie": 0, "second": -1}
_AS_SECOND = {verdict: -sign for verdict, sign in _AS_FIRST.items()}


class Outcome(NamedTuple):
    """Ours shown first and shown second: 1 for a win, 0 for a tie, -1 for a loss and `None` for no verdict."""

    case: str
    as_first: int | None
    as_second: int | None


def outcomes(judge: Judge, cases: Sequence[str], contests: Sequence[Contest]) -> list[Outcome]:
    """For the first of each contest. Two equal texts tie without being judged."""
    asked = [order for each in contests if each.first != each.second for order in (each, each.swapped())]
    verdicts = dict(zip(asked, judge.prefer(asked), strict=True))
    return [
        Outcome(case, _AS_FIRST.get(verdicts.get(each, "tie")), _AS_SECOND.get(verdicts.get(each.swapped(), "tie")))
        for case, each in zip(cases, contests, strict=True)
    ]


def tally(found: Sequence[Outcome], seed: int = 0) -> list[Cell]:
    """The cells under `COLUMNS`."""
    whole = [each for each in found if None not in each]
    missing = len(found) - len(whole)
    if not whole:
        return [0, *[None] * (len(COLUMNS) - 2), missing]
    cases, signs = [each.case for each in whole], np.array([(each.as_first, each.as_second) for each in whole])
    first_shown = (signs * [1, -1])[signs != 0]  # Of the verdicts that were no tie: 1 where the first shown won.
    return [
        len(whole),
        mean_over_rows(cases, 100 * (signs == 1).mean(axis=1), seed),
        mean_over_rows(cases, 100 * signs.mean(axis=1), seed),
        100 * float((signs == 0).mean()),
        100 * float((signs[:, 0] != signs[:, 1]).mean()),
        100 * float((first_shown == 1).mean()) if len(first_shown) else None,
        missing,
    ]
