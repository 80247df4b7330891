"""Writes events to files as they happen, so that a file is valid whenever the run stops."""

import html
from typing import Protocol, TextIO

from scrubin.events import Event, Summary, Words

_SHORTEST_CUE, _READING_WORDS_A_SECOND = 3.0, 2.0


class Writer(Protocol):
    def write(self, event: Event) -> None: ...


def timestamp(seconds: float, point: str = ".") -> str:
    whole, milliseconds = divmod(round(seconds * 1000), 1000)
    return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}{point}{milliseconds:03}"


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
            read_by = cue.start + max(_SHORTEST_CUE, len(cue.text.split()) / _READING_WORDS_A_SECOND)
            now = event.video_seconds if isinstance(event, Summary) else event.start
            if now >= read_by or isinstance(event, Words | Summary):
                self._count, self._showing = self._count + 1, None
                times = f"{timestamp(cue.start, self.point)} --> {timestamp(min(now, read_by), self.point)}"
                self._file.write(f"{self._count}\n{times}\n{self.escaped(' '.join(cue.text.split()))}\n\n")
                self._file.flush()
        if isinstance(event, Words):
            self._showing = event


class WebVtt(Srt):
    header, point = "WEBVTT\n\n", "."

    def escaped(self, text: str) -> str:
        return html.escape(text, quote=False)
