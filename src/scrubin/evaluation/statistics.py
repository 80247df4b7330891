"""Tests of whether two systems differ. Every p-value is two-sided, and a positive z favours the first system."""

from collections.abc import Hashable, Mapping, Sequence, Sized
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import mannwhitneyu, norm, rankdata

from scrubin.arrays import Floats
from scrubin.errors import ScrubinError, reading

Key = TypeVar("Key")


@dataclass(frozen=True)
class Test:
    __test__ = False  # Not pytest's.

    z: float
    p: float


@dataclass(frozen=True)
class Comparison(Test):
    auc_a: float
    auc_b: float
    low: float
    high: float
    """The 95% interval of `auc_a - auc_b`."""


@dataclass(frozen=True)
class RankEffect:
    u: float
    p: float
    a12: float
    """The chance that a draw from the first group is the larger, with ties counted as half."""
    cliffs_delta: float


def _numbers(values: ArrayLike, name: str) -> Floats:
    with reading(name, TypeError):
        numbers = np.asarray(values, float)
        if numbers.ndim != 1 or not len(numbers):
            raise ValueError("there are none" if not numbers.size else "they must be one list of numbers")
        if not np.isfinite(numbers).all():
            raise ValueError(f"number {np.isfinite(numbers).argmin() + 1} is missing or infinite")
    return numbers


def _same_length(**columns: Sized) -> None:
    if len({len(column) for column in columns.values()}) > 1:
        counts = ", ".join(f"{len(column)} {name.replace('_', ' ')}" for name, column in columns.items())
        raise ScrubinError(f"the lengths differ: {counts}")


def _two_sided(z: float) -> Test:
    return Test(float(z), float(2 * norm.sf(abs(z))))


def _placements(scores: Floats, truth: Floats) -> tuple[Floats, Floats]:
    """For each positive the share of negatives below it, and for each negative the share of positives above it."""
    ranks, positives, negatives = rankdata(scores), scores[truth == 1], scores[truth == 0]
    return (
        (ranks[truth == 1] - rankdata(positives)) / len(negatives),
        1 - (ranks[truth == 0] - rankdata(negatives)) / len(positives),
    )


def delong(truth: ArrayLike, a: ArrayLike, b: ArrayLike) -> Comparison:
    """DeLong's test of two ROC curves on the same rows. Midranks give it in O(n log n)."""
    truth, a, b = _numbers(truth, "the labels"), _numbers(a, "the first scores"), _numbers(b, "the second scores")
    _same_length(labels=truth, first_scores=a, second_scores=b)
    if unknown := set(np.unique(truth).tolist()) - {0, 1}:
        raise ScrubinError(f"the label {min(unknown):g} is unknown; DeLong's test takes 0 and 1")
    if (rarer := min(truth.sum(), len(truth) - truth.sum())) < 2:
        raise ScrubinError(
            f"the labels hold {'one row of a class' if rarer else 'a single class'}; each class needs two"
        )
    first, second = _placements(a, truth), _placements(b, truth)
    aucs = float(first[0].mean()), float(second[0].mean())
    gain = float((first[0] - second[0]).mean())
    error = float(np.sqrt(sum((x - y).var(ddof=1) / len(x) for x, y in zip(first, second, strict=True))))
    if gain and not error:
        raise ScrubinError("DeLong's test is undefined: the difference between the two curves has no variance")
    test, margin = _two_sided(gain / error if gain else 0), float(norm.isf(0.025)) * error
    return Comparison(test.z, test.p, *aucs, gain - margin, gain + margin)


def stouffer(zs: ArrayLike, weights: ArrayLike) -> Test:
    """One test from several signed z-scores. Not SciPy's, which goes through p-values and overflows past z = 8."""
    zs, weights = _numbers(zs, "the z-scores"), _numbers(weights, "the weights")
    _same_length(scores=zs, weights=weights)
    if weights.min() < 0 or not weights.any():
        raise ScrubinError("the weights must not be negative, nor all 0")
    return _two_sided(float(weights @ zs / np.linalg.norm(weights)))


def holm(ps: ArrayLike) -> list[float]:
    """Adjusted p-values, in the order given."""
    from statsmodels.stats.multitest import multipletests

    ps = _numbers(ps, "the p-values")
    if ps.min() < 0 or ps.max() > 1:
        raise ScrubinError("a p-value must be between 0 and 1")
    return [float(p) for p in multipletests(ps, method="holm")[1]]


def holm_by_name(ps: Mapping[Key, float]) -> dict[Key, float]:
    return dict(zip(ps, holm(list(ps.values())), strict=True)) if ps else {}


def van_elteren(a: ArrayLike, b: ArrayLike, strata_a: Sequence[Hashable], strata_b: Sequence[Hashable]) -> Test:
    """Wilcoxon's rank-sum test within strata, each weighted by 1 / (n + 1), with the variance corrected for ties."""
    a, b = _numbers(a, "the first group"), _numbers(b, "the second group")
    _same_length(first_scores=a, first_strata=strata_a)
    _same_length(second_scores=b, second_strata=strata_b)
    strata: dict[Hashable, tuple[list[float], list[float]]] = {}
    for side, (scores, names) in enumerate(((a, strata_a), (b, strata_b))):
        for score, name in zip(scores, names, strict=True):
            strata.setdefault(name, ([], []))[side].append(score)
    excess = variance = 0.0
    for first, second in filter(all, strata.values()):  # A stratum without both groups says nothing.
        size = len(first) + len(second)
        ranks = rankdata(first + second) / (size + 1) - 0.5
        excess += ranks[: len(first)].sum()
        variance += len(first) * len(second) / size * ranks.var(ddof=1)
    if not variance:
        raise ScrubinError("van Elteren's test is undefined: no stratum has both groups and more than a single score")
    return _two_sided(excess / np.sqrt(variance))


def mann_whitney(a: ArrayLike, b: ArrayLike) -> RankEffect:
    a, b = _numbers(a, "the first group"), _numbers(b, "the second group")
    if len(np.unique([*a, *b])) == 1:
        raise ScrubinError("the Mann-Whitney test is undefined: both groups hold a single score")
    u, p = map(float, mannwhitneyu(a, b))
    a12 = u / (len(a) * len(b))
    return RankEffect(u, p, a12, 2 * a12 - 1)


def stars(p: float) -> str:
    return "**" if p < 0.01 else "*" if p < 0.05 else ""
