"""Works through the library's queue in the background, beginning with what an earlier run left unfinished."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Condition, Event, Thread
from time import monotonic

from scrubin.library.jobs import Worker, pending
from scrubin.library.store import Library
from scrubin.web.tasks import reported

_LOOK_SECONDS = 2.0  # Another process may queue a case too.
_RETRY_SECONDS = 60.0  # A full disk or a missing model leaves a case queued, with the error.


class Processor:
    def __init__(self, library: Library, device: str | None) -> None:
        self._library, self._worker = library, Worker(library, device)
        self._changed, self._stop = Condition(), Event()
        self._holds: list[int | None] = []  # The cases that are paused; None stands for all.
        self._current: int | None = None
        self._retry_at: dict[int | None, float] = {}
        self._is_closed = False
        self._thread = Thread(target=self._run, name="scrubin-jobs", daemon=True)
        self._thread.start()

    def wake(self) -> None:
        with self._changed:
            self._changed.notify_all()

    @contextmanager
    def paused(self, case: int | None = None) -> Iterator[None]:
        """Stops work on `case`, or on all, at a checkpoint. Only for one case does it wait until that has happened."""
        with self._changed:
            self._holds.append(case)
            if case in (None, self._current):
                self._stop.set()
            self._changed.wait_for(lambda: case is None or self._current != case)
        try:
            yield
        finally:
            with self._changed:
                self._holds.remove(case)
                self._changed.notify_all()

    def close(self) -> None:
        with self._changed:
            self._is_closed = True
            self._stop.set()
            self._changed.notify_all()
        self._thread.join()

    def _run(self) -> None:
        while not self._is_closed:
            with reported() as failure:
                if (case := self._take()) is not None:
                    self._worker.run(case, stop=self._stop)
            with self._changed:
                case, self._current = self._current, None
                self._changed.notify_all()
                if failure:
                    self._retry_at[case] = monotonic() + _RETRY_SECONDS
                    self._changed.wait(_LOOK_SECONDS)

    def _take(self) -> int | None:
        """The next case to process. If there is none, it waits a while."""
        with self._changed:
            if self._is_closed:
                return None
            waiting = [] if None in self._holds else pending(self._library)
            due = (each.id for each in waiting if not each.error or monotonic() >= self._retry_at.get(each.id, 0))
            self._current = next((each for each in due if each not in self._holds), None)
            self._stop.clear()
            if self._current is None:
                self._changed.wait(_LOOK_SECONDS)
            return self._current
