"""MultiBypass140: `NAME.mp4.json`, with phases and steps in milliseconds."""

from pathlib import Path

from pydantic import BaseModel, FiniteFloat

from scrubin.corpus.marks import Marks, Span, case_of_file

_OUTSIDE, _ADVERSE_EVENT = "out_of_body", "severe_index"  # Listed among the phases, but they lie over the real ones.
_NO_STEP = "s0_null_step"


class _Segment(BaseModel):
    start: FiniteFloat
    end: FiniteFloat
    label_name: str


class _File(BaseModel):
    phases: list[_Segment]
    steps: list[_Segment] = []


def multibypass_marks(path: Path, document: object) -> list[Marks]:
    file = _File.model_validate(document)
    spans = [
        Span(each.start / 1000, each.end / 1000, each.label_name.strip().replace(_NO_STEP, ""), level)
        for level, segments in (("phase", file.phases), ("step", file.steps))
        for each in segments
    ]
    stages = [span for span in spans if span.name not in (_OUTSIDE, _ADVERSE_EVENT)]
    return [Marks(case_of_file(path), path, stages, unseen=[span for span in spans if span.name == _OUTSIDE])]
