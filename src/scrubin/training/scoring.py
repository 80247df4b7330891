"""Scores a pack on cases that it was not trained on, through the pipeline that `watch` runs."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from logging import getLogger
from pathlib import Path

from scrubin.corpus.labels import Case, public_name
from scrubin.corpus.pictures import CasePictures
from scrubin.description import Description
from scrubin.engine import Engine
from scrubin.evaluation.scores import Run, average_precisions, narration_scores, perception_scores
from scrubin.events import Observation, Words
from scrubin.pack import Pack, Tensors
from scrubin.pipeline import Pipeline
from scrubin.prepare import prepared_narrator, prepared_network
from scrubin.training.card import Report
from scrubin.video.file import VideoFiles

_log = getLogger(__name__)

Files = dict[str, Tensors]


@contextmanager
def trial_pack(about: Description, files: Files, work: Path, is_kept: bool = False) -> Iterator[Pack]:
    """Unless its weights are kept, what was prepared from them goes with it."""
    with tempfile.TemporaryDirectory(dir=work, prefix=".partial-") as folder:
        pack = Pack.write(Path(folder), about, files)
        # The kept heads come before the narrator, which needs the memory that preparing them here would hold on to.
        prepared = [prepared_network(pack, here=not is_kept)]
        if pack.has_narrator:
            prepared.append(prepared_narrator(pack, here=True))
        yield pack
        if not is_kept:
            for each in prepared:
                shutil.rmtree(each)


def runs(engine: Engine, cases: list[Case], is_whole: bool = False) -> Iterator[Run]:
    """On the labelled frames, or with `is_whole` on all of each video."""
    for case in cases:
        video = case.frames[0].video
        events = list(Pipeline(VideoFiles([video]) if is_whole and video else CasePictures(case), engine).events())
        seen = {event.start for event in events if isinstance(event, Observation)}
        yield Run(Case(case.name, [each for each in case.frames if int(each.time) in seen], case.timeline), events)


def report(
    about: Description, seed: int, cases: list[Case], folds: list[list[str]], tuned: list[Run], reference: list[Run]
) -> Report:
    """Only the runs of the first fold have words. A pack may be shared, so no file's name goes in."""
    procedure, narrated = about.procedure, [run for run in tuned if run.case.name in folds[0]]
    by_name = sorted(tuned, key=lambda run: run.case.name)
    if hidden := [f"{shown} is {name}" for fold in folds for name in fold if (shown := public_name(name)) != name]:
        _log.info("The model card names no file. On it, %s.", "; ".join(hidden))
    if narrated and not any(isinstance(event, Words) for run in narrated for event in run.events):
        _log.warning("The narrator said nothing on the scored cases. Add cases, train longer, or lower [thresholds].")
    return Report(
        seed=seed,
        folds=[[public_name(name) for name in fold] for fold in folds],
        frames={public_name(case.name): len(case.frames) for case in cases if case.frames},
        timelines=sum(bool(case.timeline) for case in cases),
        tuned=perception_scores(tuned, procedure),
        reference=perception_scores(reference, procedure),
        instruments=average_precisions(tuned, procedure),
        cases={public_name(run.case.name): perception_scores([run], procedure) for run in by_name},
        narration=narration_scores(narrated, procedure),
    )
