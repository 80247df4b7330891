"""One case's pipeline, joined to the outputs that its events go to."""

import math
from collections.abc import Generator, Iterable
from contextlib import ExitStack, closing
from typing import TYPE_CHECKING

from scrubin.errors import reading
from scrubin.events import Event, Summary
from scrubin.output.files import OutputFiles
from scrubin.output.signals import uninterrupted
from scrubin.output.speech import Speaker
from scrubin.output.wording import Setting
from scrubin.output.writers import Writer
from scrubin.pipeline import Pipeline

if TYPE_CHECKING:
    from scrubin.coaching.debrief import Debrief

_UNWRITTEN = "an output cannot be written"


class Run:
    """Files are opened at the first event, so that a stream that cannot be reached leaves earlier ones alone."""

    def __init__(self, pipeline: Pipeline, setting: Setting, files: OutputFiles, speaker: Speaker | None) -> None:
        self.pipeline, self.setting = pipeline, setting
        self.debrief: Debrief | None = None
        self._files, self._open_files = files, ExitStack()
        self._next_frame = pipeline.source.copy() if files.video else None
        self._writers: list[Writer] = [speaker] if speaker else []
        self._latest: Event | None = None

    def events(self) -> Generator[Event, None, None]:
        """The whole case. Closing it early ends the files."""
        with closing(self.pipeline.events()) as events:
            try:
                yield from self.written(events)
            finally:
                self.stop()

    def written(self, events: Iterable[Event]) -> Generator[Event, None, None]:
        for event in events:
            with uninterrupted(), reading(_UNWRITTEN):
                self._write(event)
            yield event

    def stop(self) -> list[Event]:
        """Closes the files, with a summary if they lack one. Returns the events that this took."""
        with reading(_UNWRITTEN), self._open_files:
            is_cut_short = self._latest is not None and not isinstance(self._latest, Summary)
            return list(self.written(self.pipeline.ending(complete=False))) if is_cut_short else []

    def _write(self, event: Event) -> None:
        coach, is_first = self.pipeline.coach, self._latest is None
        self._latest = event
        if is_first:
            files = self._files.open(
                self._open_files, self._next_frame, self.setting, lambda: coach.held_since if coach else math.inf
            )
            self._writers = [*files, *self._writers]  # The speaker may take seconds over its last sentence.
        if coach and isinstance(event, Summary):
            self.debrief = coach.debriefing.debrief(event)
        for writer in self._writers:
            writer.write(event)
        if self.debrief:
            self._files.save(self.debrief)
