"""95% percentile intervals from drawing whole cases again, since the rows of one case are not independent."""

from collections.abc import Callable, Hashable, Iterable
from functools import lru_cache
from itertools import compress

import numpy as np
from numpy.typing import ArrayLike

from scrubin.arrays import Floats, Indices
from scrubin.errors import ScrubinError
from scrubin.evaluation.cases import rows_by
from scrubin.evaluation.report import Estimate

SAMPLES = 2000
MOST_CASES = 20_000


def _draws(cases: int, seed: int, samples: int = SAMPLES) -> Indices:
    """The case numbers of each sample. One case has no samples, and so no interval."""
    if cases > MOST_CASES:
        raise ScrubinError(f"there are {cases:,} cases, and the limit is {MOST_CASES:,}; is each row its own case?")
    return np.random.default_rng(seed).integers(cases, size=(samples if cases > 1 else 0, cases))


@lru_cache(maxsize=4)
def case_weights(cases: int, seed: int) -> Floats:
    """How often each case counts: once in the first row, which is the data as they are, and then in each sample."""
    return np.array([np.bincount(row, minlength=cases) for row in (range(cases), *_draws(cases, seed))], float)


def with_interval(values: Floats) -> Estimate | None:
    """From a score on the data, followed by its value in each sample. Samples where it is undefined are left out."""
    if not np.isfinite(values[0]):
        return None
    samples = values[1:][np.isfinite(values[1:])]
    low, high = np.percentile(samples, [2.5, 97.5]).tolist() if len(samples) else (None, None)
    return Estimate(float(values[0]), low, high)


def bootstrap(
    cases: Iterable[Hashable], statistic: Callable[[Indices], float], samples: int = SAMPLES, seed: int = 0
) -> Estimate:
    """`cases` names each row's case. `statistic` takes row numbers, and gives NaN where it is undefined."""
    if not (rows := [np.array(each) for each in rows_by(cases).values()]):
        raise ScrubinError("there are no rows to score")
    values = [statistic(np.arange(sum(map(len, rows))))]
    values += [statistic(np.concatenate([rows[case] for case in drawn])) for drawn in _draws(len(rows), seed, samples)]
    if not (estimate := with_interval(np.array(values, float))):
        raise ScrubinError("the score is undefined on these rows, as it is for a single class")
    return estimate


def resampled_totals(cases: Iterable[Hashable], table: Floats, seed: int) -> Floats:
    """The sums of the columns, on the data and then in each sample. Scores made of sums need no loop over samples."""
    totals = np.array([table[rows].sum(axis=0) for rows in rows_by(cases).values()])
    return np.asarray(case_weights(len(totals), seed) @ totals)


def mean_over_rows(cases: Iterable[Hashable], values: Floats, seed: int) -> Estimate | None:
    """Every row weighs the same. One that is NaN is left out."""
    if not (known := ~np.isnan(values)).any():
        return None
    table = np.stack([values[known], np.ones(known.sum())], axis=1)
    sums, counts = resampled_totals(compress(cases, known), table, seed).T
    return with_interval(sums / counts)


def mean_of_defined(values: Floats, axis: int) -> Floats:
    """`np.nanmean`, without its warning where nothing is defined."""
    with np.errstate(invalid="ignore"):
        return np.asarray(np.nansum(values, axis) / (~np.isnan(values)).sum(axis))


def mean_over_cases(values: ArrayLike, seed: int = 0) -> Estimate | None:
    """One value for each case, NaN where it has none. With a column for each class, the mean of the classes' means."""
    table = np.asarray(values, float)
    if np.isnan(table).all():
        return None
    table = table.reshape(len(table), -1)
    table = table[~np.isnan(table).all(axis=1)]
    weights = case_weights(len(table), seed)
    with np.errstate(invalid="ignore"):
        by_class = weights @ np.nan_to_num(table) / (weights @ ~np.isnan(table))
    return with_interval(mean_of_defined(by_class, 1))
