"""`scrubin.watch` and `scrubin.stream`: the pipeline with its inputs checked and its outputs attached."""

import math
import os
from collections.abc import Generator, Iterable
from contextlib import ExitStack, closing
from itertools import chain
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING, Self, SupportsFloat, TypedDict, Unpack

from numpy.typing import ArrayLike

from scrubin.engine import Engine
from scrubin.errors import ScrubinError, reading
from scrubin.events import Event, Gap, Summary
from scrubin.output.files import OutputFiles
from scrubin.output.signals import uninterrupted
from scrubin.output.speech import Speaker, speech_command
from scrubin.output.wording import Setting
from scrubin.output.writers import Writer
from scrubin.pack import Pack, bundled_packs
from scrubin.pipeline import Pipeline
from scrubin.video.frames import Source
from scrubin.video.given import GivenFrames, Pairs
from scrubin.video.live import Paced
from scrubin.video.sources import Named, input_files, open_source
from scrubin.video.windows import Window, Windowing

if TYPE_CHECKING:
    from scrubin.coaching.coach import Coach
    from scrubin.coaching.debrief import Debrief
    from scrubin.language.model import TextModel

_UNWRITTEN = "an output cannot be written"


class Options(TypedDict, total=False):
    """The keywords that `watch` and `stream` share. Each is an option of `scrubin watch`, and is off by default."""

    title: str | None
    model: str | Path | None
    device: str | None
    reference: bool

    coach: bool
    text_model: "str | TextModel | None"
    endpoint: str | None
    send_frames: bool

    events: str | Path | None
    subtitles: str | Path | None
    video: str | Path | None
    debrief: str | Path | None
    speak: bool


def chosen_pack(pack: str | Path | None, model: str | Path | None) -> Pack | None:
    pack = pack or (None if model else os.environ.get("SCRUBIN_PACK"))
    if not pack and not model:
        raise ScrubinError(f"choose a procedure with --pack; the bundled packs are: {', '.join(bundled_packs())}")
    return Pack.open(pack) if pack else None


def _coach(pack: Pack | None, options: Options) -> "Coach | None":
    wording = options.get("text_model"), options.get("endpoint"), options.get("send_frames", False)
    if options.get("coach") or options.get("debrief"):
        from scrubin.coaching.coach import open_coach

        return open_coach(pack, *wording, options.get("device"))
    if any(wording):
        raise ScrubinError("--text-model, --endpoint and --send-frames are for the coach's wording; add --coach")
    return None


class _Run:
    """One case's pipeline, and the outputs that its events go to."""

    def __init__(
        self, source: Source, pack: str | Path | Engine | None, options: Options, inputs: Iterable[Path] = ()
    ) -> None:
        if unknown := sorted(options.keys() - Options.__optional_keys__):
            raise TypeError(f"unexpected keyword argument {unknown[0]!r}")
        model, device, reference = options.get("model"), options.get("device"), options.get("reference", False)
        if isinstance(pack, Engine) and (model or device or reference):
            raise ScrubinError("an Engine is already loaded; give `model`, `device` and `reference` to it instead")
        opened = pack.pack if isinstance(pack, Engine) else chosen_pack(pack, model)
        self.setting = Setting.of(opened, source.duration)
        self.debrief: Debrief | None = None
        """Of a coached run, once it has ended."""
        paths = options.get("events"), options.get("subtitles"), options.get("video"), options.get("debrief")
        self._files = OutputFiles(*(Path(path) if path else None for path in paths))
        self._files.check(chain(inputs, opened.files if opened else ()))
        self._coach = _coach(opened, options)
        if self._files.video and source.needs_callers_thread and self._coach and self._coach.rewording:
            raise ScrubinError("a copy of your own frames cannot wait for a text model; leave out one or the other")
        self._next_frame = source.copy() if self._files.video else None
        self._writers: list[Writer] = (
            [Speaker(speech_command(), self.setting.simulated)] if options.get("speak") else []
        )
        engine = pack if isinstance(pack, Engine) else Engine(opened, model=model, device=device, reference=reference)
        self._pipeline = Pipeline(source, engine, options.get("title"), self._coach)
        self._open_files = ExitStack()
        self._has_begun = self._has_ended = False

    def _written(self, events: Iterable[Event]) -> Generator[Event, None, None]:
        for event in events:
            with uninterrupted(), reading(_UNWRITTEN):
                self._write(event)
            yield event

    def _write(self, event: Event) -> None:
        coach = self._coach
        if not self._has_begun:  # Only now, so that a stream that cannot be reached leaves earlier files alone.
            self._has_begun = True
            self._writers[:0] = self._files.open(
                self._open_files, self._next_frame, self.setting, lambda: coach.held_since if coach else math.inf
            )
        self._has_ended = isinstance(event, Summary)
        if coach and isinstance(event, Summary):
            self.debrief = coach.debriefing.debrief(event)
        for writer in self._writers:
            writer.write(event)
        if self.debrief:
            self._files.save(self.debrief)

    def _stop(self) -> list[Event]:
        """Closes the files, with a summary if they lack one."""
        with reading(_UNWRITTEN), self._open_files:
            is_cut_short = self._has_begun and not self._has_ended
            return list(self._written(self._pipeline.ending(complete=False))) if is_cut_short else []

    def __enter__(self) -> Self:
        return self


