"""Trains a pack's heads and then its narrator, scores them, and writes the pack."""

from logging import getLogger
from pathlib import Path
from typing import NamedTuple

from transformers.utils.logging import disable_progress_bar

from scrubin.corpus.labels import Case
from scrubin.corpus.store import Corpus, Video
from scrubin.description import Description
from scrubin.engine import Engine
from scrubin.evaluation.scores import Run
from scrubin.pack import NARRATOR, Pack
from scrubin.progress import progress
from scrubin.publishing import publishing
from scrubin.training.card import Report, write_card
from scrubin.training.cases import Cases
from scrubin.training.footage import cached_footage
from scrubin.training.narrator import narrators_from_labels
from scrubin.training.perception import Perception
from scrubin.training.recipe import Training, has_pretrained_narrator
from scrubin.training.scoring import Files, report, runs, trial_pack
from scrubin.training.sentences import count_sayable
from scrubin.training.spoken import CompactTraining, PretrainedTraining
from scrubin.training.team import team

_log = getLogger(__name__)

_ENOUGH_SENTENCES = 100


class _Fitted(NamedTuple):
    about: Description
    files: Files
    report: Report


def fit_pack(about: Description, plan: Training, cases: Cases, out: Path, work: Path, ray: str | None) -> None:
    """Every process of a team calls this. The first alone scores and writes."""
    disable_progress_bar()
    videos = _videos_to_learn_from(about, cases)
    with team().main_process_first():  # The others then find features and checkpoints ready.
        perception = Perception(about, plan, cases.training, work, ray)
        files = perception.files()
    if cases.corpus and videos:
        fitted = _from_speech(perception, files, cases.corpus, videos, cases.tested, ray)
    else:
        fitted = _from_labels(perception, files)
    if fitted:
        with publishing(out) as draft:
            Pack.write(draft, fitted.about, fitted.files)
            write_card(draft, fitted.about, fitted.report)
    # A process that exits right after a collective can abort, and the launcher then kills the one that writes the pack.
    team().wait_for_everyone()


def _videos_to_learn_from(about: Description, cases: Cases) -> list[Video]:
    """Empty if their speech would leave the narrator all but silent: it then learns as it does from labels."""
    if not (corpus := cases.corpus):
        return []
    trained = {case.name for case in cases.training if case.frames}
    videos = [video for video in corpus.videos if video.path and video.name in trained]
    total = sum(len(corpus.actions(video)) for video in videos)
    if has_pretrained_narrator(about):
        if total:
            return videos
        _log.warning("No training video has an action sentence, so the narrator stays as it was pretrained.")
        return []
    sayable = count_sayable(corpus, videos, about.procedure)
    if sayable and sayable >= min(_ENOUGH_SENTENCES, total / 2):
        return videos
    _log.warning(
        "Only %d of the %d action sentences name a term of the recipe, in words that two videos share. That is too "
        "few to learn a speaker's style from, so the narrator's sentences are made by rule.",
        sayable,
        total,
    )
    return []


def _from_labels(perception: Perception, files: Files) -> _Fitted | None:
    """Each fold is scored by heads that have not seen it, and the first by such a narrator too."""
    about, held_back = perception.about, {}
    if not has_pretrained_narrator(about):  # Without speech to learn from, that narrates as it is.
        about, without_first_fold, final = narrators_from_labels(perception)
        held_back, files = {NARRATOR: without_first_fold}, files | {NARRATOR: final}
    if not team().is_main_process:
        return None
    tuned: list[Run] = []
    reference: list[Run] = []
    for fold in progress(perception.folds, "Scoring the folds"):
        narrates = fold is perception.folds[0]
        with trial_pack(about, perception.files(fold) | (held_back if narrates else {}), perception.work) as pack:
            tuned += runs(Engine(pack, narrate=narrates), perception.cases_of(fold))
            reference += runs(Engine(pack, reference=True, narrate=False), perception.cases_of(fold))
    scores = report(about, perception.plan.seed, perception.cases, perception.folds, tuned, reference)
    return _Fitted(about, files, scores)


def _from_speech(
    perception: Perception, files: Files, corpus: Corpus, videos: list[Video], tested: list[Case], ray: str | None
) -> _Fitted | None:
    """The corpus's test videos are scored, each from start to end."""
    about, work = perception.about, perception.work
    with team().main_process_first(), trial_pack(about, files, work, is_kept=True) as pack:
        footage = cached_footage(pack, [video.path for video in videos if video.path], work, ray)
    kind = PretrainedTraining if has_pretrained_narrator(about) else CompactTraining
    training = kind(about, perception.plan, corpus, videos)
    about, files = training.about, files | {training.file: training.train(footage, work)}
    if not team().is_main_process:
        return None
    with trial_pack(about, files, work, is_kept=True) as pack:
        tuned = list(progress(runs(Engine(pack), tested, is_whole=True), "Scoring the test videos", len(tested)))
    folds = [[case.name for case in tested]]
    return _Fitted(about, files, report(about, perception.plan.seed, perception.cases + tested, folds, tuned, []))
