"""The pictures of a labelled case, as a source like any other."""

from collections.abc import Iterable, Iterator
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
                yield from (Frame(each.time, read_image(each.image, sampler.widest)) for each in labels if each.image)
            else:
                yield from _frames_for(labels, VideoFiles([video]))


def _frames_for(labels: Iterable[Label], video: VideoFiles) -> Iterator[Frame]:
    decoded = (item for item in video.frames(Sampler()) if isinstance(item, Frame))
    held, ahead, stated = None, next(decoded, None), video.duration or 0
    for label in labels:
        while ahead and slot(ahead.time) < slot(label.time):
            held, ahead = ahead, next(decoded, None)
        # Where the picture stands still, as it may at a variable frame rate, a player shows the last frame.
        frame = ahead if ahead and ahead.time - label.time <= _FURTHEST else held
        if frame is None or (ahead is None and label.time > stated):
            raise ScrubinError(f"{label.video}: a label at {label.time:g} s has no frame")
        yield Frame(label.time, frame.image)
