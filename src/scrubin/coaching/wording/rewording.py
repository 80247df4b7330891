"""Runs a drafter off the pipeline's thread, so that nothing waits for it."""

from concurrent.futures import Future
from logging import getLogger
from threading import Lock, Thread

from scrubin.coaching.wording.drafting import Drafter, Request

_MOST_FAILURES = 3  # In a row. After that the model is left alone.


class Rewording:
    """One request at a time. It is no ThreadPoolExecutor, since Python would wait at exit for a stalled endpoint."""

    def __init__(self, drafter: Drafter, runs_here: bool) -> None:
        """Python may exit during a request to an endpoint, but it can crash if it exits inside a local model."""
        self.name, self._drafter, self._runs_here = drafter.model.name, drafter, runs_here
        self._turn, self._failures = Lock(), 0

    @property
    def is_busy(self) -> bool:
        return self._turn.locked()

    def start(self, request: Request) -> Future[str | None]:
        """The draft, or null. It never raises, and a request that is cancelled before its turn is not made."""
        draft: Future[str | None] = Future()
        Thread(target=self._work, args=(request, draft), name="scrubin-wording", daemon=not self._runs_here).start()
        return draft

    def _work(self, request: Request, draft: Future[str | None]) -> None:
        while not self._turn.acquire(timeout=1):
            if draft.cancelled():
                return
        is_wanted = draft.set_running_or_notify_cancel()
        text = self._draft(request) if is_wanted and self._failures < _MOST_FAILURES else None
        self._turn.release()
        if is_wanted:
            draft.set_result(text)

    def _draft(self, request: Request) -> str | None:
        try:
            [text] = self._drafter.drafts([request])
        except Exception as error:  # Whatever went wrong, the advice has a wording already.
            self._failures += 1
            if self._failures == 1:
                getLogger("scrubin").warning("The text model failed, so the pack's wording is used: %s", error)
            return None
        self._failures = 0
        return text
