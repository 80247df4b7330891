"""The narration report's tables."""

import math
from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import median
from typing import NamedTuple

from scrubin.arrays import Floats
from scrubin.errors import ScrubinError
from scrubin.evaluation.bootstrap import with_interval
from scrubin.evaluation.judging import contests
from scrubin.evaluation.judging.judge import UNTITLED, Contest, Judge
from scrubin.evaluation.narration.measures import MEASURES, MEMORY, Counts, Speech, count, resampled_measures
from scrubin.evaluation.narration.narrators import Narration
from scrubin.evaluation.narration.references import Clip, Reference
from scrubin.evaluation.report import Cell, Table
from scrubin.events import State
from scrubin.glossary import Glossary
from scrubin.tables import squeezed

TRANSCRIPT = "(the transcript)"


class Match(NamedTuple):
    """A row of a table: two narrators, on these clips."""

    label: str
    ours: str
    theirs: str
    clips: list[Clip]


def _right_phases(reference: Reference, states: Sequence[State]) -> dict[int, bool]:
    """For each second whose middle is labelled, whether the latest state has its phase."""
    starts, said = [each.start for each in states], ["", *(squeezed(each.phase or "") for each in states)]
    right = {}
    for span in reference.phases:
        name = squeezed(span.name)
        for second in range(math.ceil(span.start - 0.5), math.ceil(span.end - 0.5)):
            right[second] = said[bisect_right(starts, second)] == name
    return right


def _latencies(narration: Narration) -> list[Cell]:
    """In milliseconds: the median case's p50, and the worst case's p99."""
    summaries = [run.summary for run in narration.runs.values() if run.summary]
    p50 = [1000 * each.latency_p50 for each in summaries if each.latency_p50]
    p99 = [1000 * each.latency_p99 for each in summaries if each.latency_p99]
    return [median(p50) if p50 else None, max(p99, default=None)]


@dataclass(frozen=True)
class Comparison:
    references: Mapping[str, Reference]
    clips: list[Clip]
    narrations: Mapping[str, Narration]
    """The first is the one under study."""
    glossary: Glossary
    tolerance: float
    seed: int

    @cached_property
    def _speech(self) -> dict[str, dict[str, Speech]]:
        """By narrator, then by case."""
        said = {name: each.sentences for name, each in self.narrations.items()}
        said[TRANSCRIPT] = {case: each.sentences for case, each in self.references.items()}
        return {name: {case: Speech(own[case], self.glossary) for case in own} for name, own in said.items()}

    @cached_property
    def _counts(self) -> dict[str, dict[Clip, Counts]]:
        truth = self._speech[TRANSCRIPT]
        return {
            name: {clip: count(clip, truth[clip.case], said[clip.case], self.tolerance) for clip in self.clips}
            for name, said in self._speech.items()
        }

    def _measured(self, name: str, clips: Sequence[Clip]) -> Floats:
        counts = [self._counts[name][clip] for clip in clips]
        return resampled_measures([clip.case for clip in clips], counts, self.seed)

    @cached_property
    def phase_right(self) -> list[Clip] | None:
        """The clips in most of whose labelled seconds the first narrator's latest state has the right phase."""
        name, narration = next(iter(self.narrations.items()))
        states = {case: run.only(State) for case, run in narration.runs.items()}
        stated = {squeezed(each.phase) for own in states.values() for each in own if each.phase}
        labelled = {squeezed(span.name) for each in self.references.values() for span in each.phases}
        if not stated or not labelled:
            return None
        if not stated & labelled:
            raise ScrubinError(f"the phase {min(stated)!r} of {name} is unknown to the labels, as are all its others")
        marks = {case: _right_phases(each, states.get(case, [])) for case, each in self.references.items()}

        def is_right(clip: Clip) -> bool:
            own = [marks[clip.case].get(second) for second in range(int(clip.start), int(clip.end) + 1)]
            return own.count(True) > own.count(False)

        return list(filter(is_right, self.clips))

    def measures(self) -> Table:
        rows: list[list[Cell]] = []
        for name, narration in self.narrations.items():
            scores = map(with_interval, self._measured(name, self.clips))
            delays = [delay for each in self._counts[name].values() for delay in each.delays]
            rows.append([name, *scores, float(median(delays)) if delays else None, *_latencies(narration)])
        *_, repeated, pace = map(with_interval, self._measured(TRANSCRIPT, self.clips))
        rows.append([TRANSCRIPT, None, None, None, repeated, pace, None, None, None])
        note = (
            f"A term is an instrument, action or structure of the glossary, and is right if the other side names it "
            f"within {self.tolerance:g} s. Repeated: runs of three words already said in the last {MEMORY} s. "
            "Delay: the median from the transcript's term to the narrator's. Latency: from a window's last frame "
            "to its words, as the median case's p50 and the worst case's p99."
        )
        columns = ["Narrator", *MEASURES, "Delay s", "Latency p50 ms", "p99 ms"]
        return Table("Measures that need no judge", columns, rows, digits=1, note=note)

    def ablations(self, others: Sequence[str]) -> list[Match]:
        first = next(iter(self.narrations))
        subsets = {"": self.clips} | ({} if self.phase_right is None else {", phase right": self.phase_right})
        return [
            Match(f"{first} against {other}{subset}", first, other, clips)
            for subset, clips in subsets.items()
            for other in others
        ]

    def differences(self, matches: Iterable[Match]) -> Table:
        """In all the measures but the pace, of which more is not better."""
        rows: list[list[Cell]] = []
        for label, ours, theirs, clips in matches:
            gains = self._measured(ours, clips) - self._measured(theirs, clips)
            rows.append([label, len(clips), *map(with_interval, gains[:-1])])
        note = 'The first less the second, on the same clips. "Phase right": where the first has the true phase.'
        return Table("Ablations without a judge", ["Pair", "Clips", *MEASURES[:-1]], rows, digits=1, note=note)

    def win_rates(self, title: str, judge: Judge, matches: Iterable[Match]) -> Table:
        rows: list[list[Cell]] = []
        for label, ours, theirs, clips in matches:
            asked = [self._contest(clip, ours, theirs) for clip in clips]
            outcomes = contests.outcomes(judge, [clip.case for clip in clips], asked)
            rows.append([label, *contests.tally(outcomes, self.seed)])
        return Table(title, ["Narrator", *contests.COLUMNS], rows, digits=1, note=contests.NOTE)

    def _contest(self, clip: Clip, ours: str, theirs: str) -> Contest:
        texts = (self._speech[name][clip.case].text(clip) for name in (TRANSCRIPT, ours, theirs))
        return Contest(self.references[clip.case].title or UNTITLED, *texts)
