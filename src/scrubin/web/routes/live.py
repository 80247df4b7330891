"""Live streams."""

from collections.abc import Iterator
from contextlib import contextmanager

from fastapi import APIRouter
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field

from scrubin.library.live import Recording, record
from scrubin.library.records import Details
from scrubin.web.routes.common import Here, Id, sending
from scrubin.web.streams import StreamStatus

router = APIRouter(prefix="/live", tags=["live"])


class Start(BaseModel):
    source: str = Field(max_length=2000, description="camera:N, a stream's address, or a file in an added folder.")
    pack: str
    details: Details = Details()


@router.get("")
def list_streams(site: Here) -> list[StreamStatus]:
    return [each.about for each in site.streams.all()]


@router.post("", status_code=202)
def start_stream(site: Here, start: Start) -> StreamStatus:
    """Narrates and coaches a source, and saves it as a case. The library's queue waits meanwhile."""
    (source, shown), pack = site.access.source(start.source.strip()), site.access.pack(start.pack)

    @contextmanager
    def opening() -> Iterator[Recording]:
        with (
            site.processor.paused(),
            record(site.library, source, pack, start.details, device=site.settings.device) as recording,
        ):
            yield recording

    simulated = site.access.packs()[start.pack].about.simulated
    return site.streams.start(shown, start.pack, simulated, opening()).about


@router.get("/{stream}")
def get_stream(site: Here, stream: Id) -> StreamStatus:
    return site.streams.get(stream).about


@router.get("/{stream}/events", response_class=StreamingResponse, responses=sending("text/event-stream"))
async def follow_stream(site: Here, stream: Id) -> StreamingResponse:
    """Server-sent events: each of the pipeline's under its type, `status`, `picture` (a data URI) and at last `end`.

    It begins with the latest 600. A slow viewer gets only the newest `picture`, `observation` and `status`.
    """
    return site.streams.get(stream).broadcast.response()


@router.post("/{stream}/stop")
def stop_stream(site: Here, stream: Id) -> StreamStatus:
    """Answers once the case is saved."""
    (found := site.streams.get(stream)).stop()
    return found.about
