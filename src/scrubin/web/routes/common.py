"""What the routes share."""

from typing import Annotated, Any

from fastapi import Depends, Path, Request
from pydantic import Strict

from scrubin.library.records import Time
from scrubin.web.site import Site


async def _site(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


Here = Annotated[Site, Depends(_site)]
Id = Annotated[int, Path(ge=0, lt=2**53)]  # JavaScript's integers end there.
Seconds = Annotated[Time, Strict()]
"""In a body, where `false` must not pass for 0."""


def sending(media_type: str) -> dict[int | str, dict[str, Any]]:
    """Describes a reply that is not JSON. A response class with this type would give it to the failures too."""
    return {200: {"content": {media_type: {}}}}
