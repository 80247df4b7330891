"""`scrubin.watch`: the pipeline with its inputs checked and its outputs attached."""

import os
from collections.abc import Callable, Generator
from contextlib import ExitStack, closing
from itertools import chain
from pathlib import Path
from typing import Self

from scrubin.engine import Engine
from scrubin.errors import ScrubinError
from scrubin.events import Event, Summary
from scrubin.output.files import OutputFiles
from scrubin.output.signals import uninterrupted
from scrubin.output.speech import Speaker, speech_command
from scrubin.output.writers import Writer
from scrubin.pack import Pack, bundled_packs
from scrubin.pipeline import Pipeline
from scrubin.video.live import Paced
from scrubin.video.sources import Named, input_files, open_source


class Watch:
    """An iterator of events. Closing it early, as leaving a `with` block does, ends the files with a summary."""

    def __init__(self, events: Generator[Event, None, None], duration: float | None, has_pack: bool) -> None:
        self.duration = duration
        """The source's length in seconds, if it states one."""
        self.has_pack = has_pack
        self._events = events

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Event:
        return next(self._events)

    def close(self) -> None:
        self._events.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _recorded(pipeline: Pipeline, open_writers: Callable[[ExitStack], list[Writer]]) -> Generator[Event, None, None]:
    with ExitStack() as stack:
        events = stack.enter_context(closing(pipeline.events()))
        # Files are opened at the first event, so that a stream that cannot be reached leaves earlier ones alone.
        first = next(events)
        writers: list[Writer] = []
        is_finished = False

        def write(each: Event) -> None:
            nonlocal is_finished
            with uninterrupted():
                is_finished = isinstance(each, Summary)
                for writer in writers:
                    writer.write(each)

        try:
            with uninterrupted():
                writers += open_writers(stack)
            for event in chain([first], events):
                write(event)
                yield event
        finally:
            if not is_finished:
                write(pipeline.summary(complete=False))


def chosen_pack(pack: str | Path | None, model: str | Path | None) -> Pack | None:
    pack = pack or (None if model else os.environ.get("SCRUBIN_PACK"))
    if not pack and not model:
        raise ScrubinError(f"choose a procedure with --pack; the bundled packs are: {', '.join(bundled_packs())}")
    return Pack.open(pack) if pack else None


def watch(
    source: Named,
    pack: str | Path | Engine | None = None,
    *,
    model: str | Path | None = None,
    title: str | None = None,
    source_fps: float | None = None,
    realtime: bool = False,
    reconnect: float = 60,
    events: str | Path | None = None,
    subtitles: str | Path | None = None,
    video: str | Path | None = None,
    speak: bool = False,
    device: str | None = None,
    reference: bool = False,
) -> Watch:
    """Narrates an operation. For teaching and research, not for clinical decisions.

    `source` is a video file, a list of the files of one case, a folder of images, a camera or a stream's address.
    `pack` is a bundled pack's name, a folder, `owner/name` on huggingface.co, or a loaded `Engine`; the default is
    the variable `SCRUBIN_PACK`. The rest are the options of `scrubin watch`.
    Bad input raises `ScrubinError` before any file is written.
    """
    if isinstance(pack, Engine) and (model or device or reference):
        raise ScrubinError("an Engine is already loaded; give `model`, `device` and `reference` to it instead")
    opened = pack.pack if isinstance(pack, Engine) else chosen_pack(pack, model)
    frames = open_source(source, source_fps, reconnect)
    frames = Paced(frames) if realtime or speak else frames
    outputs = OutputFiles(*(Path(path) if path else None for path in (events, subtitles, video)))
    outputs.check([*input_files(source), *(opened.files if opened else ())])
    speakers: list[Writer] = [Speaker(speech_command())] if speak else []
    engine = pack if isinstance(pack, Engine) else Engine(opened, model=model, device=device, reference=reference)
    next_frame, phases = frames.copy() if video else None, list(opened.about.procedure.phases) if opened else []

    def open_writers(stack: ExitStack) -> list[Writer]:
        return outputs.open(stack, next_frame, phases, frames.duration) + speakers

    return Watch(_recorded(Pipeline(frames, engine, title), open_writers), frames.duration, opened is not None)
