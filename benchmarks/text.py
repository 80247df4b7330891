"""Scores and times the text stages of curation on the real transcripts, with an empty reply cache.

    python benchmarks/text.py ../shared/data/narration [--text-model NAME] [--endpoint URL] [--cached]
                              [--simulated CASES]

text_labels.csv is model-labelled: a kind for each sentence, and the glossary term meant at each misheard stretch.
"""

import argparse
import csv
import time
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

from sklearn.metrics import f1_score

from scrubin.curation.correction import correct
from scrubin.curation.kinds import classify
from scrubin.curation.steps import partition
from scrubin.language.model import open_model
from scrubin.simulation.script import simulate
from scrubin.speech.formats import read_transcript
from scrubin.speech.transcript import Sentence, Word
from scrubin.textfiles import read_toml

SENTENCES_A_PHASE = 12
wall, processor = Counter(), Counter()


@contextmanager
def timed(stage):
    began, used = time.perf_counter(), time.process_time()
    yield
    wall[stage] += time.perf_counter() - began
    processor[stage] += time.process_time() - used


def overlap(label, stretch):
    return min(float(label["end"]), stretch.end) - max(float(label["start"]), stretch.start)


def true_kinds(labels, sentences):
    kinds = [label for label in labels if label["kind"]]
    return [max(kinds, key=lambda label: overlap(label, sentence))["kind"] for sentence in sentences]


def read_labels():
    labels = {}
    with Path(__file__).with_name("text_labels.csv").open() as file:
        for row in csv.DictReader(file):
            labels.setdefault(row["video"], []).append(row)
    return labels


def score_simulated(model, seeds):
    """On the simulator's own text, so without a recogniser's errors."""
    phases = read_toml(Path(__file__).parents[1] / "recipes" / "box-trainer.toml")["procedure"]["phases"]
    kinds, boundaries = [], []
    for script in map(simulate, seeds):
        sentences = [
            Sentence(words=[Word(text=word, start=line.start, end=line.start) for word in line.text.split()])
            for line in script.lines
        ]
        found = classify(sentences, model)
        kinds += [kind == line.kind for kind, line in zip(found, script.lines, strict=True)]
        actions = [sentence for sentence, kind in zip(sentences, found, strict=True) if kind == "action"]
        for name, phase in phases.items():
            runs = [[each for each in actions if one.start <= each.start < one.end] for one in script.stretches]
            told = [
                (one.step, run) for one, run in zip(script.stretches, runs, strict=True) if one.phase == name and run
            ]
            spoken = [each for _, run in told for each in run]
            steps = partition(spoken, name, model, {step: each["about"] for step, each in phase["steps"].items()})
            boundaries.append(steps == [(step, spoken.index(run[0])) for step, run in told])
    print(f"Simulated: {sum(kinds)} of {len(kinds)} kinds, {sum(boundaries)} of {len(boundaries)} phases' steps right")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--text-model")
    parser.add_argument("--endpoint")
    parser.add_argument("--cached", action="store_true", help="Use stored replies; the times then mean nothing.")
    parser.add_argument("--simulated", type=int, metavar="CASES", help="Score simulated narration instead.")
    options = parser.parse_args()
    model = open_model(options.text_model, options.endpoint)
    if options.simulated:
        score_simulated(model, range(options.simulated))
        return
    if not options.cached:
        model.replies = None
    truth, found = [], []
    for video, labels in read_labels().items():
        with timed("correction"):
            corrected = correct(read_transcript(options.folder / f"{video}.csv").sentences, None, model)
        sentences = [each.sentence for each in corrected]
        with timed("kinds"):
            kinds = classify(sentences, model)
        actions = [sentence for sentence, kind in zip(sentences, kinds, strict=True) if kind == "action"]
        with timed("steps"):
            phases = [actions[first:][:SENTENCES_A_PHASE] for first in range(0, len(actions), SENTENCES_A_PHASE)]
            names = [[step.name for step in partition(phase, "Operation", model)] for phase in phases]
        errors = [label for label in labels if label["term"]]
        changes = [change for each in corrected for change in each.changes]
        wrong = [
            change
            for change in changes
            if not any(overlap(error, change) > 0 and error["term"] == change.meant.lower() for error in errors)
        ]
        theirs, mine = [kind == "action" for kind in true_kinds(labels, sentences)], [k == "action" for k in kinds]
        truth, found = truth + theirs, found + mine
        print(f"{video}: {len(sentences)} sentences, action F1 {f1_score(theirs, mine):.3f}", end=" ")
        print(f"(all action: {f1_score(theirs, [True] * len(theirs)):.3f})")
        print(f"  fixed {len(changes) - len(wrong)} of {len(errors)} misheard terms; wrong changes: {wrong}\n  {names}")
    print(f"All: action F1 {f1_score(truth, found):.3f} (all action: {f1_score(truth, [True] * len(truth)):.3f})")
    for stage in wall:
        scale = 700 / len(truth) / 60
        print(f"{stage}: {wall[stage] * scale:.1f} min for 700 sentences, {processor[stage] * scale:.1f} core-min")


if __name__ == "__main__":
    main()
