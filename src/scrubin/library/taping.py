"""Saves a live source's video while its frames are being watched."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Semaphore

import av

from scrubin.errors import reading
from scrubin.output.encoding import VideoWriter
from scrubin.video.frames import Damage, Frame, Sampler, Source

OnFrame = Callable[[Frame], None]
_MOST_WAITING = 50  # Frames. An encoder that is further behind loses some, so that the source never waits.


class Taped(Source):
    """Passes on the frames that are asked for, and encodes all of them in a thread of its own."""

    def __init__(self, source: Source, on_frame: OnFrame | None) -> None:
        super().__init__(source.name, source.duration, is_live=True)
        self._source, self.stopping, self._on_frame = source, source.stopping, on_frame
        self._encoder, self._room = ThreadPoolExecutor(1, "scrubin-recorder"), Semaphore(_MOST_WAITING)
        self._writer: VideoWriter | None = None
        self._failure: Exception | None = None
        self.path = Path()
        self.latest: Frame | None = None

    def frames(self, sampler: Sampler) -> Iterator[Frame | Damage]:
        for item in self._source.frames(Sampler(every=True, widest=sampler.widest)):
            if self._failure:
                with reading(self.path, av.FFmpegError):
                    raise self._failure
            if isinstance(item, Damage):
                yield item
                continue
            self.latest = item
            if self._room.acquire(blocking=False):
                self._encoder.submit(self._encode, item)
            if self._on_frame:
                self._on_frame(item)
            if sampler.wants(item.time):
                yield sampler.take(item.time, item.image)
        self.duration = None if self.stopping.is_set() else self._source.duration

    def _encode(self, frame: Frame) -> None:
        try:
            self._writer = self._writer or VideoWriter(self.path, preset="ultrafast")
            self._writer.add(frame.image, frame.time)
        except Exception as error:  # Raised again where the frames are read.
            self._failure = error
        self._room.release()

    def finish(self, seconds: float) -> None:
        self._encoder.shutdown()
        with reading(self.path, av.FFmpegError):
            if self._writer:
                self._writer.close(seconds)
