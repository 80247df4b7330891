"""Reads a source in its own thread, so that decoding overlaps inference and a live source is never kept waiting."""

from collections import deque
from collections.abc import Generator
from dataclasses import replace
from threading import Condition, Thread
from time import perf_counter

from scrubin.events import Gap
from scrubin.video.address import OPEN_SECONDS
from scrubin.video.frames import Source
from scrubin.video.windows import Window, windows

BEHIND = "the machine fell behind the source"
_STALE_SECONDS = 1.5  # Long enough to work off a burst from the network, short enough to stay current.
_MOST_WAITING, _MOST_WAITING_LIVE = 2, 8  # Windows.


class _Feed:
    def __init__(self, source: Source, motion: bool) -> None:
        self._source, self._motion = source, motion
        self._waiting: deque[Window | Gap] = deque()
        self._changed = Condition()
        self._is_done = False
        self._failure: BaseException | None = None

    def read(self) -> None:
        try:
            for item in windows(self._source, self._motion):
                with self._changed:
                    self._waiting.append(item)
                    self._changed.notify_all()
                    while self._is_full() and not self._source.stopping.is_set():
                        self._changed.wait(0.1)
                if self._source.stopping.is_set():
                    break
        except BaseException as error:  # Raised again in the thread that takes the windows.
            self._failure = error
        with self._changed:
            self._is_done = True
            self._changed.notify_all()

    def take(self) -> Window | Gap | None:
        with self._changed:
            while not (self._waiting or self._is_done):
                self._changed.wait(0.5)  # An endless wait cannot be interrupted on Windows.
            self._drop_stale()
            self._changed.notify_all()
            if self._waiting:
                return self._waiting.popleft()
        if self._failure:
            raise self._failure
        return None

    def _is_full(self) -> bool:
        self._drop_stale()
        held = sum(isinstance(item, Window) for item in self._waiting)
        return held >= (_MOST_WAITING_LIVE if self._source.is_live else _MOST_WAITING)

    def _drop_stale(self) -> None:
        """Of a live source's windows, only the newest is kept whatever its age."""
        if not self._source.is_live:
            return
        newest = next((item for item in reversed(self._waiting) if isinstance(item, Window)), None)
        kept: deque[Window | Gap] = deque()
        for item in self._waiting:
            if isinstance(item, Window) and item is not newest and perf_counter() - item.closed_at > _STALE_SECONDS:
                item = Gap(start=item.second, end=item.second + 1, reason=BEHIND)
            if isinstance(item, Gap) and kept and isinstance(last := kept[-1], Gap) and last.reason == item.reason:
                item = item.model_copy(update={"start": last.start})
                kept.pop()
            kept.append(item)
        self._waiting = kept


def feed(source: Source, motion: bool = False) -> Generator[Window | Gap, None, None]:
    """A recording's windows all arrive; a live source's stale ones become gaps. Closing this stops the reader."""
    if source.needs_callers_thread:
        yield from windows(source, motion)
        return
    shared = _Feed(source, motion)
    reader = Thread(target=shared.read, name="scrubin-source", daemon=True)
    reader.start()
    try:
        while item := shared.take():
            if isinstance(item, Window) and not source.is_live:
                item = replace(item, closed_at=perf_counter())  # Reading ahead is no latency.
            yield item
    finally:
        source.stopping.set()
        # A thread that is still inside FFmpeg when Python exits can crash it.
        reader.join(2 * OPEN_SECONDS)
