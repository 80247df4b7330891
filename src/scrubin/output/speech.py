"""Reads the commentary aloud through a separate program, which gets each sentence on its standard input."""

import os
import shlex
import shutil
from contextlib import suppress
from subprocess import DEVNULL, PIPE, Popen, TimeoutExpired

from scrubin.errors import ScrubinError
from scrubin.events import Event, Summary, Words

_ENGINES = ("espeak-ng --stdin", "espeak --stdin", "say")
_LAST_SENTENCE_SECONDS = 10


def speech_command() -> list[str]:
    chosen = os.environ.get("SCRUBIN_SPEECH", "").strip()
    for command in map(shlex.split, [chosen] if chosen else _ENGINES):
        if shutil.which(command[0]):
            return command
    raise ScrubinError("--speak needs a speech engine: install espeak-ng, or name a program in SCRUBIN_SPEECH")


class Speaker:
    """Never holds up the pipeline. While one sentence is being spoken, only the newest waits."""

    def __init__(self, command: list[str]) -> None:
        self._command = command
        self._speaking: Popen[bytes] | None = None
        self._waiting: str | None = None

    def write(self, event: Event) -> None:
        if isinstance(event, Words):
            self._waiting = event.text
        if isinstance(event, Summary):
            self._finish(_LAST_SENTENCE_SECONDS if event.complete else 0)
        elif self._waiting and (self._speaking is None or self._speaking.poll() is not None):
            if self._speaking and self._speaking.returncode > 0:
                raise ScrubinError(
                    f"the speech engine {self._command[0]} failed with status {self._speaking.returncode}"
                )
            self._speaking = Popen(self._command, stdin=PIPE, stdout=DEVNULL, stderr=DEVNULL)
            assert self._speaking.stdin
            with suppress(BrokenPipeError), self._speaking.stdin as pipe:
                pipe.write(f"{self._waiting}\n".encode())
            self._waiting = None

    def _finish(self, seconds: float) -> None:
        if self._speaking:
            with suppress(TimeoutExpired):
                self._speaking.wait(seconds)
            self._speaking.kill()
            self._speaking.wait()
