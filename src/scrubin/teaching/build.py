"""`scrubin teach`: from mined lines and their videos to a pack that gives the trainer's advice."""

import dataclasses
import shutil
from pathlib import Path
from typing import NamedTuple

from scrubin.coaching.config import CoachConfig, Lexicon
from scrubin.coaching.learned.adviser import Heads, features_hash
from scrubin.coaching.learned.extractors import Extractors
from scrubin.coaching.learned.networks import Kind
from scrubin.coaching.loading import LoadedCoach
from scrubin.corpus.labels import public_name
from scrubin.errors import ScrubinError, reading
from scrubin.language.embedding import Embedder
from scrubin.mining.context import Context
from scrubin.mining.ontology import Ontology
from scrubin.mining.remarks import Remark
from scrubin.pack import ADVICE, COACH, Pack
from scrubin.publishing import CARD, SCORES, check_destination, publishing
from scrubin.teaching.card import Report, write_card
from scrubin.teaching.coach_file import definitions_of, examples_of, given_tasks, lexicon_of, meanings_of
from scrubin.teaching.recordings import check_split, read_recordings, watch_lessons
from scrubin.teaching.teacher import Method, Teacher
from scrubin.teaching.validation import by_fold, score


class Taught(NamedTuple):
    folder: Path
    report: Report


def _lexicon(lexicon: Lexicon, ontology: str | Path | None, remarks: list[Remark], mined: str | Path) -> Lexicon:
    if ontology:
        with reading(ontology):
            lexicon |= Lexicon.of(Ontology.open(ontology))
    with reading(f"{mined} (was it mined with --ontology, such as the pack?)"):
        return lexicon | lexicon_of(remarks)


def _publish(pack: Pack, heads: Heads, config: CoachConfig, report: Report, out: Path) -> None:
    with reading(out), publishing(out) as draft:
        Pack.write(draft, pack.about, {ADVICE: heads.stored()})
        for path in (*pack.files, pack.folder / CARD, pack.folder / SCORES):
            if path.exists() and path.name != ADVICE:
                shutil.copyfile(path, draft / path.name)
        config.write(draft / COACH)
        write_card(draft, report)


def teach(
    mined: str | Path,
    pack: str | Path,
    out: str | Path,
    *,
    precision: float = 0.9,
    videos: str | Path | None = None,
    test: str | Path | None = None,
    ontology: str | Path | None = None,
    context: str | Path | None = None,
    model: Kind = "default",
    encoder: str | None = None,
    tracker: str | None = None,
    depth: str | None = None,
    folds: int = 5,
    seed: int = 0,
    source_fps: float | None = None,
    device: str | None = None,
    ray: str | None = None,
    replace: bool = False,
) -> Taught:
    """Writes a copy of `pack` in `out` that has learned the advice in `mined`, a file that `mine` wrote.

    `precision` is the share of its advice that the trainer should have given too. `videos` is a folder of recordings
    named after their cases, for lines that do not say where theirs is. `test` holds the mined lines of other cases,
    which are scored and never learned from. Watched recordings are cached, so a second call is quick.
    """
    method, base = Method(model, folds=folds, precision=precision, seed=seed), Pack.open(pack)
    if Path(out).resolve() == base.folder.resolve():
        raise ScrubinError(f"{out}: that is the pack being taught; choose a new folder for its copy")
    check_destination(Path(out), replace)
    taught, tested = read_recordings(mined, videos), read_recordings(test, videos) if test else []
    check_split(taught, tested)
    extractors, procedure = Extractors.chosen(encoder=encoder, tracker=tracker, depth=depth), base.about.procedure
    given, old = Context.read(context) if context else Context(), CoachConfig.of(base)
    remarks = [remark for each in taught for remark in each.remarks]
    lexicon = _lexicon(old.lexicon, ontology, remarks, mined)
    coach = LoadedCoach(base, old.model_copy(update={"lexicon": lexicon}))  # Any fault in it shows before the wait.

    lessons = watch_lessons([*taught, *tested], base, extractors, source_fps, device, ray)
    taught_lessons, test_lessons = lessons[: len(taught)], lessons[len(taught) :]
    tasks = given_tasks(taught_lessons, procedure)
    with reading(context or mined):
        definitions = definitions_of(old.definitions, procedure, given, tasks)
    teacher = Teacher(taught_lessons, dataclasses.replace(method, meanings=meanings_of(definitions, procedure)))
    by_case, heads = by_fold(teacher), teacher.heads()
    learned = heads.learned.model_copy(update={"fits": features_hash(base), "extractors": extractors})
    heads = Heads(learned, heads.tensors)

    seen = sum(len(each.seen) for each in teacher.lessons)
    named_tasks = {*given.tasks, *filter(None, (each.task for each in remarks))}
    report = Report(
        simulated=base.about.simulated,
        pack_hash=base.hash,
        embedder=Embedder.name,
        seed=seed,
        folds=[list(map(public_name, fold)) for fold in teacher.folds],
        remarks=seen,
        unseen_remarks=len(remarks) - seen,
        tasks=tasks,
        unused_tasks=sorted(named_tasks - {*Context.of(procedure).tasks, *tasks.values()}),
        never_said=coach.never_said(learned.candidates),
        learned=learned,
        by_case=by_case,
        tested=score(heads, test_lessons) if tested else None,
    )

    written = [each for each in old.examples if each.case is None]  # By a person, so they stay.
    examples = written + examples_of(teacher.lessons, learned.candidates, coach.vocabulary.miner.knows)
    taught_by = f"Learned from a trainer's remarks in {report.cases}, and not reviewed by a clinician."
    config = coach.config.model_copy(update={"definitions": definitions, "taught_by": taught_by, "examples": examples})
    _publish(base, heads, config, report, Path(out))
    return Taught(Path(out), report)
