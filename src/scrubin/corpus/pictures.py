"""The pictures of a labelled case, as a source like any other."""

from collections.abc import Iterator
from itertools import groupby

from scrubin.corpus.labels import Case, Label
from scrubin.errors import ScrubinError
from scrubin.video.file import VideoFiles
from scrubin.video.folder import read_image
from scrubin.video.frames import Frame, Sampler, Source, slot

_FURTHEST = 1.0  # Seconds between a label and the frame that stands for it.


class CasePictures(Source):
    """One frame for each of `case.frames`, at the label's time."""

    def __init__(self, case: Case) -> None:
        super().__init__(case.name, case.frames[-1].time + 1)
        self._labels = case.frames

    def frames(self, sampler: Sampler) -> Iterator[Frame]:
        for video, labels in groupby(self._labels, key=lambda label: None if label.image else label.video):
            if video is None:
                yield from (
                    Frame(label.time, read_image(label.image, sampler.widest)) for label in labels if label.image
                )
            else:
                decoded = (item for item in VideoFiles([video]).frames(Sampler()) if isinstance(item, Frame))
                yield from (_frame_for(label, decoded) for label in labels)


def _frame_for(label: Label, decoded: Iterator[Frame]) -> Frame:
    frame = next((frame for frame in decoded if slot(frame.time) >= slot(label.time)), None)
    if frame is None or frame.time - label.time > _FURTHEST:
        raise ScrubinError(f"{label.video}: a label at {label.time:g} s has no frame")
    return Frame(label.time, frame.image)
