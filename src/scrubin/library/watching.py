"""Runs the pipeline for a case, and keeps what it says."""

from collections.abc import Generator, Iterable
from contextlib import closing
from typing import NamedTuple

from scrubin.coaching.coach import open_coach
from scrubin.coaching.debrief import Debrief
from scrubin.coaching.debriefing import Debriefing
from scrubin.engine import Engine
from scrubin.events import Event, Summary
from scrubin.library.digest import Digest, store_output
from scrubin.library.records import Outline
from scrubin.library.store import Database
from scrubin.pack import COACH
from scrubin.pipeline import Pipeline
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
            if isinstance(event, Summary):  # The library knows the name, which can be changed.
                self._summary = event
            self._digest.note(event.model_copy(update={"case": ""}) if event is self._summary else event)
            if not self._coach:
                self._debriefing.note(event)
            yield event

    def output(self) -> Output:
        assert self._summary
        return Output(*self._digest.finish(self._summary.video_seconds), self._debriefing.debrief(self._summary))

    def store(self, database: Database, case_id: int) -> None:
        store_output(database, case_id, *self.output())
