"""Pairs each labelled case with its prediction."""

from collections.abc import Iterator
from dataclasses import dataclass

from scrubin.corpus.labelfiles import LabelFiles
from scrubin.corpus.labels import case_name
from scrubin.corpus.timelines import Timeline
from scrubin.errors import ScrubinError
from scrubin.evaluation.cases import listed, matching
from scrubin.evaluation.leaks import pack_behind, trained_on
from scrubin.evaluation.phases.alignment import SLACK, check_lengths
from scrubin.evaluation.report import Provenance
from scrubin.pack import Pack
from scrubin.storage import fingerprint

Pairs = dict[str, tuple[Timeline, Timeline]]
"""For each case, its truth and its prediction."""


@dataclass(frozen=True)
class Side:
    files: LabelFiles
    timelines: dict[str, Timeline]

    def describe(self) -> str:
        content = fingerprint(*((case, each.spans) for case, each in self.timelines.items()))
        return f"{' and '.join(self.files.by_format)}, {content}"


def paired(truth: Side, predicted: Side, partial: bool) -> Pairs:
    """By the case's name. Two single files are a pair whatever they are called."""
    said = matching(predicted.timelines, truth.timelines)
    if all(side.files.path.is_file() and len(side.timelines) == 1 for side in (truth, predicted)):
        said = dict(zip(truth.timelines, predicted.timelines.values(), strict=True))
    cases = sorted(truth.timelines, key=lambda case: (case.rstrip("0123456789"), len(case), case))
    missing = [case for case in cases if case not in said]
    if missing and (not partial or missing == cases):
        raise ScrubinError(
            f"{predicted.files.path} has no prediction for case {listed(missing)}; "
            f"it has {listed(predicted.timelines)}. "
            + "".join(f"Passed over {reason}. " for reason in list(predicted.files.skipped.values())[:1])
            + ("Name each file for its case" if missing == cases else "Give --partial to score only the others")
        )
    pairs = {case: (truth.timelines[case], said[case]) for case in cases if case in said}
    for true, guess in pairs.values():
        if not true.end:
            raise ScrubinError(f"{true.marks.source}: case {true.marks.case} has no phase and no step")
        if not partial:
            check_lengths(true, guess)
    return pairs


def left_out(truth: Side, predicted: Side, pairs: Pairs) -> Iterator[str]:
    if unpredicted := [case for case in truth.timelines if case not in pairs]:
        yield f"Not scored, having no prediction: {listed(unpredicted)}."
    used = {guess.marks.case for _, guess in pairs.values()}
    if unlabelled := [case for case in predicted.timelines if case not in used]:
        yield f"Not scored, having no truth: {listed(unlabelled)}."
    overruns = {case: guess.end - true.end for case, (true, guess) in pairs.items()}
    if longer := [f"{case} (by {seconds:.0f} s)" for case, seconds in overruns.items() if seconds > SLACK]:
        yield f"Predictions go on past the last label, and that time is not scored, in: {listed(longer)}."
    if skipped := dict.fromkeys(path.name for side in (truth, predicted) for path in side.files.skipped):
        yield f"Passed over, being in no label format: {listed(skipped)}."


def named_as_in_training(predicted: Side, pairs: Pairs, pack: Pack | None) -> list[str]:
    """The cases that have the name of one that the predicting pack was trained on."""
    runs = {(summary.pack, summary.pack_hash) for summary in predicted.files.summaries}
    makers = filter(None, (pack_behind(name, pack_hash, pack) for name, pack_hash in runs))
    seen = {case for maker in makers for case in trained_on(maker, pairs)}
    seen |= {case_name(each.case) for each in predicted.files.summaries if each.case and each.trained_on_case}
    return [case for case in pairs if case in seen]


def provenance(truth: Side, predicted: Side, seed: int) -> Provenance:
    summaries = predicted.files.summaries
    packs = [(each.pack, each.pack_hash) for each in summaries if each.pack and each.pack_hash]
    record = Provenance.listing(packs, [pair for each in summaries for pair in each.models.items()], seed)
    return record.adding(inputs={"truth": truth.describe(), "predicted": predicted.describe()})
