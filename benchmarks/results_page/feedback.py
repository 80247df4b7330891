"""Advised triplets and the feedback conditions, on simulated cases."""

from dataclasses import replace
from pathlib import Path

from baselines.run import TUNED, Plan, with_baselines
from box_trainer import RECIPE, UNSEEN_SEEDS, build

import scrubin
from scrubin.evaluation.cases import videos_in
from scrubin.evaluation.feedback.conditions import Conditions
from scrubin.evaluation.feedback.lines import read_mined_lines
from scrubin.language.model import open_model
from scrubin.mining.ontology import Ontology
from scrubin.mining.reader import Reader
from scrubin.mining.remarks import Remark, write_remarks
from scrubin.pack import Pack
from scrubin.simulation.script import simulate

from .judges import JUDGE
from .page import Page

PLAN = Plan()


def _mined(folder: Path) -> tuple[Path, Path]:
    """The pack, and the trainers' lines as they were recognised in the training cases' sound tracks."""
    pack = build(folder)
    if not (mined := folder / "mined.jsonl").exists():
        scrubin.mine(folder / "corpus", mined, ontology=RECIPE)
    return pack, mined


def advice(page: Page, work: Path) -> None:
    pack, mined = _mined(work / "simulated")
    reports = {
        "the paper's heads": scrubin.evaluate_triplets(mined, pack=pack, model="paper"),
        "the heads that teach fits": scrubin.evaluate_triplets(mined, pack=pack, model="default"),
    }
    first, _ = reports.values()
    page.say("## The triplet ladder, simulated")
    page.say(
        f"""Advised triplets, mined from the simulated trainer's speech, with silent clips as a class. The task is the
        pack's live phase and step. The simulator draws most mistakes as a change of motion alone, so motion is built
        to help here. {first.protocol} {first.leak or first.notes[-1]}"""
    )
    for heads, report in reports.items():
        page.show(report, "simulated", "Pooled AUC", caption=f"Pooled AUC of {heads}")
        gain = report.table("Each rung against the one below").cell("pack: + motion, action", "Pooled AUC gain")
        page.finding(f"Motion helps to predict the action ({heads})", "AUC gain", "+0.03", gain, "simulated")


def _unseen_lines(folder: Path, path: Path) -> Path:
    """The script's own words and true steps, as the paper had transcribed lines and labelled tasks."""
    reader, remarks = Reader(Ontology.open(RECIPE)), []
    for seed in UNSEEN_SEEDS:
        script, video = simulate(seed), (folder / "test" / f"case{seed}.mp4").resolve()
        for line in (each for each in script.lines if each.speaker == "trainer"):
            stretch = script.stretch(line.start)
            facts = {"start": line.start, "end": line.end, "phase": stretch.phase, "step": stretch.step}
            remarks.append(
                Remark(text=line.text, triplets=reader(line.text), case=video.stem, video=str(video), **facts)
            )
    write_remarks(path, remarks)
    return path


def feedback(page: Page, work: Path) -> None:
    pack, mined = _mined(folder := work / "simulated")
    if not (taught := folder / "packs" / "taught").exists():
        scrubin.teach(mined, pack, taught)
    opened, writer = Pack.open(taught), open_model()
    test, _ = Conditions(opened, writer).lines(_unseen_lines(folder, work / "unseen.jsonl"), None, False, 0)
    training = [replace(line, procedure=opened.about.procedure.title) for line in read_mined_lines(mined)]
    videos = videos_in(folder / "train", (line.case for line in training))
    videos |= videos_in(folder / "test", (line.case for line in test))
    lines = with_baselines(training, test, videos, PLAN)
    reports = {
        baseline: scrubin.evaluate_feedback(lines, judge=JUDGE, pack=taught, baseline=baseline)
        for baseline in ("context", "triplet", TUNED)
    }
    page.sources |= {writer.name, *PLAN.models().values()}
    page.say("## Feedback, simulated")
    page.say(
        f"""The advice was [taught](teaching.md) on the training cases' speech, and is scored at the trainer's
        {len(test)} lines in {len(UNSEEN_SEEDS)} unseen cases. SmolLM2-1.7B, which cannot see frames, words `context`,
        `triplet` and `context + triplet`, without the checks of live [coaching](coaching.md). `pack's wording` is what
        `watch --coach` says without a text model. The trainer has few phrasings, so whatever copies them does well on
        WER and ROUGE."""
    )
    page.say(
        f"""The first three conditions are small stand-ins for the paper's baselines: SmolVLM2-256M as it is and after
        {PLAN.tuned_epochs} epoch on {len(training)} lines, and a frozen DINOv2-small into DistilGPT-2 after
        {PLAN.prefix_epochs} epochs. They say little of how large models would do."""
    )
    page.show(reports["context"], "simulated", "Fidelity", ["Lines", "Mean", "3 or more", "4 or more"])
    page.show(reports["context"], "simulated", "Measures that need no judge", ["WER", "ROUGE-1 recall", "Flipped"])
    page.context("feedback")
    for baseline, claim, theirs in (
        ("context", "A triplet makes feedback more faithful (a 1.7B writer, no video in the baseline)", "+0.16"),
        ("triplet", "Context helps beside the triplet (a 1.7B writer)", "+0.10"),
        (TUNED, "Grounded feedback beats the tuned VLM (small stand-ins)", "+0.40"),
    ):
        gain = reports[baseline].table("Fidelity against the baseline").cell("context + triplet", "Gain")
        page.finding(claim, "fidelity gain", theirs, gain, "simulated")
