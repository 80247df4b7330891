"""Teaches a pack from the simulated trainer's voice, and scores it on unseen cases against the simulator's truth.

python benchmarks/teaching.py FOLDER PACK [--paper]

FOLDER is where benchmarks/box_trainer.py built the corpus. The taught pack appears in FOLDER/packs/taught.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np

import scrubin
from scrubin.coaching.config import CoachConfig
from scrubin.coaching.learned.adviser import HEAD_NAMES, Adviser
from scrubin.mining.remarks import Mined, Remark, write_remarks
from scrubin.pack import Pack
from scrubin.simulation.script import simulate
from scrubin.teaching.coach_file import meanings_of
from scrubin.teaching.recordings import read_recordings, watch_lessons
from scrubin.teaching.scores import HeadScores
from scrubin.teaching.teacher import Method, Teacher, numbered
from scrubin.teaching.validation import by_fold, score

UNSEEN_SEEDS, LIVE_SEEDS = range(1000, 1008), range(2000, 2008)


def true_remarks(folder: Path, seeds: range) -> list[Remark]:
    remarks = []
    for script in map(simulate, seeds):
        video = str((folder / f"case{script.seed:03}.mp4").resolve())
        lines = [line for line in script.lines if line.speaker == "trainer"]
        for line, mistake in zip(lines, script.mistakes, strict=True):
            advised = Mined(**{slot: getattr(mistake, slot) for slot in HEAD_NAMES})
            remarks.append(Remark(text=line.text, triplets=[advised], video=video, start=line.start, end=line.end))
    return remarks


def build(folder: Path, pack: str | Path) -> Path:
    scrubin.mine([folder / "corpus"], folder / "mined.jsonl", ontology=pack)
    write_remarks(folder / "unseen.jsonl", true_remarks(folder / "test", UNSEEN_SEEDS))
    out, test = folder / "packs" / "taught", folder / "unseen.jsonl"
    return scrubin.teach(folder / "mined.jsonl", pack, out, test=test, replace=True).folder


def show(title: str, heads: dict[str, HeadScores]) -> None:
    for measure in ("auc", "auc_advised", "ece", "ece_tempted"):
        values = {slot: getattr(each, measure) for slot, each in heads.items()}
        print(f"{title:38}{measure:13}", *(f"{slot} {each:.3f}" for slot, each in values.items() if each is not None))


def compare(folder: Path, pack: Path, with_paper: bool) -> None:
    opened = Pack.open(pack)
    taught, unseen = (watch_lessons(read_recordings(folder / f"{name}.jsonl"), opened) for name in ("mined", "unseen"))
    method = Method(meanings=meanings_of(CoachConfig.of(opened).definitions, opened.about.procedure))
    found = score(Adviser.of(opened), unseen)
    show("Unseen, default", found.heads)
    print(found.gate)
    blind = Teacher(taught, replace(method, inputs=("video", "task", "observed")))
    show("Unseen, without motion", score(blind.heads(), unseen).heads)
    show("Cross-validated, without motion", by_fold(blind).heads)
    if with_paper:
        # Calibrating it would take five more fits, and hardly changes an AUC.
        paper = Teacher(taught, replace(method, model="paper"))
        model = paper.model(frozenset(range(len(paper.folds))))
        rows = [model.chances(each.footage.clips[each.labelled.rows]) for each in unseen]
        truth = numbered([advice for each in unseen for advice in each.labelled.advice], paper.classes)
        chances = {slot: np.concatenate([each[slot] for each in rows]).astype(float) for slot in HEAD_NAMES}
        heads = {slot: HeadScores.of(truth[slot], chances[slot], paper.classes[slot]) for slot in HEAD_NAMES}
        show("Unseen, the paper's, not calibrated", heads)


def live(folder: Path, pack: Path) -> None:
    """`watch --coach` with its pacing, wording and safety rules. Advice is right if it comes during its mistake."""
    scrubin.write_cases(folder / "live", LIVE_SEEDS)
    engine, said, mistakes, delays = scrubin.Engine(pack, narrate=False), 0, 0, []
    for script in map(simulate, LIVE_SEEDS):
        events = scrubin.watch(folder / "live" / f"case{script.seed}.mp4", engine, coach=True)
        given = [each for each in events if each.type == "feedback"]
        said, mistakes = said + len(given), mistakes + len(script.mistakes)
        for mistake in script.mistakes:
            times = [each.start + 0.5 for each in given if each.triplet.gist == mistake[2:6]]
            delays += [time - mistake.start for time in times if mistake.start <= time <= mistake.end][:1]
    print(f"Live: {len(delays)} right of {said} said, for {mistakes} mistakes; median delay {np.median(delays):.1f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("pack")
    parser.add_argument("--paper", action="store_true", help="Also fit the paper's model.")
    options = parser.parse_args()
    taught_pack = build(options.folder, options.pack)
    live(options.folder, taught_pack)
    compare(options.folder, taught_pack, options.paper)
