"""The feedback report's tables. A condition is compared with the baseline only on the rows that both have."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from scrubin.arrays import Floats
from scrubin.errors import ScrubinError
from scrubin.evaluation.bootstrap import mean_over_rows
from scrubin.evaluation.feedback.lines import Line
from scrubin.evaluation.feedback.wording import FLIPPED, ROUGE_L, SAME
from scrubin.evaluation.judging.judge import Pair
from scrubin.evaluation.report import Cell, Estimate, PValue, Table
from scrubin.tables import squeezed

Values = Mapping[str, Floats]
"""For each condition, a value for each line, or NaN."""

_FIRST_COLUMNS = ("Condition", "Lines", "Coverage")
_OWN_ROWS = "Each condition is scored on the lines where it spoke; the next table compares them on the same lines."


@dataclass(frozen=True)
class Tabulator:
    lines: Sequence[Line]
    conditions: Sequence[str]
    baseline: str
    seed: int

    @property
    def others(self) -> list[str]:
        return [name for name in self.conditions if name != self.baseline]

    def pairs(self) -> list[Pair]:
        """Each distinct one, so that none is measured or judged twice."""
        return list(dict.fromkeys(pair for line in self.lines for name in line.said if (pair := line.pair(name))))

    def values(self, by_pair: Mapping[Pair, float | None]) -> Values:
        return {
            name: np.array([by_pair[pair] if (pair := line.pair(name)) else None for line in self.lines], float)
            for name in self.conditions
        }

    def _mean(self, values: Floats) -> Estimate | None:
        return mean_over_rows((line.case for line in self.lines), values, self.seed)

    def _spoken(self, *conditions: str) -> int:
        return sum(all(line.said[name] for name in conditions) for line in self.lines)

    def _coverage(self, *conditions: str) -> list[Cell]:
        return [self._spoken(*conditions), self._spoken(*conditions) / len(self.lines)]

    def without_judge(self, measures: Mapping[str, Values]) -> Table:
        rows = [
            [name, *self._coverage(name), *(self._mean(each[name]) for each in measures.values())]
            for name in self.conditions
        ]
        note = f"Means over lines. {_OWN_ROWS if self.others else ''}"
        if SAME in measures:
            note += (
                f" {SAME} and {FLIPPED.lower()}: the share of lines whose mined action and target are the trainer's, "
                "with the same polarity or with the other."
            )
        return Table("Measures that need no judge", [*_FIRST_COLUMNS, *measures], rows, note=note)

    def differences(self, measures: Mapping[str, Values]) -> Table:
        shown = {measure: each for measure, each in measures.items() if measure != ROUGE_L}
        rows = [
            [
                name,
                *self._coverage(name, self.baseline),
                *(self._mean(each[name] - each[self.baseline]) for each in shown.values()),
            ]
            for name in self.others
        ]
        note = f"Each condition less {self.baseline!r}, on the lines where both spoke."
        return Table("Against the baseline, without a judge", [*_FIRST_COLUMNS, *shown], rows, note=note)

    def fidelity(self, levels: Values) -> Table:
        rows: list[list[Cell]] = []
        for name, own in levels.items():
            shares = (np.where(np.isnan(own), np.nan, marks) for marks in (own >= 3, own >= 4, own == 1))
            missing = self._spoken(name) - int(np.isfinite(own).sum())
            rows.append([name, *self._coverage(name), missing, self._mean(own), *map(self._mean, shares)])
        columns = [*_FIRST_COLUMNS, "Missing", "Mean", "3 or more", "4 or more", "Rated 1"]
        note = f"From 1 to 5. Missing: the judge's reply could not be used. {_OWN_ROWS if self.others else ''}"
        return Table("Fidelity", columns, rows, note=note)

    def tests(self, levels: Values) -> Table:
        from scrubin.evaluation.statistics import holm_by_name, mann_whitney, stars, van_elteren  # SciPy loads slowly.

        base, strata = levels[self.baseline], [(squeezed(line.procedure), squeezed(line.task)) for line in self.lines]
        shared = {name: np.isfinite(levels[name] - base) for name in self.others}
        stratified, pooled = {}, {}
        for name, rows in shared.items():
            own = list(compress(strata, rows))
            with suppress(ScrubinError):  # No shared line, or a single score: the cell stays empty.
                pooled[name] = mann_whitney(levels[name][rows], base[rows])
                stratified[name] = van_elteren(levels[name][rows], base[rows], own, own).p
        van_elteren_ps = holm_by_name(stratified)
        mann_whitney_ps = holm_by_name({name: each.p for name, each in pooled.items()})
        cells: list[list[Cell]] = []
        for name, rows in shared.items():
            gain, count = self._mean(levels[name] - base), int(rows.sum())
            if gain and name in van_elteren_ps:
                gain = replace(gain, mark=stars(van_elteren_ps[name]))
            means = [float(each[rows].mean()) if count else None for each in (base, levels[name])]
            ps = [PValue(each[name]) if name in each else None for each in (van_elteren_ps, mann_whitney_ps)]
            effects = [pooled[name].a12, pooled[name].cliffs_delta] if name in pooled else [None, None]
            cells.append([name, count, count / len(rows), *means, gain, *ps, *effects])
        columns = [*_FIRST_COLUMNS, "Baseline", "Mean", "Gain", "van Elteren p", "Mann-Whitney p"]
        note = (
            f"Against {self.baseline!r}, on the lines that both have. Strata: procedure by task. Both p-values are "
            "Holm-adjusted (* below 0.05, ** below 0.01) and take lines as independent; the gain's interval does not. "
            "A12 above 0.5 and a positive delta favour the condition."
        )
        return Table("Fidelity against the baseline", [*columns, "A12", "Cliff's delta"], cells, note=note)
