"""CholecT50: `labels/VIDnn.json` beside `videos/VIDnn/`, whose files are numbered by second."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from scrubin.corpus.labels import Box, Label, Names, case_name
from scrubin.corpus.marks import Marks, case_of_file, sampled
from scrubin.errors import reading
from scrubin.video.content import Area
from scrubin.video.folder import numbered_images, visible_files

_ROW_LENGTH = 15


def _label(case: str, time: float, image: Path | None, rows: list[Any], categories: Any, names: Names) -> Label:
    activities, boxes, phase = [], [], None
    for row in rows:
        if len(row) != _ROW_LENGTH:
            raise ValueError(f"a row has {len(row)} numbers, not {_ROW_LENGTH}")
        triplet, _, _, left, top, width, height, *_, phase_id = row
        if phase_id >= 0:
            phase = names("phase", categories["phase"][str(int(phase_id))])
        if triplet >= 0:
            activities.append(names.activity(*categories["triplet"][str(int(triplet))].split(",")))
            if width > 0 and height > 0:
                boxes.append(Box(activities[-1].instrument, Area(left, top, left + width, top + height)))
    active = {activity.instrument for activity in activities}
    looked_for = [names("instrument", spelling) for spelling in categories["instrument"].values()]
    instruments = {name: name in active for name in looked_for}
    return Label(case, time, image, None, phase, instruments, tuple(boxes), tuple(activities))


def cholect50_marks(path: Path, document: Any) -> Marks:
    """Only the phases."""
    phases, fps = document["categories"]["phase"], document.get("fps", 1)
    rows = ((int(number) / fps, int(row[-1])) for number, own in document["annotations"].items() for row in own)
    spans, period = sampled([(time, phases[str(phase)]) for time, phase in rows if phase >= 0], "phase")
    return Marks(case_of_file(path), path, spans, period=period, declared=list(phases.values()))


def read_cholect50(root: Path, names: Names) -> Iterator[Label]:
    for path in visible_files(root / "labels", {".json"}):
        with reading(path, TypeError, AttributeError):
            document = json.loads(path.read_bytes())
            images = numbered_images(root / "videos" / path.stem)
            for number, rows in document["annotations"].items():
                if rows:
                    time = int(number) / document.get("fps", 1)
                    yield _label(
                        case_name(path.stem), time, images.get(int(number)), rows, document["categories"], names
                    )
