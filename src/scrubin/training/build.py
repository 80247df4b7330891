"""`scrubin train`: from a recipe and labels to a scored pack."""

import shutil
import tempfile
from pathlib import Path

import numpy as np
from transformers.utils.logging import disable_progress_bar

from scrubin.backbones.dialects import DIALECTS
from scrubin.corpus.labels import Case
from scrubin.corpus.pictures import CasePictures
from scrubin.corpus.splits import case_folds
from scrubin.engine import Engine
from scrubin.errors import ScrubinError
from scrubin.evaluation.scores import Run, average_precisions, narration_scores, perception_scores
from scrubin.pack import CALIBRATION, HEADS, MANIFEST, NARRATOR, Pack, Tensors
from scrubin.pipeline import Pipeline
from scrubin.prepare import prepared_narrator, prepared_network
from scrubin.progress import progress
from scrubin.storage import cache_folder, fingerprint
from scrubin.training.calibrate import HeldOut, calibrate
from scrubin.training.card import Report, write_card
from scrubin.training.features import case_features
from scrubin.training.heads import sights, stored, train_heads
from scrubin.training.narrator import NarratorTraining
from scrubin.training.recipe import Recipe

_REVISION = 1  # Raise it when old checkpoints would no longer give what today's code trains.
_NARRATOR_RATE, _FINISHING_RATE, _FINISHING_SHARE = 2e-3, 5e-4, 0.25

Files = dict[str, Tensors]


class _Build:
    def __init__(self, recipe: Recipe, cases: list[Case], work: Path) -> None:
        self.plan, self.cases, self.work = recipe.training, cases, work
        self.about = recipe.description(cases)
        self.pictured = [case for case in cases if case.frames]
        self.folds = case_folds(self.pictured, self.plan.folds)
        self.about.narrator.model.folder("tokenizer.json")  # A failed download should not wait for an hour's work.
        self.features = [
            case_features(case, self.about, self.plan.views, self.plan.seed, work) for case in self.pictured
        ]
        self.held_out: dict[str, HeldOut] = {}

    def checkpoint(self, *settings: object) -> Path:
        labels = [(label.phase, label.instruments, label.activities) for case in self.pictured for label in case.frames]
        key = fingerprint(_REVISION, self.plan.seed, [each.key for each in self.features], labels, *settings)
        return self.work / "checkpoints" / f"{key}.pt"

    def heads(self, without: list[str]) -> Tensors:
        """Also notes what they make of the cases that they were trained without."""
        procedure, steps = self.about.procedure, self.plan.head_steps
        names = [list(table) for table in (procedure.phases, procedure.actions, procedure.targets)]
        checkpoint = self.checkpoint("heads", without, steps, self.about.encoder, names)
        training = [each for each in self.features if each.case.name not in without]
        description = f"Heads without {', '.join(without)}"[:40] if without else "Heads on every case"
        heads = train_heads(self.about, training, steps, self.plan.seed, checkpoint, description)
        for each in self.features:
            if each.case.name in without:
                self.held_out[each.case.name] = HeldOut(each.case, sights(heads, each), each.summaries)
        return stored(heads)

    def calibration(self, without: list[str]) -> Tensors:
        held_out = [each for name, each in self.held_out.items() if name not in without]
        return calibrate(
            self.about.procedure, held_out, [case for case in self.cases if case.name not in without]
        ).stored()

    def narrators(self) -> tuple[Files, Files]:
        """One that has not seen the first fold, to be scored, and the same carried on over every case."""
        if self.about.narrator.model.kind() in DIALECTS:
            return {}, {}  # A pretrained video-language model narrates as it is.
        labels = [label for case in self.pictured for label in case.frames]
        summaries = np.concatenate([each.summaries for each in self.features], axis=1)
        training = NarratorTraining(self.about, labels, summaries, self.plan.seed)
        everyone, finishing = {case.name for case in self.pictured}, int(self.plan.narrator_steps * _FINISHING_SHARE)
        settings = (
            self.about.procedure,
            self.about.narrator,
            self.about.thresholds,
            self.folds[0],
            self.plan.narrator_steps,
        )
        scored, final = (
            training.train(cases, steps, rate, self.checkpoint(description, *settings), description)
            for cases, steps, rate, description in (
                (everyone - set(self.folds[0]), self.plan.narrator_steps - finishing, _NARRATOR_RATE, "Narrator"),
                (everyone, finishing, _FINISHING_RATE, "Narrator on every case"),
            )
        )
        self.about = self.about.model_copy(
            update={"narrator": self.about.narrator.model_copy(update={"words": training.words})}
        )
        return {NARRATOR: scored}, {NARRATOR: final}

    def score(self, fold_heads: list[Tensors], narrator: Files) -> Report:
        tuned: list[Run] = []
        reference: list[Run] = []
        for fold, heads in progress(zip(self.folds, fold_heads, strict=True), "Scoring the folds", len(self.folds)):
            narrates = fold is self.folds[0]
            files = {HEADS: heads, CALIBRATION: self.calibration(fold)} | (narrator if narrates else {})
            pack = Pack.write(self.work / "folds" / self.checkpoint(fold).stem, self.about, files)
            for runs, engine in (
                (tuned, Engine(pack, narrate=narrates)),
                (reference, Engine(pack, reference=True, narrate=False)),
            ):
                runs += [
                    Run(case, list(Pipeline(CasePictures(case), engine).events()))
                    for case in self.pictured
                    if case.name in fold
                ]
            for scratch in (
                prepared_network(pack),
                *([prepared_narrator(pack)] if pack.has_narrator else ()),
                pack.folder,
            ):
                shutil.rmtree(scratch)
        procedure = self.about.procedure
        return Report(
            seed=self.plan.seed,
            folds=self.folds,
            frames={case.name: len(case.frames) for case in self.pictured},
            timelines=sum(bool(case.timeline) for case in self.cases),
            tuned=perception_scores(tuned, procedure),
            reference=perception_scores(reference, procedure),
            instruments=average_precisions(tuned, procedure),
            cases={
                run.case.name: perception_scores([run], procedure)
                for run in sorted(tuned, key=lambda run: run.case.name)
            },
            narration=narration_scores([run for run in tuned if run.case.name in self.folds[0]], procedure),
        )


