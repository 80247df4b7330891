"""Judges with known habits, and the files that the judged evaluations read."""

import json
from pathlib import Path

from scrubin.evaluation import watched
from scrubin.evaluation.judging import exam
from scrubin.events import Summary
from scrubin.tables import write_csv
from scrubin.textfiles import read_toml
from support.language import Scripted

KNOWN = read_toml(Path(exam.__file__).with_suffix(".toml"))
_LEVELS = {tuple(pair): part["levels"][-1] for part in KNOWN["fidelity"].values() for pair in part["pairs"]}
_BETTER = {each[0]: each[1] for part in KNOWN["preference"].values() for each in part["contests"]}


def fields(question):
    return {name: json.loads(text) for name, _, text in (line.partition(": ") for line in question.text.split("\n"))}


def crammer(answer):
    """A text model that knows the exam by heart, and gives `answer(fields)` to every other question."""

    def script(prompt, question):
        asked = fields(question)
        if (pair := (asked.get("Trainer"), asked.get("Coach"))) in _LEVELS:
            return str(_LEVELS[pair])
        if asked.get("Transcript") in _BETTER:
            return "A" if asked["A"] == _BETTER[asked["Transcript"]] else "B"
        return answer(asked)

    return Scripted(script)


def by_last_digit():
    """Rates a line by the digit that it ends with, and has no usable reply for any other."""
    return crammer(lambda asked: asked["Coach"][-1])


def table(path, header, rows):
    write_csv(path, [header.split(","), *rows])
    return path


def summary(end, **changes):
    facts = {"case": "a", "complete": True, "video_seconds": end, "compute_seconds": 1, "models": {"encoder": "e@1"}}
    facts |= {"latency_p50": 0.1, "latency_p99": 0.3, "pack": "own", "pack_version": "1", "pack_hash": "feed"}
    return Summary(start=0, end=end, runtime="tuned", device="cpu", scrubin_version="0", **facts | changes)


def write_events(path, events):
    watched.write_events(path, events)
    return path.parent
