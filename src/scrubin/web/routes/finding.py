"""Across cases: search, and a trainee's progress."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from scrubin.library import searching, trainees
from scrubin.library.records import Hit, Kind
from scrubin.library.trainees import Progress
from scrubin.web.routes.common import Here

router = APIRouter(tags=["across cases"])


class Search(BaseModel):
    q: str = Field(description="Plain words, all of which must match.")
    kind: Kind | None = None
    procedure: str | None = None
    trainee: str | None = None
    tag: str | None = None
    limit: int = Field(default=100, ge=1, le=1000)
    offset: int = Field(default=0, ge=0, le=searching.MOST_HITS)
    per_case: int | None = Field(default=None, ge=1, le=1000)


@router.get("/search")
def search_cases(site: Here, search: Annotated[Search, Query()]) -> list[Hit]:
    """Newest case first, then by time."""
    return searching.search(search.q, site.library, **search.model_dump(exclude={"q"}))


@router.get("/search/unmatched")
def list_unmatched_words(site: Here, q: str) -> list[str]:
    """The words of a query that no case has."""
    return searching.unmatched_words(q, site.library)


@router.get("/trainees")
def list_trainees(site: Here) -> list[str]:
    return trainees.trainees(site.library)


@router.get("/progress")
def get_progress(site: Here, trainee: str) -> Progress:
    """Phase times, economy of motion and recurring advice, oldest case first."""
    return trainees.trainee_progress(site.library, trainee)
