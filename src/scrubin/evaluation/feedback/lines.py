"""The table that is scored: a row for each line of a trainer's, and a column for each condition's wording."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from scrubin.corpus.labels import case_name
from scrubin.errors import ScrubinError, reading
from scrubin.evaluation.cases import CaseNames
from scrubin.evaluation.judging.judge import Pair
from scrubin.evaluation.stills import stills_before
from scrubin.mining.context import task_of
from scrubin.mining.remarks import Remark, read_remarks
from scrubin.tables import Row, read_rows, write_csv
from scrubin.video.content import Image

_COLUMNS = {
    "case": ("case", "case id", "video"),
    "reference": ("reference", "trainer", "ground truth", "truth"),
    "time": ("time", "start"),
    "procedure": ("procedure",),
    "task": ("task",),
}
# `generated`, `generated (NAME)` or `generated: NAME`.
_GENERATED = re.compile(r"generated(?: ?\((.*)\)|[\W_]+(.*))?", re.IGNORECASE | re.DOTALL)
_NO_TEXT = {"na", "n/a", "#n/a", "nan", "null", "none", "-"}  # How R, pandas and spreadsheets write an empty cell.
_LONGEST = 2000  # Characters. Feedback is a sentence or three.


@dataclass(frozen=True)
class Line:
    case: str
    reference: str
    said: Mapping[str, str] = field(default_factory=dict)
    """By condition. One that stayed silent here has an empty text."""
    time: float | None = None
    procedure: str = ""
    task: str = ""

    def pair(self, condition: str) -> Pair | None:
        return Pair(self.reference, text) if (text := self.said[condition]) else None


def _text(cell: str) -> str:
    if len(cell) > _LONGEST:
        raise ValueError(f"a text has more than {_LONGEST} characters")
    return "" if cell.casefold() in _NO_TEXT else " ".join(cell.replace("\u2019", "'").split())


def _conditions(row: Row) -> dict[str, str]:
    """The heading of each condition's column."""
    headings = [heading for heading in row.others if _GENERATED.fullmatch(heading)]
    named = {_GENERATED.sub(r"\1\2", heading) or "generated": heading for heading in headings}
    if len(named) < len(headings):
        raise ValueError("two `generated` columns have the same name")
    return named


def read_lines(path: Path) -> list[Line]:
    lines, case_of = [], CaseNames()
    for row in read_rows(path, _COLUMNS, required=("case", "reference")):
        with reading(row.place):
            if not re.search(r"\w", reference := _text(row["reference"])):
                raise ValueError("`reference` is empty")
            said = {name: _text(row.others[heading]) for name, heading in _conditions(row).items()}
            time = row.time("time") if _text(row["time"]) else None
            lines.append(Line(case_of(row["case"]), reference, said, time, row["procedure"], row["task"]))
    if not lines:
        raise ScrubinError(f"{path}: there is no row under the header")
    return lines


def line_of(remark: Remark, case: str, procedure: str = "") -> Line:
    task = remark.task or task_of(remark.phase, remark.step) or ""
    return Line(case_name(case), remark.text, {}, remark.start, remark.procedure or procedure, task)


def read_mined_lines(path: Path) -> list[Line]:
    if not (remarks := [each for each in read_remarks(path) if each.triplets]):
        raise ScrubinError(f"{path}: it is empty: no line gives advice")
    if not all(each.case for each in remarks):
        raise ScrubinError(f"{path}: a line has no case")
    return [line_of(each, each.case or "") for each in remarks]


def write_lines(path: Path, lines: Sequence[Line]) -> None:
    header = ["case", "time", "procedure", "task", "reference", *(f"generated: {name}" for name in lines[0].said)]
    rows = ([each.case, each.time, each.procedure, each.task, each.reference, *each.said.values()] for each in lines)
    write_csv(path, [header, *rows])


def conditions_of(lines: Sequence[Line]) -> list[str]:
    if not lines or not lines[0].said:
        raise ScrubinError(
            "there is nothing to score: add a column `generated`, or `generated: NAME` for each system; "
            "or give a folder of events, or for mined lines --pack"
        )
    if any(line.said.keys() != lines[0].said.keys() for line in lines):
        raise ScrubinError("the lengths differ: every condition needs a text, if only an empty one, for every line")
    if not any(text for line in lines for text in line.said.values()):
        raise ScrubinError("there is nothing to score: every generated text is empty")
    return list(lines[0].said)


def time_of(line: Line) -> float:
    if line.time is None:
        raise ScrubinError(f"a line of case {line.case} has no `time`, so it cannot be placed in its video")
    return line.time


def frames_before(lines: Sequence[Line], videos: Mapping[str, Path], count: int) -> Iterator[tuple[int, list[Image]]]:
    return stills_before([(videos[line.case], time_of(line)) for line in lines], count)
