"""One level's measures over all cases: its headline figures, tables and notes."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from scrubin.arrays import Floats
from scrubin.corpus.marks import Level
from scrubin.evaluation.bootstrap import bootstrap, mean_over_cases, mean_over_rows
from scrubin.evaluation.cases import listed
from scrubin.evaluation.phases.measures import OVERLAPS, Measures
from scrubin.evaluation.phases.vocabulary import Vocabulary
from scrubin.evaluation.report import Cell, Estimate, Table, number_in

_BY_CLASS = {"precision": "Precision", "recall": "Recall", "jaccard": "Jaccard"}
_BY_CASE = {"accuracy": "Accuracy", "edit": "Edit", **{f"f1@{least}": f"F1@{least}" for least in OVERLAPS}}
_TITLES = {
    "accuracy": "Accuracy",
    **_BY_CLASS,
    **_BY_CASE,
    "transition_delay": "Transition delay (s)",
    "transitions_missed": "Transitions missed",
}


@dataclass(frozen=True)
class Summary:
    level: Level
    cases: dict[str, Measures]
    vocabulary: Vocabulary
    seed: int

    def _of_classes(self, name: str) -> Floats:
        return 100 * np.array([each.by_class[name] for each in self.cases.values()])

    def _transitions(self) -> dict[str, Estimate | None]:
        delays = np.concatenate([each.delays for each in self.cases.values()])
        cases = np.repeat(list(self.cases), [len(each.delays) for each in self.cases.values()])
        missed, found = np.isnan(delays), np.abs(delays[~np.isnan(delays)])
        delay = None
        if len(found):
            delay = bootstrap(cases[~missed], lambda rows: float(np.median(found[rows])), seed=self.seed)
        return {"transition_delay": delay, "transitions_missed": mean_over_rows(cases, 100.0 * missed, self.seed)}

    @cached_property
    def _estimates(self) -> dict[str, Estimate | None]:
        values = {name: 100 * np.array([each.overall[name] for each in self.cases.values()]) for name in _BY_CASE}
        values |= {name: self._of_classes(name) for name in _BY_CLASS}
        return {name: mean_over_cases(each, self.seed) for name, each in values.items()} | self._transitions()

    @property
    def scores(self) -> dict[str, object]:
        return {name: number_in(self._estimates[name]) for name in _TITLES} | {"cases": len(self.cases)}

    def _class_rows(self) -> Iterator[list[Cell]]:
        tables = [self._of_classes(name) for name in _BY_CLASS]
        for index, name in enumerate(self.vocabulary.names[: self.vocabulary.in_truth]):
            having = int(np.isfinite(tables[0][:, index]).sum())
            yield [name, having, *(mean_over_cases(table[:, index], self.seed) for table in tables)]

    def tables(self) -> list[Table]:
        minutes = sum(each.seconds for each in self.cases.values()) / 60
        delays = sum(len(each.delays) for each in self.cases.values())
        by_case: list[list[Cell]] = [
            [case, each.seconds / 60, *(100 * each.overall[name] for name in _BY_CASE)]
            for case, each in self.cases.items()
        ]
        title = f"{self.level.capitalize()}s"
        return [
            Table(
                title,
                ["Measure", "Score"],
                [[heading, self._estimates[name]] for name, heading in _TITLES.items()],
                digits=1,
                note=f"Percent, but for the delay. Cases: {len(by_case)}; minutes: {minutes:.1f}; changes: {delays}.",
            ),
            Table(
                f"Each {self.level}",
                [self.level.capitalize(), "Cases", *_BY_CLASS.values()],
                list(self._class_rows()),
                digits=1,
                note=f"A case whose truth lacks a {self.level} is left out of that {self.level}'s row.",
            ),
            Table(f"{title} of each case", ["Case", "Minutes", *_BY_CASE.values()], by_case, digits=1, is_detail=True),
        ]

    def notes(self) -> Iterator[str]:
        if absent := self.vocabulary.names[self.vocabulary.in_truth :]:
            yield f"In no case's truth, so wrong, and left out of the means over {self.level}s: {listed(absent)}."
        recalls = zip(self.vocabulary.names, self._of_classes("recall").T, strict=True)
        if never := [name for name, own in recalls if np.isfinite(own).any() and not np.nansum(own)]:
            yield f"Never predicted rightly, so check the spelling on both sides: {listed(never)}."
        if silent := sum(each.silent_seconds for each in self.cases.values()):
            share = silent / sum(each.seconds for each in self.cases.values())
            yield f"No {self.level} was predicted for {silent:.0f} s ({share:.1%} of the time), which counts as wrong."
