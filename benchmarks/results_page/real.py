"""The tables on real frames. The bundled pack has seen all these cases, so its folds' heads stand in for it."""

from pathlib import Path

import numpy as np
import torch
from transformers import AutoModel

from scrubin.corpus.labels import Case
from scrubin.engine import Engine
from scrubin.evaluation.phases import evaluate_phases
from scrubin.evaluation.triplets.moments import AnyNames, Moment, moments_of
from scrubin.evaluation.triplets.predicted import evaluate_triplet_predictions
from scrubin.evaluation.triplets.run import evaluate_triplets
from scrubin.evaluation.watched import write_events
from scrubin.hub import Pretrained
from scrubin.motion.pretrained import IMAGENET, as_input
from scrubin.storage import appearing_whole, cache_folder
from scrubin.tables import write_csv
from scrubin.training.cases import read_cases
from scrubin.training.perception import Perception
from scrubin.training.recipe import Recipe
from scrubin.training.scoring import runs, trial_pack
from scrubin.video.content import ContentTracker
from scrubin.video.folder import read_image

from .page import Section

RECIPE = Path(__file__).parents[2] / "recipes" / "cholecystectomy.toml"
RESNET = "microsoft/resnet-50"


def _out_of_fold(data: Path, events: Path) -> list[Case]:
    """Writes each case's events, from heads and calibration that were fitted without its fold."""
    recipe = Recipe.read(RECIPE)
    cases = read_cases(recipe, data).training
    pictured = [case for case in cases if case.frames]
    if not all((events / f"{case.name}.jsonl").exists() for case in pictured):
        about = recipe.description(cases).model_copy(update={"trained_on": []})
        perception = Perception(about, recipe.training, cases, cache_folder() / "training")
        for fold in perception.folds:
            if missing := [each for each in perception.cases_of(fold) if not (events / f"{each.name}.jsonl").exists()]:
                with trial_pack(about, perception.files(fold), perception.work) as pack:
                    for run in runs(Engine(pack, narrate=False), missing):
                        write_events(events / f"{run.case.name}.jsonl", run.events)
    return pictured


def pack(data: Path, work: Path) -> Section:
    section, cases = Section(["## The cholecystectomy pack, on real frames\n"]), _out_of_fold(data, work / "events")
    section.say(
        f"""The bundled pack was trained on all {len(cases)} cases, so each case is run through `watch`'s pipeline with
        heads and calibration that were fitted without its fold. The frames are sparse and were picked to balance
        instruments, so these figures are not comparable with published ones, and the
        [model card](../src/scrubin/packs/cholecystectomy/README.md) lists the choices
        that were made with them in sight."""
    )
    section.parts.append("### Phases\n")
    section.say(
        """Only the seconds that have a frame are labelled here. Edit score, segmental F1 and delay see those seconds
        joined end to end, and say little of whole operations."""
    )
    rows = [
        [case.name, int(each.time), int(each.time) + 1, each.phase]
        for case in cases
        for each in case.frames
        if each.phase
    ]
    write_csv(work / "phases.csv", [["case", "start", "end", "phase"], *rows])
    report = evaluate_phases(work / "phases.csv", work / "events", observed=True, pack="cholecystectomy")
    section.show(report, "real", "Phases", "Each phase")
    section.parts.append("### Observed triplets\n")
    section.show(evaluate_triplet_predictions(data / "cholect50", work / "events"), "real", "Each slot", "mAP")
    return section


@torch.inference_mode()
def _resnet_features(moments: list[Moment], path: Path) -> None:
    model = AutoModel.from_pretrained(Pretrained.named(RESNET).folder()).eval()
    rows = []
    for moment in moments:
        image = read_image(moment.image, 960)
        pixels = as_input([ContentTracker().update(image).crop(image, (288, 160))], torch.device("cpu"), IMAGENET)
        rows.append(model(pixels).pooler_output.flatten().numpy())
    with appearing_whole(path) as draft:
        np.save(draft, rows)


def ladder(data: Path, work: Path) -> Section:
    section = Section(["## The triplet ladder, on real frames\n"])
    moments = [each for each in moments_of(data / "cholect50", AnyNames()) if len(each.triplets) == 1]
    if not (features := work / "resnet-50.npy").exists():
        _resnet_features(moments, features)
    section.say(
        f"""The feedback paper's heads on frozen encoders, for CholecT50's frames with a single observed triplet. The
        task is the labelled phase. ResNet-50 is `{RESNET}`, trained on ImageNet:
        the architecture of the paper's surgical encoders, without their weights."""
    )
    encoders = ["dinov2:facebook/dinov2-small", str(features)]
    report = evaluate_triplets(moments, encoders=encoders)
    section.show(
        report,
        "real",
        "AUC",
        "Pooled AUC",
        "Each rung against the one below",
        "Precision",
        "Recall",
        "F1",
        "mAP",
        "ECE",
    )
    for name, gain, *_ in report.table("Each rung against the one below").rows[:3]:
        slot = name.rpartition(" ")[2]
        theirs = {"instrument": "+0.01", "action": "+0.01", "target": "-0.01"}[slot]
        section.finding(f"The task helps to predict the {slot}", f"AUC {theirs}", "AUC gain", gain, "real")
    section.parts.append("### The same with the paper's shuffled folds\n")
    section.show(evaluate_triplets(moments, encoders=encoders[:1], shuffled=True), "real", "Pooled AUC")
    section.context("triplets")
    return section
