"""A video's chapters: from its container, yt-dlp's `.info.json`, a description or a table."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

import av
from pydantic import BaseModel, FiniteFloat

from scrubin.errors import ScrubinError, reading
from scrubin.tables import END, START, TABLE_SUFFIXES, read_rows
from scrubin.textfiles import MEGABYTE, read_json, read_text
from scrubin.times import format_time, parse_time, within_a_case
from scrubin.video.file import open_file

_NAMED_SIDECARS = tuple(f".chapters{suffix}" for suffix in (".csv", ".tsv", ".xlsx", ".txt", ".json"))
_OTHER_SIDECARS = (".info.json", ".description", ".txt")
CONTAINERS = (".mp4", ".mkv", ".mov", ".m4v", ".webm", ".m4a", ".mka")
CHAPTER_SOURCES = (*_NAMED_SIDECARS, *CONTAINERS, *_OTHER_SIDECARS)
"""What follows a recording's name in that of a file that may hold its chapters, best first."""

_COLUMNS = {"start": START, "end": END, "title": ("step", "title", "chapter", "phase", "name", "label", "text")}
_CLOCK = r"(?:[0-9]{1,2}:)?[0-9]{1,3}:[0-5][0-9](?![0-9]|[:.,][0-9]| ?[ap]\.?m\b)"  # 1:15, but not 1:15 pm.
_START, _END = (rf"[(\[]?(?<![0-9:.])(?P<{edge}>{_CLOCK})[)\]]?" for edge in ("start", "end"))
_TIMES = rf"{_START}(?: ?(?:[-\u2013\u2014]|to) ?{_END})?"
_TIME_FIRST = re.compile(rf"\W*?(?:[0-9]{{1,2}}[.)] )?{_TIMES}(?P<title>\W*+\w.*)", re.IGNORECASE)
_TITLE_FIRST = re.compile(rf"(?P<title>\W*+\w.*?){_TIMES}", re.IGNORECASE)
_LARGEST_DESCRIPTION = 16 * MEGABYTE
_LONGEST_LINE = 200  # Characters. A longer one is prose.
_MOST_CHAPTERS = 10_000
_ROUNDING = 1.0  # Seconds by which a chapter may overrun the next one's start.


@dataclass(frozen=True)
class Chapter:
    start: float
    end: float
    """Infinite for a last chapter when the file does not give the video's length."""
    title: str


class _Listed(BaseModel):
    start_time: FiniteFloat
    end_time: FiniteFloat | None = None
    title: str | None = None


class _Notes(BaseModel):
    """What yt-dlp writes beside a video."""

    chapters: list[_Listed] | None = None
    description: str | None = None
    duration: FiniteFloat | None = None


def _in_description(text: str) -> list[Chapter]:
    """Lines that begin with a timestamp, or else lines that end with one. One alone is not a list of chapters."""
    lines = [" ".join(line.split()) for line in text.splitlines() if ":" in line and len(line) <= _LONGEST_LINE]
    for pattern in (_TIME_FIRST, _TITLE_FIRST):
        found = [
            Chapter(
                parse_time(match["start"]),
                parse_time(match["end"]) if match["end"] else math.inf,
                match["title"].strip(" -\u2013\u2014:|*\u2022"),
            )
            for line in lines
            if (match := pattern.fullmatch(line))
        ]
        if len(found) > 1:
            return found
    return []


def _in_notes(notes: _Notes) -> list[Chapter]:
    listed = [Chapter(each.start_time, each.end_time or math.inf, each.title or "") for each in notes.chapters or ()]
    return listed or _in_description(notes.description or "")


def _in_table(path: Path) -> list[Chapter]:
    found = []
    for row in read_rows(path, _COLUMNS, ("start", "title")):
        with reading(row.place):
            found.append(Chapter(row.time("start"), row.time("end") if row["end"] else math.inf, row["title"]))
    return found


def _in_container(path: Path) -> list[Chapter]:
    with open_file(path) as media:
        return [
            Chapter(float(each["start"] * base), float(each["end"] * base), each["metadata"].get("title", ""))
            for each in media.chapters()
            if (base := each["time_base"]) and each["end"] > each["start"]
        ]


def _in_order(listed: list[Chapter], duration: float | None = None) -> list[Chapter]:
    if len(listed) > _MOST_CHAPTERS:
        raise ValueError(f"more than {_MOST_CHAPTERS:,} chapters, the limit")
    listed = sorted(dict.fromkeys(listed), key=lambda chapter: within_a_case(chapter.start))
    ordered = []
    for chapter, following in zip_longest(listed, listed[1:]):
        named = f"the chapter {chapter.title[:60]!r} at {format_time(chapter.start)}"
        if chapter.end <= chapter.start:
            raise ValueError(f"{named} must end after it starts")
        if following and (following.start == chapter.start or following.start + _ROUNDING < chapter.end < math.inf):
            raise ValueError(f"{named} overlaps {following.title[:60]!r}")
        end = min(chapter.end, following.start) if following else chapter.end
        if end == math.inf and duration and duration > chapter.start:
            end = duration
        # yt-dlp fills the time before the first chapter with an untitled one.
        if (title := " ".join(chapter.title.split())) and not title.startswith("<Untitled Chapter"):
            ordered.append(Chapter(chapter.start, end if end == math.inf else within_a_case(end), title))
    return ordered


def _chapters(path: Path) -> list[Chapter]:
    suffix = path.suffix.lower()
    with reading(path, av.FFmpegError):
        if suffix == ".json":
            if not isinstance(document := read_json(path), dict):
                raise ValueError("not yt-dlp's JSON, which is an object with `chapters`")
            notes = _Notes.model_validate(document)
            return _in_order(_in_notes(notes), notes.duration)
        if suffix in (".description", ".txt", ".md"):
            return _in_order(_in_description(read_text(path, _LARGEST_DESCRIPTION)))
        return _in_order(_in_table(path) if suffix in TABLE_SUFFIXES else _in_container(path))


def read_chapters(path: Path) -> list[Chapter]:
    """In order and without overlap. A chapter with no stated end lasts until the next one."""
    if chapters := _chapters(path):
        return chapters
    raise ScrubinError(f"{path}: it holds no chapters with a time and a title")


def first_chapters(sources: Iterable[Path]) -> list[Chapter]:
    """Those of the first file that has any. One that is named for chapters must have some."""
    for path in sources:
        if path.name.lower().endswith(_NAMED_SIDECARS):
            return read_chapters(path)
        if chapters := _chapters(path):
            return chapters
    return []


def is_chapters_sidecar(path: Path) -> bool:
    """Whether a file, by its name, describes a video beside it and is neither a video nor a transcript."""
    return path.name.lower().endswith((*_NAMED_SIDECARS, *_OTHER_SIDECARS))
