"""CholecT50: `labels/VIDnn.json` beside `videos/VIDnn/`, whose files are numbered by second."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, Field, FiniteFloat

from scrubin.corpus.labels import Box, Label, Names, area_of, case_name
from scrubin.corpus.marks import Marks, case_of_file, sampled
from scrubin.textfiles import reading_json
from scrubin.times import within_a_case
from scrubin.video.folder import numbered_images, visible_files

_Row = Annotated[list[FiniteFloat], Field(min_length=15, max_length=15)]
"""A triplet, an instrument with its score and box, and last the phase. Whatever is missing is -1."""


class _Categories(BaseModel):
    phase: dict[int, str] = {}
    triplet: dict[int, str] = {}
    instrument: dict[int, str] = {}


class _File(BaseModel):
    fps: FiniteFloat = Field(1, gt=0)
    categories: _Categories
    annotations: dict[int, list[_Row]]


def _label(case: str, time: float, image: Path | None, rows: list[_Row], known: _Categories, names: Names) -> Label:
    activities, boxes, phase = [], [], None
    for triplet, _, _, left, top, width, height, *_, phase_id in rows:
        if phase_id >= 0:
            phase = names("phase", known.phase[int(phase_id)])
        if triplet >= 0:
            activities.append(names.activity(*known.triplet[int(triplet)].split(",", 2)))
            if area := area_of(left, top, left + width, top + height):
                boxes.append(Box(activities[-1].instrument, area))
    active = {activity.instrument for activity in activities}
    looked_for = [names("instrument", spelling) for spelling in known.instrument.values()]
    instruments = {name: name in active for name in looked_for}
    return Label(case, time, image, None, phase, instruments, tuple(boxes), tuple(activities))


def cholect50_marks(path: Path, document: object) -> list[Marks]:
    """Only the phases."""
    file = _File.model_validate(document)
    phases = file.categories.phase
    rows = ((number / file.fps, int(row[-1])) for number, own in file.annotations.items() for row in own)
    spans, period = sampled([(time, phases[phase]) for time, phase in rows if phase >= 0], "phase")
    return [Marks(case_of_file(path), path, spans, period=period, declared=list(phases.values()))]


def read_cholect50(root: Path, names: Names) -> Iterator[Label]:
    for path in visible_files(root / "labels", {".json"}):
        with reading_json(path) as document:
            file, case = _File.model_validate(document), case_name(path.stem)
            images = numbered_images(root / "videos" / path.stem)
            for number, rows in file.annotations.items():
                if rows:
                    time = within_a_case(number / file.fps)
                    yield _label(case, time, images.get(number), rows, file.categories, names)
