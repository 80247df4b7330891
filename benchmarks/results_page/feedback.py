"""Advised triplets and the feedback conditions, on simulated cases."""

from dataclasses import replace
from pathlib import Path

from baselines.run import TUNED, Plan, with_baselines
from box_trainer import RECIPE, UNSEEN_SEEDS, build

import scrubin
from scrubin.evaluation.feedback.conditions import Conditions, line_of
from scrubin.evaluation.feedback.lines import write_lines
from scrubin.evaluation.cases import videos_in
from scrubin.language.model import open_model
from scrubin.mining.ontology import Ontology
from scrubin.mining.reader import Reader
from scrubin.mining.remarks import Remark, read_remarks, write_remarks
from scrubin.pack import Pack
from scrubin.simulation.script import simulate

from .judges import JUDGE
from .page import Section, cell

PLAN = Plan()


def _mined(folder: Path) -> tuple[Path, Path]:
    """The pack, and the trainers' lines as they were recognised in the training cases' sound tracks."""
    pack = build(folder)
    if not (mined := folder / "mined.jsonl").exists():
        scrubin.mine(folder / "corpus", mined, ontology=RECIPE)
    return pack, mined


def advice(folder: Path) -> Section:
    (pack, mined), section = _mined(folder), Section(["## The triplet ladder, simulated\n"])
    section.say(
        """Advised triplets, mined from the simulated trainer's speech, with silent clips as a class. The task is the
        pack's live phase and step. The simulator draws most mistakes as a change of motion alone, so motion is built
        to help here."""
    )
    for model, title in (("paper", "The paper's heads"), ("default", "The heads that `teach` fits")):
        section.parts.append(f"### {title}\n")
        report = scrubin.evaluate_triplets(mined, pack=pack, model=model)
        section.show(report, "simulated", "AUC", "Pooled AUC", "Each rung against the one below", "F1")
        gain = cell(report, "Each rung against the one below", "pack: + motion, action", "Pooled AUC gain")
        section.finding(
            f"Motion helps to predict the action ({title.lower()})", "AUC +0.03", "AUC gain", gain, "simulated"
        )
    return section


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


def feedback(folder: Path, work: Path) -> Section:
    (pack, mined), section = _mined(folder), Section(["## Feedback, simulated\n"])
    if not (taught := folder / "packs" / "taught").exists():
        scrubin.teach(mined, pack, taught)
    opened, writer = Pack.open(taught), open_model()
    lines, notes = Conditions(opened, writer).lines(_unseen_lines(folder, work / "unseen.jsonl"), None, False, 0)
    title = opened.about.procedure.title
    training = [replace(line_of(each, each.case), procedure=title) for each in read_remarks(mined) if each.triplets]
    videos = {
        case: path
        for side, own in (("train", training), ("test", lines))
        for case, path in videos_in(folder / side, (line.case for line in own)).items()
    }
    write_lines(work / "feedback.csv", with_baselines(training, lines, videos, PLAN))
    models = PLAN.models()
    section.say(
        f"""The advice was taught on the training cases' speech, and is scored at each line of the trainer's in
        {len(UNSEEN_SEEDS)} unseen cases. {notes[0]} `{writer.name}` words
        `context`, `triplet` and `context + triplet`; it cannot
        see frames. `pack's wording` is what `watch --coach` says without a text model; the model's sentences are
        scored raw, without the checks of live coaching. The simulated trainer has few
        phrasings, so whatever learns or copies them does well on WER and ROUGE."""
    )
    section.say(
        f"""The three baselines are small stand-ins, trained briefly on {len(training)} lines.
        The prompted and the tuned VLM are
        `{models["vlm"]}` at {PLAN.side} pixels; the tuned one has LoRA of rank 16,
        {PLAN.tuned_frames} frames a line
        and {PLAN.tuned_epochs} epoch. The prefix model is a frozen
        `{models["encoder"]}` into `{models["decoder"]}`, for
        {PLAN.prefix_epochs} epochs. They say little of how the paper's large models would do."""
    )
    report = scrubin.evaluate_feedback(work / "feedback.csv", judge=JUDGE, pack=taught, baseline="context")
    titles = ("Fidelity", "Fidelity against the baseline", "Measures that need no judge")
    section.show(report, "simulated", *titles, "Against the baseline, without a judge")
    section.context("feedback")
    gain = cell(report, titles[1], "context + triplet", "Gain")
    section.finding(
        "A triplet makes feedback more faithful (a 1.7B writer, and no video in the baseline)",
        "fidelity +0.16",
        "fidelity gain",
        gain,
        "simulated",
    )
    for claim, theirs, baseline, row in (
        ("Context helps beside the triplet (a 1.7B writer)", "+0.10", "triplet", "context + triplet"),
        ("Grounded feedback beats the tuned VLM (small stand-ins)", "+0.40", TUNED, "context + triplet"),
    ):
        other = scrubin.evaluate_feedback(work / "feedback.csv", judge=JUDGE, baseline=baseline)
        section.finding(claim, f"fidelity {theirs}", "fidelity gain", cell(other, titles[1], row, "Gain"), "simulated")
    return section
