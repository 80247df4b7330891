"""From two folders to a report."""

import math
from collections.abc import Collection
from pathlib import Path

from scrubin.corpus.labelfiles import LabelFiles
from scrubin.corpus.labels import Names
from scrubin.corpus.marks import Level
from scrubin.corpus.timelines import timelines_in
from scrubin.errors import ScrubinError
from scrubin.evaluation.bootstrap import SAMPLES
from scrubin.evaluation.cases import listed
from scrubin.evaluation.phases.alignment import align
from scrubin.evaluation.phases.measures import measure
from scrubin.evaluation.phases.pairing import Pairs, Side, left_out, named_as_in_training, paired, provenance
from scrubin.evaluation.phases.ribbons import ribbons
from scrubin.evaluation.phases.summary import Summary
from scrubin.evaluation.phases.vocabulary import explaining_pack, vocabulary
from scrubin.evaluation.report import Data, Plot, Report
from scrubin.pack import Pack


class _NothingToScoreError(ScrubinError):
    """At this level."""


def _protocol(relaxed: float, files: LabelFiles, background: Collection[str]) -> str:
    parts = [
        f"Relaxed boundaries: within {relaxed:g} s of a true transition, the label on either side counts as right in "
        "accuracy, precision, recall and Jaccard."
        if relaxed
        else "Strict boundaries.",
        "Aligned by time.",
    ]
    if "events" in files.by_format:
        parts.append("Each window's likeliest label is scored." if files.observed else "The announced state is scored.")
    if background:
        parts.append(f"Background, which counts only in accuracy: {listed(background)}.")
    return " ".join([*parts, f"Intervals are 95%, from {SAMPLES} bootstrap samples of whole cases."])


def _without_leaks(pairs: Pairs, seen: list[str]) -> tuple[Pairs, list[str]]:
    """Training cases never enter a score with new ones. But a name may coincide, so alone they are still scored."""
    if not seen:
        return pairs, []
    cause = f"the pack was trained on cases named {listed(seen)}"
    if len(seen) == len(pairs):
        return pairs, [f"LEAK: {cause}. If these are they, the scores are inflated."]
    unseen = {case: pair for case, pair in pairs.items() if case not in seen}
    return unseen, [f"Not scored, since {cause}. If these are other cases, rename them."]


def _scored(
    level: Level, pairs: Pairs, names: Names | None, background: Collection[str], relaxed: float, seed: int
) -> tuple[Summary, list[Plot]] | None:
    """`None` if the truth does not label this level."""
    true, said = zip(*pairs.values(), strict=True)
    if not any(span.name for each in true for span in each.spans[level]):
        return None
    if not any(span.name for each in said for span in each.spans[level]):
        hint = "; for events without states, try --observed" if level == "phase" else ""
        raise _NothingToScoreError(f"no {level} is ever predicted{hint}")
    words = vocabulary(true, said, level, names, background)
    aligned = {case: align(*pair, level, words.classes) for case, pair in pairs.items()}
    aligned = {case: each for case, each in aligned.items() if len(each.truth)}
    if len({label for each in aligned.values() for label in each.truth.tolist()}) < 2:
        only = listed(words.names[: words.in_truth]) or "background"
        raise _NothingToScoreError(f"the truth has a single class of {level}: {only}")
    measures = {case: measure(each, len(words.names), relaxed) for case, each in aligned.items()}
    return Summary(level, measures, words, seed), list(ribbons(level, aligned, words.names))


def evaluate_phases(
    truth: str | Path,
    predicted: str | Path,
    *,
    pack: str | Path | None = None,
    truth_fps: float | None = None,
    predicted_fps: float | None = None,
    background: Collection[str] = (),
    ignore: Collection[str] = (),
    relaxed: float = 0,
    observed: bool = False,
    partial: bool = False,
    data: Data = "unstated",
    seed: int = 0,
) -> Report:
    """Scores phases, and steps where both sides have them. Each side is a file or a folder of events or labels."""
    if not all(fps is None or 0 < fps < math.inf for fps in (truth_fps, predicted_fps)):
        raise ScrubinError("a frame rate must be above 0")
    if not 0 <= relaxed <= 3600:
        raise ScrubinError("--relaxed takes from 0 to 3600 seconds")
    background, ignore = ([each] if isinstance(each, str) else each for each in (background, ignore))
    opened = Pack.open(pack) if pack else None
    names = Names(opened.about.procedure) if opened else None
    files = LabelFiles(Path(truth), truth_fps), LabelFiles(Path(predicted), predicted_fps, observed=observed)
    true, said = (Side(each, timelines_in(each, names, ignore)) for each in files)
    if observed and "events" not in said.files.by_format:
        raise ScrubinError(f"--observed is for events, and {predicted} holds none")

    everything = paired(true, said, partial)
    seen = named_as_in_training(said, everything, opened)
    pairs, notes = _without_leaks(everything, seen)
    notes += left_out(true, said, everything)
    if ignore:
        notes.append(f"Ignored on both sides: {listed(ignore)}.")
    if partial:
        notes.append("Lengths were not checked.")
    if not names and (found := explaining_pack(*zip(*pairs.values(), strict=True))):
        name, names = found
        notes.append(f"Numbers and spellings were matched through the bundled pack {name}, which has these phases.")

    phases, steps = _scored("phase", pairs, names, background, relaxed, seed), None
    try:
        steps = _scored("step", pairs, names, background, relaxed, seed)
    except _NothingToScoreError as obstacle:
        if not phases:
            raise
        notes.append(f"Steps are not scored: {obstacle}.")
    if not (levels := [each for each in (phases, steps) if each]):
        raise ScrubinError("nothing can be scored: the truth has only background")

    summaries, leaks = [summary for summary, _ in levels], len(seen) == len(everything)
    title = "Recognition of " + " and ".join(f"{each.level}s" for each in summaries)
    is_simulated = data == "unstated" and any(summary.simulated for summary in said.files.summaries)
    return Report(
        f"{title}, on cases named as in the pack's training" if leaks else title,
        [table for each in summaries for table in each.tables()],
        data="simulated" if is_simulated else data,
        protocol=_protocol(relaxed, said.files, background),
        plots=[plot for _, plots in levels for plot in plots],
        notes=[*notes, *(note for each in summaries for note in each.notes())],
        provenance=provenance(true, said, seed),
        scores=summaries[0].scores | {"steps": steps[0].scores if steps else None, "leaks": leaks},
    )
