"""Writes events to files as they happen, so that a file is valid whenever the run stops."""

import html
from typing import Protocol, TextIO

from scrubin.events import Event, Summary, Words
from scrubin.output.wording import caption, read_by, timestamp


class Writer(Protocol):
    def write(self, event: Event) -> None: ...


class JsonLines:
    def __init__(self, file: TextIO) -> None:
        self._file = file

    def write(self, event: Event) -> None:
        self._file.write(event.model_dump_json() + "\n")
        self._file.flush()


class Srt:
    """A cue for each sentence. It lasts long enough to read, unless the next one or the end comes first."""

    header, point = "", ","

    def __init__(self, file: TextIO) -> None:
        self._file, self._count = file, 0
        self._showing: Words | None = None
        file.write(self.header)
        file.flush()

    def escaped(self, text: str) -> str:
        # SRT has no escapes, and players read angle brackets and braces as markup.
        return text.translate(str.maketrans("<>{}", "\u2039\u203a()"))

    def write(self, event: Event) -> None:
        if cue := self._showing:
            now = event.video_seconds if isinstance(event, Summary) else event.start
            if now >= read_by(cue) or isinstance(event, Words | Summary):
                self._count, self._showing = self._count + 1, None
                times = f"{timestamp(cue.start, self.point)} --> {timestamp(min(now, read_by(cue)), self.point)}"
                self._file.write(f"{self._count}\n{times}\n{self.escaped(caption(cue))}\n\n")
                self._file.flush()
        if isinstance(event, Words):
            self._showing = event


class WebVtt(Srt):
    header, point = "WEBVTT\n\n", "."

    def escaped(self, text: str) -> str:
        return html.escape(text, quote=False)
