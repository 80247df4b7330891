"""Live streams."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count

from fastapi import APIRouter
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field

from scrubin.library.live import Recording, record
from scrubin.library.records import Details
from scrubin.library.store import Busy, NotFound
from scrubin.web.broadcast import Broadcast
from scrubin.web.site import Here, Id, Site, sending
from scrubin.web.streams import Stream, StreamStatus

router = APIRouter(prefix="/live", tags=["live"])
_MOST_AT_ONCE, _MOST_KEPT = 4, 20
_ids = count(1)


class Start(BaseModel):
    source: str = Field(max_length=2000, description="camera:N, a stream's address, or a file in an added folder.")
    pack: str
    details: Details = Details()


def _stream(site: Site, stream: int) -> Stream:
    if not (found := site.streams.get(stream)):
        raise NotFound("there is no such stream; one that has ended is a case in the library")
    return found


@router.get("")
def list_streams(site: Here) -> list[StreamStatus]:
    return [each.about for each in list(site.streams.values())]


@router.post("", status_code=202)
def start_stream(site: Here, start: Start) -> StreamStatus:
    """Narrates and coaches a source, and saves it as a case. The library's queue waits meanwhile."""
    (source, shown), pack = site.access.source(start.source.strip()), site.access.pack(start.pack)
    streams = list(site.streams.values())
    if sum(each.is_running for each in streams) >= _MOST_AT_ONCE:
        raise Busy(f"up to {_MOST_AT_ONCE} streams can run at once; stop one first")
    for ended in [each for each in streams if not each.is_running][:-_MOST_KEPT]:
        site.streams.pop(ended.about.id, None)

    @contextmanager
    def opening() -> Iterator[Recording]:
        with (
            site.processor.paused(),
            record(site.library, source, pack, start.details, device=site.settings.device) as recording,
        ):
            yield recording

    simulated = site.access.packs()[start.pack].about.simulated
    about = StreamStatus(id=next(_ids), source=shown, pack=start.pack, simulated=simulated)
    site.streams[about.id] = Stream(about, Broadcast(site.loop), opening())
    return about


@router.get("/{stream}")
def get_stream(site: Here, stream: Id) -> StreamStatus:
    return _stream(site, stream).about


@router.get("/{stream}/events", response_class=StreamingResponse, responses=sending("text/event-stream"))
async def follow_stream(site: Here, stream: Id) -> StreamingResponse:
    """Server-sent events: each of the pipeline's under its type, `status`, `picture` (a data URI) and at last `end`.

    It begins with the latest 600. A slow viewer gets only the newest `picture`, `observation` and `status`.
    """
    return _stream(site, stream).broadcast.response()


@router.post("/{stream}/stop")
def stop_stream(site: Here, stream: Id) -> StreamStatus:
    """Answers once the case is saved."""
    (found := _stream(site, stream)).stop()
    return found.about
