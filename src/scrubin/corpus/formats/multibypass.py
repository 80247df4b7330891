"""MultiBypass140: `NAME.mp4.json`, with phases and steps in milliseconds."""

from pathlib import Path
from typing import Any

from scrubin.corpus.marks import LEVELS, Marks, Span, case_of_file

_OUTSIDE, _ADVERSE_EVENT = "out_of_body", "severe_index"  # Listed among the phases, but they lie over the real ones.
_NO_STEP = "s0_null_step"


def multibypass_marks(path: Path, document: dict[str, Any]) -> list[Marks]:
    spans = [
        Span(each["start"] / 1000, each["end"] / 1000, each["label_name"].strip().replace(_NO_STEP, ""), level)
        for level in LEVELS
        for each in document.get(f"{level}s", ())
    ]
    stages = [span for span in spans if span.name not in (_OUTSIDE, _ADVERSE_EVENT)]
    return [Marks(case_of_file(path), path, stages, unseen=[span for span in spans if span.name == _OUTSIDE])]
