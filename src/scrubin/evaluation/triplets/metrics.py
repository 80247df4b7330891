"""Scores of one head. A class without rows on both sides has no score: it is left out, never counted as 0."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from scrubin.arrays import Floats, Indices
from scrubin.errors import ScrubinError
from scrubin.evaluation.bootstrap import case_weights, mean_of_defined, with_interval
from scrubin.evaluation.cases import rows_by
from scrubin.evaluation.report import Estimate
from scrubin.metrics import average_precision, calibration_error, macro_auc, scorable_classes

NONE = "(none)"
_MOST_CELLS = 250_000_000


@dataclass(frozen=True)
class Scored:
    classes: Sequence[str]
    truth: NDArray[np.bool_]
    """Rows x classes. A row may have several classes."""
    chances: Floats
    cases: NDArray[np.str_]

    @classmethod
    def of(cls, named: Sequence[Collection[str]], cases: Sequence[str], more: Iterable[str] = ()) -> Self:
        """From each row's true classes, with no chances yet. `more` are classes that the truth may lack."""
        columns = {name: column for column, name in enumerate(sorted(set(more).union(*named)))}
        if len(named) * len(columns) > _MOST_CELLS:
            raise ScrubinError(
                f"{len(named):,} moments by {len(columns):,} classes is more than {_MOST_CELLS:,} scores, the limit"
            )
        truth = np.zeros((len(named), len(columns)), bool)
        for row, names in enumerate(named):
            for name in names:
                truth[row, columns[name]] = True
        return cls(list(columns), truth, np.zeros(truth.shape), np.array(cases))

    def __getitem__(self, rows: Indices | NDArray[np.bool_]) -> Self:
        return replace(self, truth=self.truth[rows], chances=self.chances[rows], cases=self.cases[rows])

    @property
    def unlabelled(self) -> list[str]:
        """The classes that no row has."""
        return [name for column, name in enumerate(self.classes) if not self.truth[:, column].any()]

    def by_case(self) -> list[Self]:
        return [self[np.array(rows)] for rows in rows_by(self.cases.tolist()).values()]

    def average_precisions(self) -> Floats:
        found = np.full(len(self.classes), np.nan)
        for column in np.flatnonzero(self.truth.any(axis=0)):
            found[column] = average_precision(self.truth[:, column], self.chances[:, column])
        return found

    @cached_property
    def likeliest(self) -> tuple[Indices, Indices, Floats]:
        """Of the rows with one true class: that class, the likeliest, and its chance. No chance at all is class -1."""
        single = self[self.truth.sum(axis=1) == 1]
        best = single.chances.max(axis=1)
        return single.truth.argmax(axis=1), np.where(best > 0, single.chances.argmax(axis=1), -1), best.clip(0, 1)

    def decisions(self) -> Floats:
        """Precision, recall and F1 of the likeliest class: 3 x classes. A true class that is never chosen has 0."""
        truth, chosen, _ = self.likeliest
        true, said, both = (
            np.bincount(classes, minlength=len(self.classes))
            for classes in (truth, chosen[chosen >= 0], truth[truth == chosen])
        )
        scores = np.array([both, both, 2 * both]) / np.maximum([said, true, true + said], 1)
        return np.where(true > 0, scores, np.nan)

    def calibration_error(self) -> float:
        truth, chosen, chances = self.likeliest
        return calibration_error(chances, truth == chosen) if len(truth) else np.nan

    def macro_scores(self) -> dict[str, float]:
        """Means over the classes. NaN where none has a score."""
        auc = macro_auc(self.truth, self.chances)
        precision, recall, f1 = mean_of_defined(self.decisions(), 1).tolist()
        return {
            "AUC": np.nan if auc is None else auc,
            "Precision": precision,
            "Recall": recall,
            "F1": f1,
            "mAP": float(mean_of_defined(self.average_precisions(), 0)),
            "ECE": self.calibration_error(),
        }


def _resampled_auc(scored: Scored, fewest: int, seed: int) -> Floats:
    """The macro AUC of all rows, and then of each bootstrap sample.

    An AUC counts pairs of a positive and a negative, so one count for each pair of cases gives every sample's.
    """
    names, cases = np.unique(scored.cases, return_inverse=True)
    weights, by_case = case_weights(len(names), seed), sorted(scored.by_case(), key=lambda each: each.cases[0])
    aucs = []
    for column in scorable_classes(scored.truth, fewest):
        is_positive = scored.truth[:, column]
        order = np.argsort(scored.chances[is_positive, column])  # Searching for sorted values is much faster.
        positives, owners = scored.chances[is_positive, column][order], cases[is_positive][order]
        wins = np.zeros((len(names), len(names)))  # The positive's case x the negative's. A tie is half.
        for case, own in enumerate(by_case):
            negatives = np.sort(own.chances[~own.truth[:, column], column])
            below, not_above = (np.searchsorted(negatives, positives, side) for side in ("left", "right"))
            wins[:, case] = np.bincount(owners, (below + not_above) / 2, len(names))
        sizes = [weights @ np.bincount(cases[rows], minlength=len(names)) for rows in (is_positive, ~is_positive)]
        with np.errstate(invalid="ignore"):
            aucs.append((weights @ wins * weights).sum(axis=1) / (sizes[0] * sizes[1]))
    return mean_of_defined(np.reshape(aucs, (-1, len(weights))), 0)


def pooled_auc(scored: Scored, fewest: int, seed: int, less: Scored | None = None) -> Estimate | None:
    """Macro, over the classes with at least `fewest` rows. With `less`, the gain over those scores."""
    aucs = _resampled_auc(scored, fewest, seed)
    return with_interval(aucs if less is None else aucs - _resampled_auc(less, fewest, seed))
