"""The ladder's tables, and the tests between its rungs."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from statistics import fmean, stdev
from typing import NamedTuple

import numpy as np

from scrubin.arrays import Indices
from scrubin.errors import ScrubinError
from scrubin.evaluation.report import Cell, Estimate, PValue, Table
from scrubin.evaluation.statistics import Test, delong, holm_by_name, stars, stouffer
from scrubin.evaluation.triplets.ladder import Heads
from scrubin.evaluation.triplets.metrics import Scored, pooled_auc
from scrubin.metrics import scorable_classes

_MACRO = "Of the likeliest class, on moments with one true class: mean ± sd over folds."
_NOTES = {
    "AUC": "Macro, one against the rest: mean ± sd over folds. A star marks a change from the rung below, "
    "in either direction (* p below 0.05, ** below 0.01).",
    **dict.fromkeys(("Precision", "Recall", "F1"), _MACRO),
    "mAP": "Mean ± sd over folds.",
    "ECE": _MACRO,
}


class _Head(NamedTuple):
    encoder: str
    rung: str
    slot: str


class _Step(NamedTuple):
    """From the rung below."""

    gain: Estimate | None
    test: Test
    adjusted_p: float


def _gain_test(upper: Scored, lower: Scored, fewest: int) -> Test | None:
    """DeLong's test for each class, joined by Stouffer's method with the class's positives as its weight."""
    zs, weights = [], []
    for column in scorable_classes(upper.truth, fewest):
        with suppress(ScrubinError):  # It is undefined for this class.
            zs.append(delong(upper.truth[:, column], upper.chances[:, column], lower.chances[:, column]).z)
            weights.append(upper.truth[:, column].sum())
    return stouffer(zs, weights) if zs else None


@dataclass(frozen=True)
class Ladders:
    results: Mapping[str, Mapping[str, Heads]]
    """By encoder, then by rung."""
    folds: Sequence[Indices]
    fewest: int
    seed: int

    def pooled(self, encoder: str, rung: str) -> Heads:
        """On the rows of all the folds that are scored."""
        rows = np.sort(np.concatenate(self.folds))
        return {slot: scored[rows] for slot, scored in self.results[encoder][rung].items()}

    @property
    def _truth(self) -> Heads:
        """Every encoder and rung has the same."""
        return next(heads for ladder in self.results.values() for heads in ladder.values())

    @cached_property
    def _by_fold(self) -> dict[_Head, list[dict[str, float]]]:
        return {
            _Head(encoder, rung, slot): [scored[rows].macro_scores() for rows in self.folds]
            for encoder, ladder in self.results.items()
            for rung, heads in ladder.items()
            for slot, scored in heads.items()
        }

    @cached_property
    def _steps(self) -> dict[_Head, _Step]:
        steps: dict[_Head, _Step] = {}
        for encoder, ladder in self.results.items():
            gains, tests = {}, {}
            for lower, upper in pairwise(ladder):
                below = self.pooled(encoder, lower)
                for slot, scored in self.pooled(encoder, upper).items():
                    if test := _gain_test(scored, below[slot], self.fewest):
                        tests[head := _Head(encoder, upper, slot)] = test
                        gains[head] = pooled_auc(scored, self.fewest, self.seed, less=below[slot])
            adjusted = holm_by_name({head: test.p for head, test in tests.items()})
            steps |= {head: _Step(gains[head], tests[head], adjusted[head]) for head in tests}
        return steps

    def _table(self, title: str, cell: Callable[[_Head], Cell], note: str) -> Table:
        rows = [
            [f"{encoder}: {rung}", *(cell(_Head(encoder, rung, slot)) for slot in heads)]
            for encoder, ladder in self.results.items()
            for rung, heads in ladder.items()
        ]
        return Table(title, ["Inputs", *map(str.capitalize, self._truth)], rows, note=note)

    def _over_folds(self, measure: str) -> Table:
        def cell(head: _Head) -> Cell:
            if not (values := [fold[measure] for fold in self._by_fold[head] if not np.isnan(fold[measure])]):
                return None
            mark = stars(self._steps[head].adjusted_p) if measure == "AUC" and head in self._steps else ""
            return Estimate(fmean(values), spread=stdev(values) if len(values) > 1 else None, mark=mark)

        return self._table(measure, cell, _NOTES[measure])

    def _pooled_aucs(self) -> Table:
        def cell(head: _Head) -> Cell:
            return pooled_auc(self.pooled(head.encoder, head.rung)[head.slot], self.fewest, self.seed)

        note = f"All folds' chances together, over classes of {self.fewest} rows or more; 95% intervals over cases."
        return self._table("Pooled AUC", cell, note)

    def _tests(self) -> Table:
        rows: list[list[Cell]] = [
            [f"{encoder}: {rung}, {slot}", gain, test.z, PValue(test.p), PValue(adjusted_p)]
            for (encoder, rung, slot), (gain, test, adjusted_p) in self._steps.items()
        ]
        note = (
            "Paired DeLong tests for each class, joined by Stouffer's method weighted by positives, with Holm's "
            "correction within an encoder. They take rows as independent; the gain's interval, over cases, does not."
        )
        columns = ["Step", "Pooled AUC gain", "z", "p", "Holm p"]
        return Table("Each rung against the one below", columns, rows, note=note)

    def _classes(self) -> Table:
        rows: list[list[Cell]] = []
        for slot, scored in self._truth.items():
            counts = np.array([scored.truth[fold].sum(axis=0) for fold in self.folds])
            for name, own in zip(scored.classes, counts.T, strict=True):
                absent = ", ".join(str(fold + 1) for fold in np.flatnonzero(own == 0))
                rows.append([f"{slot}: {name}", int(own.sum()), absent])
        note = "A class is left out of the scores of a fold that has no row of it."
        return Table("Classes", ["Class", "Rows scored", "Left out of folds"], rows, note=note)

    def tables(self) -> list[Table]:
        auc, *others = map(self._over_folds, _NOTES)
        return [auc, self._pooled_aucs(), *([self._tests()] if self._steps else []), *others, self._classes()]
