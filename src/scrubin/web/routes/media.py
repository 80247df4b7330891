"""A case's video and pictures."""

import mimetypes
from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import FileResponse, Response

from scrubin.library import media
from scrubin.library.records import Time
from scrubin.library.store import NotFound
from scrubin.web.routes.common import Here, Id, sending
from scrubin.web.tasks import Task

router = APIRouter(prefix="/cases/{case}", tags=["media"])
_JPEG = "image/jpeg"
_RANGES = {206: {"description": "The range that was asked for."}, 416: {"description": "It lies outside the file."}}


@router.get("/video", response_class=FileResponse, responses=sending("*/*") | _RANGES)
def get_video(site: Here, case: Id) -> FileResponse:
    """The original or its proxy. Range requests are answered."""
    if not (path := media.playable(site.library, case)):
        raise NotFound("a browser cannot play this format; ask for a proxy first")
    kind = mimetypes.guess_type(path.name)[0] or ""  # A recording that is named x.html must not be served as a page.
    return FileResponse(path, media_type=kind if kind.startswith("video/") else "video/mp4")


@router.post("/proxy")
def make_proxy(site: Here, case: Id, always: bool = False) -> Task | None:
    """Starts on a copy that a browser can play. Null if none is needed; `always` is for when the original failed."""
    if media.playable(site.library, case) and not always:
        return None
    return site.tasks.start("proxy", case, lambda advance: [media.make_proxy(site.library, case, advance, always).name])


@router.get("/frame", response_class=Response, responses=sending(_JPEG))
def get_frame(
    site: Here, case: Id, time: Time, width: Annotated[int, Query(ge=16, le=1920)] = 640, deidentified: bool = False
) -> Response:
    """With `deidentified`, as an export would show it."""
    return Response(media.frame_jpeg(site.library, case, time, width, deidentified), media_type=_JPEG)


@router.get("/thumbnail", response_class=Response, responses=sending(_JPEG))
def get_thumbnail(site: Here, case: Id) -> Response:
    return Response(media.thumbnail(site.library, case), media_type=_JPEG)
