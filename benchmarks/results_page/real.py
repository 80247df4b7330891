"""The tables on real frames. The bundled pack has seen all these cases, so its folds' heads stand in for it."""

from pathlib import Path

import numpy as np
import torch
from transformers import AutoModel

from scrubin.corpus.labels import Case
from scrubin.engine import Engine
from scrubin.evaluation.phases import evaluate_phases
from scrubin.evaluation.triplets.moments import Moment, moments_of
from scrubin.evaluation.triplets.predicted import evaluate_triplet_predictions
from scrubin.evaluation.triplets.run import evaluate_triplets
from scrubin.evaluation.triplets.slots import AnyNames
from scrubin.evaluation.watched import write_events
from scrubin.hub import Pretrained
from scrubin.motion.pretrained import as_input
from scrubin.storage import appearing_whole, cache_folder
from scrubin.tables import write_csv
from scrubin.training.cases import read_cases
from scrubin.training.perception import Perception
from scrubin.training.recipe import Recipe
from scrubin.training.scoring import runs, trial_pack
from scrubin.video.content import ContentTracker
from scrubin.video.folder import read_image

from .page import Page

RECIPE = Path(__file__).parents[2] / "recipes" / "cholecystectomy.toml"
DINO, RESNET = "dinov2:facebook/dinov2-small", "microsoft/resnet-50"


def _out_of_fold(data: Path, events: Path) -> list[Case]:
    """Writes each case's events, from heads and calibration that were fitted without its fold."""
    recipe = Recipe.read(RECIPE)
    cases = read_cases(recipe, data).training
    pictured = [case for case in cases if case.frames]
    if not all((events / f"{case.name}.jsonl").exists() for case in pictured):
        about = recipe.description(cases).model_copy(update={"trained_on": []})
        (work := cache_folder() / "training").mkdir(mode=0o700, parents=True, exist_ok=True)
        perception = Perception(about, recipe.training, cases, work)
        for fold in perception.folds:
            if missing := [each for each in perception.cases_of(fold) if not (events / f"{each.name}.jsonl").exists()]:
                with trial_pack(about, perception.files(fold), perception.work) as pack:
                    for run in runs(Engine(pack, narrate=False), missing):
                        write_events(events / f"{run.case.name}.jsonl", run.events)
    return pictured


def pack(page: Page, data: Path, work: Path) -> None:
    cases = _out_of_fold(data, work / "events")
    rows = [
        [case.name, int(each.time), int(each.time) + 1, each.phase]
        for case in cases
        for each in case.frames
        if each.phase
    ]
    write_csv(work / "phases.csv", [["case", "start", "end", "phase"], *rows])
    phases = evaluate_phases(work / "phases.csv", work / "events", observed=True, pack="cholecystectomy")
    triplets = evaluate_triplet_predictions(data / "cholect50", work / "events")
    page.say("## The cholecystectomy pack, on real frames")
    page.say(
        f"""The bundled pack was trained on all {len(cases)} cases, so each is run through `watch`'s pipeline with heads
        and calibration that were fitted without its fold. The frames are sparse and were picked to balance
        instruments, so these figures are not comparable with published ones. The pack's model card lists the choices
        that were made with them in sight."""
    )
    page.say(
        """Each window's likeliest phase is scored, with strict boundaries, in percent. Edit score, segmental F1 and
        delay see the labelled seconds joined end to end, and say little of whole operations."""
    )
    page.show(phases, "real", "Phases")
    page.show(phases, "real", "Each phase", ["Cases", "Jaccard"])
    page.say(f"Observed triplets: {triplets.protocol.partition(',')[0]}.")
    page.show(triplets, "real", "Each slot", ["AUC", "F1", "ECE"])
    page.show(triplets, "real", "mAP")


@torch.inference_mode()
def _resnet_features(moments: list[Moment], path: Path) -> None:
    model = AutoModel.from_pretrained(Pretrained.named(RESNET).folder()).eval()
    rows = []
    for moment in moments:
        image = read_image(moment.image, 960)
        pixels = as_input([ContentTracker().update(image).crop(image, (288, 160))], torch.device("cpu"))
        rows.append(model(pixels).pooler_output.flatten().numpy())
    with appearing_whole(path) as draft:
        np.save(draft, rows)


def ladder(page: Page, data: Path, work: Path) -> None:
    moments = [each for each in moments_of(data / "cholect50", AnyNames()) if len(each.triplets) == 1]
    if not (features := work / "resnet-50.npy").exists():
        _resnet_features(moments, features)
    report = evaluate_triplets(moments, encoders=[DINO, str(features)])
    shuffled = evaluate_triplets(moments, encoders=[DINO], shuffled=True)
    page.say("## The triplet ladder, on real frames")
    page.say(
        f"""The feedback paper's heads on frozen encoders, for CholecT50's frames with a single observed triplet. The
        task is the labelled phase. `{RESNET}` has the architecture of the paper's surgical encoders, but ImageNet's
        weights. {report.protocol} One star marks a change from the rung below at p under 0.05, and two under 0.01."""
    )
    page.show(report, "real", "AUC", caption="AUC as the paper gives it: mean ± sd over folds")
    page.show(report, "real", "Pooled AUC")
    page.show(shuffled, "real", "Pooled AUC", caption="The same with the paper's shuffled folds, which leak")
    page.context("triplets")
    steps = report.table("Each rung against the one below")
    for slot, theirs in (("instrument", "+0.01"), ("action", "+0.01"), ("target", "-0.01")):
        gain = steps.cell(f"{DINO}: + task, {slot}", "Pooled AUC gain")
        page.finding(f"The task helps to predict the {slot}", "AUC gain", theirs, gain, "real")
