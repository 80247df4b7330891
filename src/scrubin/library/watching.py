"""Runs the pipeline for a case, and keeps what it says."""

from collections.abc import Generator, Iterable
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import av

from scrubin.coaching.coach import open_coach
from scrubin.coaching.debrief import Debrief
from scrubin.coaching.debriefing import Debriefing
from scrubin.engine import Engine
from scrubin.errors import reading
from scrubin.events import Event, Summary
from scrubin.library.digest import Digest
from scrubin.library.records import Outline
from scrubin.pack import COACH
from scrubin.pipeline import Pipeline
from scrubin.video.file import VideoFiles
from scrubin.video.frames import Source


class Output(NamedTuple):
    outline: Outline
    minutes: dict[int, bytes]
    debrief: Debrief


class Watching:
    """With the coach, if the pack has one."""

    def __init__(self, source: Source, engine: Engine) -> None:
        assert engine.pack
        self._coach = open_coach(engine.pack, device=engine.device) if (engine.pack.folder / COACH).exists() else None
        self._debriefing = self._coach.debriefing if self._coach else Debriefing(engine.pack)
        self._pipeline, self._digest = Pipeline(source, engine, coach=self._coach), Digest(engine.pack.about)
        self._summary: Summary | None = None

    def events(self) -> Generator[Event, None, None]:
        with closing(self._pipeline.events()) as events:
            yield from self._noted(events)

    def end_early(self) -> list[Event]:
        return [] if self._summary else list(self._noted(self._pipeline.ending(complete=False)))

    def _noted(self, events: Iterable[Event]) -> Generator[Event, None, None]:
        for event in events:
            if isinstance(event, Summary):
                self._summary = event
                self._digest.note(event.model_copy(update={"case": ""}))  # The library has the name, which can change.
            else:
                self._digest.note(event)
            if not self._coach:
                self._debriefing.note(event)
            yield event

    def output(self) -> Output:
        assert self._summary
        return Output(*self._digest.finish(self._summary.video_seconds), self._debriefing.debrief(self._summary))


def start_watching(files: list[Path], engine: Engine) -> Watching:
    with reading(files[0], av.FFmpegError):
        return Watching(VideoFiles(files), engine)
