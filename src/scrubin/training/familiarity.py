"""Fits the view check: a Gaussian over the frozen encoder's features, with limits from held-out cases."""

import numpy as np

from scrubin.arrays import Floats
from scrubin.perception.view import Familiarity

_SHRINKAGE = 0.15  # Also keeps the noise of int8 from counting as strangeness.
_UNUSUAL_PERCENTILE = 93
_OUTSIDE_MARGIN = 1.15
_MOST_FOLDS = 8


def _gaussian(cases: list[Floats]) -> Familiarity:
    rows = np.concatenate([case.reshape(-1, case.shape[-1]) for case in cases]).astype(np.float32)
    variances, axes = np.linalg.eigh(np.cov(rows.T))
    whitening = axes / np.sqrt(variances + _SHRINKAGE * variances.mean())
    # Scaled so that the training frames lie at 1, whichever cases they came from.
    whitening /= np.sqrt(np.mean(variances * np.square(whitening).sum(axis=0)))
    return Familiarity(rows.mean(axis=0), whitening.astype(np.float32), np.empty(0))


def fit_familiarity(cases: list[Floats]) -> Familiarity:
    """Each case's summaries are views x frames x features."""
    folds, held_out = min(len(cases), _MOST_FOLDS), []
    for fold in range(folds):
        others = _gaussian([case for index, case in enumerate(cases) if index % folds != fold])
        held_out += [others.distances(case[0]) for case in cases[fold::folds]]
    typical, unusual, extreme = np.percentile(np.concatenate(held_out), [50, _UNUSUAL_PERCENTILE, 99.9])
    whole = _gaussian(cases)
    return Familiarity(whole.mean, whole.whitening, np.array([typical, unusual, extreme * _OUTSIDE_MARGIN]))
