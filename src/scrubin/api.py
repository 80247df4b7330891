"""`scrubin.watch`: the pipeline with its inputs checked and its outputs attached."""

import os
from collections.abc import Generator
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from scrubin.engine import Engine
from scrubin.errors import ScrubinError
from scrubin.events import Event, Summary
from scrubin.output.files import OutputFiles
from scrubin.pack import Pack, bundled_packs
from scrubin.pipeline import Pipeline
from scrubin.video.folder import IMAGE_SUFFIXES, visible_files
from scrubin.video.sources import open_source


class Watch:
    """An iterator of events. Closing it early, as leaving a `with` block does, ends the files with a summary."""

    def __init__(self, pipeline: Pipeline, outputs: OutputFiles, duration: float | None) -> None:
        self.duration = duration
        """The source's length in seconds, if it states one."""
        self._events = _recorded(pipeline, outputs)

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


def _recorded(pipeline: Pipeline, outputs: OutputFiles) -> Generator[Event, None, None]:
    with ExitStack() as stack:
        writers, event = outputs.open(stack), None
        try:
            for event in pipeline.events():
                for writer in writers:
                    writer.write(event)
                yield event
        finally:
            if not isinstance(event, Summary):
                summary = pipeline.summary(complete=False)
                for writer in writers:
                    writer.write(summary)


def watch(
    source: str | Path,
    pack: str | Path | Engine | None = None,
    *,
    title: str | None = None,
    source_fps: float | None = None,
    events: str | Path | None = None,
    subtitles: str | Path | None = None,
    reference: bool = False,
) -> Watch:
    """Narrates a video file or a folder of images. For teaching and research, not for clinical decisions.

    `pack` is a bundled pack's name, a folder, `owner/name` on huggingface.co, or a loaded `Engine`; the default is
    the variable `SCRUBIN_PACK`. `reference` loads the pack in PyTorch float32 instead of the tuned int8 path.
    Bad input raises `ScrubinError` here, before any file is written.
    """
    pack = pack or os.environ.get("SCRUBIN_PACK")
    if not pack:
        raise ScrubinError(f"choose a procedure with --pack; the bundled packs are: {', '.join(bundled_packs())}")
    opened = pack.pack if isinstance(pack, Engine) else Pack.open(pack)
    path = Path(source)
    video = open_source(path, source_fps)
    inputs = [*(visible_files(path, IMAGE_SUFFIXES) if path.is_dir() else [path]), *opened.files]
    outputs = OutputFiles(Path(events) if events else None, Path(subtitles) if subtitles else None, inputs)
    engine = pack if isinstance(pack, Engine) else Engine(opened, "reference" if reference else "tuned")
    return Watch(Pipeline(video, engine, title), outputs, video.duration)
