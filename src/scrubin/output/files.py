"""Checks the files that a run is to write, and opens them."""

import mimetypes
import os
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import TextIO

from scrubin.errors import ScrubinError, reading
from scrubin.output.writers import JsonLines, Srt, WebVtt, Writer

_SUBTITLES: dict[str, Callable[[TextIO], Writer]] = {".vtt": WebVtt, ".srt": Srt}


def _is_same(one: Path, other: Path) -> bool:
    return one.samefile(other) if one.exists() and other.exists() else one.resolve() == other.resolve()


def _is_recording(path: Path) -> bool:
    kind = mimetypes.guess_type(path.resolve().name)[0] or ""
    return kind.startswith(("video/", "image/", "audio/"))


class OutputFiles:
    """Refuses a bad destination at once, but touches nothing until `open`."""

    def __init__(self, events: Path | None, subtitles: Path | None, inputs: list[Path]) -> None:
        self._planned: list[tuple[Path, Callable[[TextIO], Writer]]] = [(events, JsonLines)] if events else []
        if subtitles:
            if subtitles.suffix.lower() not in _SUBTITLES:
                raise ScrubinError(f"{subtitles}: subtitles must end in .vtt or .srt")
            if events and _is_same(events, subtitles):
                raise ScrubinError(f"{subtitles}: events and subtitles need a file each")
            self._planned.append((subtitles, _SUBTITLES[subtitles.suffix.lower()]))
        for path, _ in self._planned:
            with reading(path):
                if any(_is_same(path, each) for each in inputs):
                    raise ValueError("this is an input, and will not be overwritten")
                if _is_recording(path):
                    raise ValueError("this is a recording's name, not one for text; it will not be overwritten")
                if path.is_dir():
                    raise ValueError("this is a folder")
                if not path.parent.is_dir():
                    raise ValueError("its folder does not exist")
                if not os.access(path if path.exists() else path.parent, os.W_OK):
                    raise ValueError("no permission to write here")

    def open(self, stack: ExitStack) -> list[Writer]:
        writers = []
        for path, writer in self._planned:
            with reading(path):
                writers.append(writer(stack.enter_context(path.open("w", encoding="utf-8", newline="\n"))))
        return writers
