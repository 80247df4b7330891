"""`scrubin eval agreement`: do people rate as the judge does?"""

from collections.abc import Callable, Mapping
from itertools import combinations
from pathlib import Path
from statistics import fmean

import numpy as np
from scipy.stats import rankdata

from scrubin.arrays import Floats
from scrubin.errors import ScrubinError
from scrubin.evaluation.bootstrap import SAMPLES, bootstrap
from scrubin.evaluation.cases import Systems, by_name
from scrubin.evaluation.feedback.lines import read_lines
from scrubin.evaluation.feedback.sheet import Item, items_of, read_ratings
from scrubin.evaluation.judging.exam import Admission, AnyJudge
from scrubin.evaluation.report import Cell, Estimate, Provenance, Report, Table
from scrubin.storage import fingerprint

Ratings = Mapping[str, float]

_JUDGE, _MEAN = "the judge", "the raters' mean"


def _covariance(a: Floats, b: Floats) -> float:
    return float(((a - a.mean()) * (b - b.mean())).mean())


# Closed forms, since the libraries' checks would take seconds over a bootstrap's thousands of calls.
def quadratic_kappa(a: Floats, b: Floats) -> float:
    by_chance = float(a.var() + b.var() + (a.mean() - b.mean()) ** 2)
    return 2 * _covariance(a, b) / by_chance if by_chance else np.nan


def spearman(a: Floats, b: Floats) -> float:
    a, b = rankdata([a, b], axis=1)
    return _covariance(a, b) / float(a.std() * b.std()) if np.ptp(a) and np.ptp(b) else np.nan


def _compared(
    raters: Mapping[str, Ratings], names: tuple[str, str], items: Mapping[str, Item], seed: int
) -> list[Cell]:
    sides = [raters[name] for name in names]
    if not (shared := sorted(sides[0].keys() & sides[1].keys())):
        raise ScrubinError(f"{' and '.join(names)} rated no pair in common")
    a, b = (np.array([side[name] for name in shared], float) for side in sides)
    if flat := [name for name, levels in zip(names, (a, b), strict=True) if not np.ptp(levels)]:
        raise ScrubinError(f"{flat[0]} gave a single level to every shared pair, so agreement is undefined")

    def estimate(measure: Callable[[Floats, Floats], float]) -> Estimate:
        return bootstrap([items[name].case for name in shared], lambda rows: measure(a[rows], b[rows]), seed=seed)

    return [" and ".join(names), len(shared), *map(estimate, (quadratic_kappa, spearman, lambda a, b: (a == b).mean()))]


def evaluate_agreement(
    table: str | Path,
    sheets: Systems,
    *,
    judge: AnyJudge | None = None,
    judge_endpoint: str | None = None,
    seed: int = 0,
) -> Report:
    """Compares filled-in sheets, one for each rater, with each other and with the judge."""
    items, paths = items_of(read_lines(Path(table))), by_name(sheets)
    raters: dict[str, Ratings] = {name: read_ratings(Path(path), items) for name, path in paths.items()}
    if len(raters) < (1 if judge else 2):
        raise ScrubinError("agreement needs two sheets, or a sheet and --judge")
    admission = Admission.of(judge, judge_endpoint, "fidelity")
    pairs, notes = list(combinations(raters, 2)), admission.notes
    if admission.judge:
        rated = sorted({name for ratings in raters.values() for name in ratings})
        levels = admission.judge.rate([items[name].pair for name in rated])
        judged = {name: level for name, level in zip(rated, levels, strict=True) if level}
        if len(raters) > 1:
            means = {name: fmean(each[name] for each in raters.values() if name in each) for name in rated}
            raters[_MEAN] = {name: np.ceil(mean - 0.5) for name, mean in means.items()}
        pairs += [(_JUDGE, name) for name in raters]
        raters[_JUDGE] = judged
        if None in levels:
            notes.append(f"The judge's reply is missing for {levels.count(None)} pairs.")
    rows = [_compared(raters, pair, items, seed) for pair in pairs]
    columns = ["Between", "Pairs", "Quadratic kappa", "Spearman's rho", "Exact agreement"]
    note = "The raters' mean is rounded to a level, a half downwards." if _MEAN in raters else ""
    inputs = {name: fingerprint(Path(path)) for name, path in {"table": table, **paths}.items()}
    return Report(
        "Agreement on fidelity",
        ([Table("Agreement", columns, rows, note=note)] if rows else []) + admission.tables,
        protocol=f"Intervals are 95%, from {SAMPLES:,} bootstrap samples of cases.",
        notes=notes,
        provenance=admission.recorded_in(Provenance(seed=seed, inputs=inputs)),
        scores=admission.scores,
    )
