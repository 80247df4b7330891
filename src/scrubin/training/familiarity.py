"""Fits the view check: a Gaussian over the frozen encoder's features, with limits from held-out cases."""

import numpy as np

from scrubin.arrays import Floats, Indices
from scrubin.perception.view import Familiarity

_SHRINKAGE = 0.15  # Also keeps the noise of int8 from counting as strangeness.
_UNUSUAL_PERCENTILE = 93
_OUTSIDE_MARGIN = 1.15
_MOST_FOLDS = 8
_MOST_QUANTISED = 80  # Frames of a case that the tuned path looks at.
_HARMLESS = 1.2  # By how much int8 may stretch the usual distance before it is allowed for.


def _gaussian(cases: list[Floats]) -> Familiarity:
    rows = np.concatenate([case.reshape(-1, case.shape[-1]) for case in cases]).astype(np.float32)
    variances, axes = np.linalg.eigh(np.cov(rows.T))
    whitening = axes / np.sqrt(variances + _SHRINKAGE * variances.mean())
    # Scaled so that the training frames lie at 1, whichever cases they came from.
    whitening /= np.sqrt(np.mean(variances * np.square(whitening).sum(axis=0)))
    return Familiarity(rows.mean(axis=0), whitening.astype(np.float32), np.empty(0))


def sampled_frames(count: int) -> Indices:
    return np.unique(np.linspace(0, count - 1, _MOST_QUANTISED).round().astype(int))


def as_watched(cases: list[Floats], quantised: list[Floats]) -> list[Floats]:
    """Where all cases look alike, the noise of int8 would pass for strangeness. Then its view of them comes first.

    `quantised` has the tuned path's summaries of each case's `sampled_frames`.
    """
    sampled, fitted = [case[:, sampled_frames(case.shape[1])] for case in cases], _gaussian(cases)
    exact = np.median(fitted.distances(np.concatenate([views[0] for views in sampled])))
    noisy = np.median(fitted.distances(np.concatenate(quantised)))
    if noisy < _HARMLESS * exact:
        return cases
    return [np.concatenate([live[None], views]) for live, views in zip(quantised, sampled, strict=True)]


def fit_familiarity(cases: list[Floats]) -> Familiarity:
    """Each case's summaries are views x frames x features. The limits are set on the first view."""
    folds, held_out = min(len(cases), _MOST_FOLDS), []
    for fold in range(folds):
        others = _gaussian([case for index, case in enumerate(cases) if index % folds != fold])
        held_out += [others.distances(case[0]) for case in cases[fold::folds]]
    typical, unusual, extreme = np.percentile(np.concatenate(held_out), [50, _UNUSUAL_PERCENTILE, 99.9])
    whole = _gaussian(cases)
    return Familiarity(whole.mean, whole.whitening, np.array([typical, unusual, extreme * _OUTSIDE_MARGIN]))
