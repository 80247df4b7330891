"""A live stream: recorded as a case in one thread, and shown to every viewer."""

import json
from contextlib import AbstractContextManager
from threading import Event, Thread
from typing import Literal

from pydantic import BaseModel

from scrubin.errors import ScrubinError
from scrubin.events import Observation, State
from scrubin.library.live import Recording
from scrubin.pages import data_uri
from scrubin.video.content import jpeg
from scrubin.web.broadcast import Broadcast
from scrubin.web.tasks import reported

_PICTURE_SECONDS, _PICTURE_WIDTH = 0.1, 854


class StreamStatus(BaseModel):
    id: int
    source: str
    """Of an address, only the scheme, host and port."""
    pack: str
    simulated: bool
    status: Literal["connecting", "live", "saved", "failed"] = "connecting"
    case: int | None = None
    state: State | None = None
    seconds: float = 0
    lag: float | None = None
    viewers: int = 0
    error: str | None = None


class Stream:
    def __init__(self, about: StreamStatus, broadcast: Broadcast, opening: AbstractContextManager[Recording]) -> None:
        self.about, self.broadcast = about, broadcast
        self._stopping = Event()
        self._announce()
        self._thread = Thread(target=self._run, args=[opening], name="scrubin-live", daemon=True)
        self._thread.start()

    @property
    def is_running(self) -> bool:
        return self.about.status in ("connecting", "live")

    def stop(self) -> None:
        """Returns once the case is saved."""
        self._stopping.set()
        self._thread.join()

    def _run(self, opening: AbstractContextManager[Recording]) -> None:
        about = self.about
        with reported() as failure, opening as recording:
            about.case = recording.case.id
            Thread(target=self._show, args=[recording], daemon=True).start()
            for event in recording:
                self.broadcast.send(event.type, event.model_dump_json(), replaces=isinstance(event, Observation))
                about.state = event if isinstance(event, State) else about.state
                about.status, about.seconds, about.lag = "live", event.end, recording.lag
                self._announce()
            if recording.latest is None:
                about.case = None
                raise ScrubinError("no picture arrived, so nothing was saved")
        about.error, about.status = (failure[0], "failed") if failure else (None, "saved")
        self._stopping.set()
        self._announce()
        self.broadcast.close()

    def _show(self, recording: Recording) -> None:
        shown = None
        while not self._stopping.wait(_PICTURE_SECONDS):
            if self.broadcast.viewers and (frame := recording.latest) and frame is not shown:
                shown = frame
                self.broadcast.send("picture", json.dumps(data_uri(jpeg(frame.image, _PICTURE_WIDTH))), replaces=True)
        recording.stop()

    def _announce(self) -> None:
        self.about.viewers = self.broadcast.viewers
        self.broadcast.send("status", self.about.model_dump_json(), replaces=True)
