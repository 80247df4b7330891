"""The narration ablations, on simulated cases."""

from pathlib import Path

from baselines.run import Plan
from box_trainer import DOUBT, UNSEEN_SEEDS, build

import scrubin
from scrubin.evaluation.viewer import Viewer
from scrubin.pack import Pack
from scrubin.simulation.script import simulate
from scrubin.tables import write_csv

from .judges import JUDGE
from .page import Page

VARIANTS = ("transitions", "flat", "every_window")
NARRATED_SEEDS = UNSEEN_SEEDS[:6]
PLAN = Plan()
CAPTIONER, ABLATIONS = "Against the offline captioner", "Ablations"
BEATS = {"flat": "State tokens beat flat narration", "every_window": "States at transitions beat one in every window"}


def narration(page: Page, work: Path) -> None:
    folder = work / "simulated"
    packs = {variant: build(folder, variant) for variant in VARIANTS}
    for seed in NARRATED_SEEDS:
        rows = [[each.start, round(each.end, 2), each.text] for each in simulate(seed).lines if each.kind == "action"]
        write_csv(work / "transcripts" / f"case{seed}.csv", [["start", "end", "text"], *rows])
    report = scrubin.evaluate_narration(
        work / "transcripts",
        packs,
        videos=folder / "test",
        phases=folder / "truth" / "phases",
        title=Pack.open(packs["transitions"]).about.procedure.title,
        judge=JUDGE,
        opponent=Viewer(PLAN.vlm, side=PLAN.side),
        frames=PLAN.prompted_frames,
    )
    page.say("## Narration, simulated")
    page.say(
        f"""Three narrators share their corpus and perception: `transitions` marks a state when it changes, `flat` never
        does, and `every_window` does each second. Each was [trained](training.md) once, with `doubt = {DOUBT}` unlike
        the bundled pack, so the intervals leave out the differences between trainings. They are scored against the
        script's action sentences in {len(NARRATED_SEEDS)} unseen cases. The offline captioner is an untuned
        SmolVLM2-256M on {PLAN.prompted_frames} frames of {PLAN.side} pixels a clip, far weaker than the paper's."""
    )
    terms = ["Term precision %", "Term recall %", "Repeated %", "Words a minute"]
    page.show(report, "simulated", "Measures that need no judge", terms)
    for title in (CAPTIONER, ABLATIONS):
        page.show(report, "simulated", title, ["Clips", "Win rate %", "Ties %"])
    page.context("narration")
    for claim, win_rate, title, row in (
        ("Streaming narration beats an offline captioner", 66.1, CAPTIONER, "transitions"),
        (BEATS["flat"], 60.6, ABLATIONS, "transitions against flat"),
        (BEATS["every_window"], 57.5, ABLATIONS, "transitions against every_window"),
        (f"{BEATS['flat']} where the phase is right", 65.8, ABLATIONS, "transitions against flat, phase right"),
    ):
        lead = report.table(title).cell(row, "Wins less losses %")
        page.finding(claim, "wins less losses %", f"{2 * win_rate - 100:.1f}", lead, "simulated", digits=1)
    for other, claim in BEATS.items():
        gain = report.table("Ablations without a judge").cell(f"transitions against {other}", "Term F1 %")
        page.finding(claim, "term F1 gain %", "n/a", gain, "simulated", digits=1)
