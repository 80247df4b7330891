"""Scores of chances against the truth, which has a row for each item and a column of booleans for each class."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from scrubin.arrays import Floats, Indices


def scorable_classes(truth: NDArray[np.bool_], fewest: int = 1) -> Indices:
    """Those with `fewest` rows or more, and at least one row of another class."""
    positives = truth.sum(axis=0)
    return np.flatnonzero((positives >= fewest) & (positives < len(truth)))


def macro_auc(truth: NDArray[np.bool_], chances: Floats, fewest: int = 1) -> float | None:
    """Each scorable class against the rest, averaged. The others are left out, never counted as 0."""
    from sklearn.metrics import roc_auc_score  # It loads slowly.

    aucs = [roc_auc_score(truth[:, column], chances[:, column]) for column in scorable_classes(truth, fewest)]
    return float(np.mean(aucs)) if aucs else None


def average_precision(truth: NDArray[np.bool_], chances: Floats) -> float:
    """Of one class that has a positive: the mean, over its positives, of the precision at that one's chance.

    It equals scikit-learn's, whose checks take seconds over every case and class.
    """
    positives = np.sort(chances[truth])
    right = len(positives) - np.searchsorted(positives, positives)
    chosen = len(chances) - np.searchsorted(np.sort(chances), positives)
    return float(np.mean(right / chosen))


def calibration_error(chances: ArrayLike, outcomes: ArrayLike) -> float:
    """Expected calibration error over ten equal bins, for a list of stated chances and whether each came true."""
    stated = np.asarray(chances, float)
    bins = np.minimum(stated * 10, 9).astype(int)
    return float(np.abs(np.bincount(bins, stated - np.asarray(outcomes, float))).sum() / len(stated))
