"""The known pairs that a judge must get right. A small model may be no judge at all."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from scrubin.errors import ScrubinError
from scrubin.evaluation.judging.entailment import EntailmentJudge
from scrubin.evaluation.judging.judge import UNTITLED, Contest, Judge, Pair, PromptedJudge
from scrubin.evaluation.report import Provenance, Report, Table
from scrubin.language.model import TextModel, open_model
from scrubin.textfiles import read_toml

Skill = Literal["fidelity", "preference"]
AnyJudge = Judge | TextModel | str
"""A name is a text model's, here or at an endpoint. `nli:NAME` is an entailment classifier."""

_QUESTIONS = Path(__file__).with_suffix(".toml")


def open_judge(judge: AnyJudge, endpoint: str | None = None) -> Judge:
    if isinstance(judge, str) and not judge.startswith("nli:"):
        return PromptedJudge(open_model(judge, endpoint))
    if endpoint:
        raise ScrubinError("with an endpoint, the judge is the name of a model there")
    if isinstance(judge, str):
        return EntailmentJudge(judge.removeprefix("nli:"))
    return PromptedJudge(judge) if isinstance(judge, TextModel) else judge


class Section(NamedTuple):
    name: str
    right: int
    asked: int
    needed: int

    @property
    def passed(self) -> bool:
        return self.right >= self.needed


@dataclass(frozen=True)
class Exam:
    judge: Judge
    skill: Skill
    sections: list[Section]

    @property
    def refusal(self) -> str | None:
        """Why the judge may not score, if it may not."""
        failed = [
            f"{each.name.lower()} {each.right} of {each.asked}, where {each.needed} are needed"
            for each in self.sections
            if not each.passed
        ]
        reason = f"the judge {self.judge.name} is refused, since it failed known pairs of {self.skill}"
        return f"{reason}: {'; '.join(failed)}" if failed else None

    @property
    def table(self) -> Table:
        rows = [[*each, "passed" if each.passed else "failed"] for each in self.sections]
        return Table(f"The judge's exam: {self.skill}", ["Known pairs", "Right", "Asked", "Needed", "Result"], rows)


def examine(judge: Judge, skill: Skill) -> Exam:
    """A reply that cannot be used is wrong. Each contest is asked in both orders."""
    sections = []
    for name, known in read_toml(_QUESTIONS)[skill].items():
        if skill == "fidelity":
            marks = [level in known["levels"] for level in judge.rate([Pair(*each) for each in known["pairs"]])]
        else:
            contests = [Contest(UNTITLED, *each) for each in known["contests"]]
            marks = [verdict == "first" for verdict in judge.prefer(contests)]
            marks += [verdict == "second" for verdict in judge.prefer([each.swapped() for each in contests])]
        sections.append(Section(name, sum(marks), len(marks), known["needed"]))
    return Exam(judge, skill, sections)


@dataclass(frozen=True)
class Admission:
    """The judge if it passed, and what a report has to say either way."""

    exam: Exam | None

    @classmethod
    def of(cls, judge: AnyJudge | None, endpoint: str | None, skill: Skill) -> "Admission":
        if endpoint and not judge:
            raise ScrubinError("name the judge's model at that endpoint with --judge")
        return cls(examine(open_judge(judge, endpoint), skill) if judge else None)

    @property
    def judge(self) -> Judge | None:
        return self.exam.judge if self.exam and not self.exam.refusal else None

    @property
    def tables(self) -> list[Table]:
        return [self.exam.table] if self.exam else []

    @property
    def notes(self) -> list[str]:
        if self.exam is None:
            return ["No judge was named (--judge), so nothing here is judged."]
        return [f"Nothing here is judged: {self.exam.refusal}."] if self.exam.refusal else []

    @property
    def scores(self) -> dict[str, str | None]:
        return {"judge": self.judge.name if self.judge else None, "refusal": self.exam.refusal if self.exam else None}

    def recorded_in(self, record: Provenance) -> Provenance:
        if self.exam is None:
            return record
        judge, skill = self.exam.judge, self.exam.skill
        return record.adding(models={"judge": judge.name}, prompts={skill: judge.prompts[skill]})


def examine_judge(judge: AnyJudge, *, endpoint: str | None = None) -> Report:
    """Both exams. `scores["refusal"]` says why the judge failed, or is `None`."""
    opened = open_judge(judge, endpoint)
    exams = [examine(opened, "fidelity"), examine(opened, "preference")]
    refusals = [exam.refusal for exam in exams if exam.refusal]
    return Report(
        f"The exam of {opened.name}",
        [exam.table for exam in exams],
        protocol="Model-written pairs with known answers. Passing shows that a judge is not useless, and no more.",
        provenance=Provenance(models={"judge": opened.name}, prompts=opened.prompts),
        scores={"refusal": "; ".join(refusals) or None},
    )