def _check_destination(out: Path, replace: bool) -> None:
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        if not (out / MANIFEST).is_file():
            raise ScrubinError(f"{out}: it holds something other than a pack; choose a new folder")
        if not replace:
            raise ScrubinError(f"{out}: it already holds a pack; pass --replace to overwrite that")


def train(
    recipe: str | Path,
    out: str | Path,
    *,
    data: str | Path | None = None,
    work: str | Path | None = None,
    replace: bool = False,
) -> Path:
    """Trains a pack, scores it by case, and returns its folder. Called again, it resumes from `work`.

    The recipe's paths start at `data`, by default its own folder. `work` defaults to the user's cache.
    """
    out, work = Path(out), Path(work) if work else cache_folder() / "training"
    _check_destination(out, replace)
    plan = Recipe.read(Path(recipe))
    cases = plan.cases(Path(data) if data else Path(recipe).parent)
    out.mkdir(parents=True, exist_ok=True)
    work.mkdir(mode=0o700, parents=True, exist_ok=True)  # Features are derived from patients' video.
    disable_progress_bar()
    build = _Build(plan, cases, work)
    fold_heads, heads = [build.heads(fold) for fold in build.folds], build.heads([])
    scored_narrator, narrator = build.narrators()
    report = build.score(fold_heads, scored_narrator)
    # Written beside the old pack and then moved, so that an interruption does not leave half a file.
    with tempfile.TemporaryDirectory(dir=out.parent, prefix=".partial-") as scratch:
        draft = Pack.write(Path(scratch), build.about, {HEADS: heads, CALIBRATION: build.calibration([]), **narrator})
        write_card(draft.folder, build.about, report)
        for path in list(draft.folder.iterdir()):
            path.replace(out / path.name)
    if not narrator:
        (out / NARRATOR).unlink(missing_ok=True)
    return out