class Watch(_Run):
    """An iterator of events. Closing it early, as leaving a `with` block does, ends the files with a summary."""

    def __init__(
        self, source: Source, pack: str | Path | Engine | None, options: Options, inputs: Iterable[Path]
    ) -> None:
        super().__init__(source, pack, options, inputs)
        self.duration = source.duration
        """The source's length in seconds, if it states one."""
        self._events = self._watch()

    def _watch(self) -> Generator[Event, None, None]:
        with closing(self._pipeline.events()) as events:
            try:
                yield from self._written(events)
            finally:
                self._stop()

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Event:
        return next(self._events)

    def close(self) -> None:
        self._events.close()

    def __exit__(self, *_: object) -> None:
        self.close()


class Stream(_Run):
    """Takes frames one at a time, from one thread. Nothing runs between calls, and no frame is dropped."""

    def __init__(self, pack: str | Path | Engine | None, options: Options) -> None:
        self._frames = GivenFrames()
        super().__init__(self._frames, pack, options)
        self._windowing = Windowing(motion=self._coach is not None)
        self._last_events: list[Event] | None = None

    def push(self, frame: ArrayLike, time: SupportsFloat | None = None) -> list[Event]:
        """The events that this frame completes: usually none, and a window's once a second.

        `frame` is RGB, RGBA or grey: a PIL image, or an array of uint8 or of floats from 0 to 1. For OpenCV's BGR,
        pass `frame[..., ::-1]`. `time` is in seconds, by any clock that does not go back; the default is the time of
        the call. A frame that raises `ScrubinError` is left out, and the stream can go on.
        """
        if self._last_events is not None:
            raise ScrubinError("the stream is closed")
        taken = self._frames.add(monotonic() if time is None else time, frame, self._windowing.sampler)
        return self._step(window for each in taken for window in self._windowing.add(each))

    def close(self) -> list[Event]:
        """Ends the files, and gives the last events, down to the summary. A second call gives the same again."""
        if self._last_events is None:
            self._last_events = []
            try:
                self._last_events += self._step(self._windowing.finish(self._frames.duration))
                self._last_events += self._written(self._pipeline.ending(complete=True))
            finally:
                self._last_events += self._stop()
        return self._last_events

    def _step(self, windows: Iterable[Window | Gap]) -> list[Event]:
        return [event for window in windows for event in self._written(self._pipeline.step(window))]

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        if error and self._last_events is None:
            self._last_events = self._stop()
        self.close()


def watch(
    source: Named | Pairs,
    pack: str | Path | Engine | None = None,
    *,
    source_fps: float | None = None,
    realtime: bool = False,
    reconnect: float = 60,
    **options: Unpack[Options],
) -> Watch:
    """Narrates an operation, and may coach. For teaching and research, not for clinical decisions.

    `source` is a video file, a list of the files of one case, a folder of images, a camera, a stream's address, or any
    iterable of (seconds, image), each as `Stream.push` takes it.
    `pack` is a bundled pack's name, a folder, `owner/name` on huggingface.co, or a loaded `Engine`; the default is
    the variable `SCRUBIN_PACK`. The rest are the options of `scrubin watch`: `title`, `coach`, `events`, `subtitles`,
    `video`, `debrief`, `speak`, `model`, `device`, `reference`, `text_model`, `endpoint` and `send_frames`.
    A bad option raises `ScrubinError` before any file is written.
    """
    frames = open_source(source, source_fps, reconnect)
    return Watch(Paced(frames) if realtime or options.get("speak") else frames, pack, options, input_files(source))


def stream(pack: str | Path | Engine | None = None, **options: Unpack[Options]) -> Stream:
    """As `watch`, for a loop of your own that pushes the frames. Use it in a `with` block."""
    return Stream(pack, options)
