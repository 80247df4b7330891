"""One simulated case from a seed: its steps, its mistakes and its sound track's words. All of it is known truth."""

import random
from dataclasses import dataclass
from typing import NamedTuple

from scrubin.errors import ScrubinError
from scrubin.procedure import Activity
from scrubin.simulation.exercise import ARRIVING, CONTINUING, DIGRESSIONS, HOLDING, TASKS, VERBS, WORKING

_WORD_SECONDS, _BREATH = 0.4, 0.7
_MISTAKE_SECONDS, _MISTAKE_CHANCE = 6.5, 0.85


class Stretch(NamedTuple):
    start: float
    end: float
    phase: str
    step: str
    activities: tuple[Activity, ...]


class Mistake(NamedTuple):
    """The triplet is what the trainer advises."""

    start: float
    end: float
    instrument: str
    action: str | None
    target: str | None
    polarity: str
    way: str


class Line(NamedTuple):
    start: float
    text: str
    kind: str
    speaker: str = "narrator"

    @property
    def end(self) -> float:
        return self.start + _WORD_SECONDS * len(self.text.split())


@dataclass(frozen=True)
class Script:
    seed: int
    stretches: list[Stretch]
    mistakes: list[Mistake]
    lines: list[Line]

    @property
    def duration(self) -> float:
        return self.stretches[-1].end

    def stretch(self, time: float) -> Stretch:
        return next((each for each in self.stretches if time < each.end), self.stretches[-1])

    def activities(self, time: float) -> tuple[Activity, ...]:
        return self.stretch(time).activities


def _sentence(frames: tuple[str, ...], activity: Activity, rng: random.Random) -> str:
    do, does, doing = VERBS[activity.action or ""]
    number = {"is": "are", "does": do} if activity.instrument == "scissors" else {"is": "is", "does": does}
    tool = activity.instrument.replace("_", " ")
    return rng.choice(frames).format(tool=tool, target=activity.target, do=do, doing=doing, **number)


def _narration(stretch: Stretch, remarks: list[Line], rng: random.Random) -> list[Line]:
    lead = stretch.activities[0]
    kind = rng.choice(["explanation", "explanation", "interaction"])
    waiting = [(_sentence(ARRIVING, lead, rng), "action")] if rng.random() < 0.6 else []
    waiting += [(_sentence(WORKING, each, rng), "action") for each in stretch.activities]
    later = [(rng.choice(DIGRESSIONS[kind]), kind), (_sentence(CONTINUING, lead, rng), "action")]
    lines, now = [], stretch.start + rng.uniform(0.3, 0.9)
    for text, kind in waiting + rng.sample(later, 2):
        line = Line(round(now, 2), text, kind)
        for remark in remarks:
            if line.start < remark.end + _BREATH and remark.start < line.end + _BREATH:
                line = line._replace(start=round(remark.end + _BREATH, 2))
        if line.end < stretch.end - _BREATH:
            lines.append(line)
            now = line.end + _BREATH + rng.uniform(0, 0.8)
    return lines


def simulate(seed: int) -> Script:
    if not 0 <= seed < 2**64:
        raise ScrubinError("a seed is a whole number from 0 to 2^64 - 1")
    rng, script, start = random.Random(seed), Script(seed, [], [], []), 0.0
    for task in TASKS:
        end = round(start + rng.uniform(22, 32) * (1 if task.faults else 0.6), 1)
        activities = (rng.choice(task.work), *([HOLDING] if task.is_assisted else []))
        script.stretches.append(Stretch(start, end, task.phase, task.step, activities))
        remarks = []
        if task.faults and rng.random() < _MISTAKE_CHANCE:
            fault, began = rng.choice(task.faults), round(rng.uniform(start + 6, end - _MISTAKE_SECONDS - 2), 1)
            script.mistakes.append(Mistake(began, began + _MISTAKE_SECONDS, *fault.advised, fault.polarity, fault.way))
            [remark] = rng.choices(fault.remarks, (2, 1))
            remarks.append(Line(round(began + rng.uniform(2.5, 3.5), 2), remark, "interaction", "trainer"))
        script.lines.extend(sorted(remarks + _narration(script.stretches[-1], remarks, rng)))
        start = end
    return script
