"""Reads part of a recording, on the clock that its events were timed by."""

from collections.abc import Generator, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

import av
from av.container import InputContainer

from scrubin.video.decoding import Decoding, stated_length, video_stream
from scrubin.video.file import VideoFiles, open_file, recorded_frames
from scrubin.video.frames import Damage, Frame, Sampler

_NEAR = 3.0  # Seconds that are quicker decoded than skipped.
_RUN_UP = 15.0  # Without an index a leap lands between key frames, which are seldom over 10 s apart.
_AGREEMENT = 0.25  # Seconds by which the headers' lengths may miss the one that was watched.


class _Since(Sampler):
    def __init__(self, start: float, widest: int) -> None:
        super().__init__(every=True, widest=widest)
        self.start = start

    def wants(self, time: float) -> bool:
        return time >= self.start - 1e-3 and super().wants(time)


def is_indexed(container: InputContainer) -> bool:
    """In other containers timestamps may wrap, restart or be missing."""
    return bool({"mp4", "matroska"} & set(container.format.name.split(",")))


def _next_times(decoding: Decoding, count: int) -> list[float]:
    frames = (item for item in decoding.frames(Sampler(every=True, widest=16)) if isinstance(item, Frame))
    return [frame.time for frame in islice(frames, count)]


def _leap(container: InputContainer, begins: float, to: float, is_steady: bool) -> Decoding | None:
    """Takes a file that `begins` at some time to just before `to`. None if it must be read from its start."""
    is_exact = is_indexed(container)
    shortest = _NEAR if is_exact else 3 * _RUN_UP
    if to - begins <= shortest or not (is_exact or is_steady):
        return None
    decoding, stream = Decoding(container, begins), video_stream(container)
    decoding.use_threads()
    with suppress(av.FFmpegError):
        _next_times(decoding, 1)  # The first frame starts the clock.
        seconds = to - begins - (1 if is_exact else _RUN_UP)
        container.seek(int(seconds / (stream.time_base or 1)) + (stream.start_time or 0), stream=stream)
        # The clock believes a leap only from its third frame, and never if the frames have no timestamps.
        if is_exact or any(to - 2 * _RUN_UP < time < to - 1 for time in _next_times(decoding, 3)[2:]):
            return decoding
    return None


def _part(path: Path, begins: float, sampler: _Since, is_steady: bool) -> Generator[Frame | Damage, None, float]:
    """Returns the time at which it ends."""
    with open_file(path) as container:
        if decoding := _leap(container, begins, sampler.start, is_steady):
            with suppress(av.FFmpegError):  # What follows a damaged place is lost, as it was to the events.
                yield from decoding.frames(sampler)
            return decoding.end
    with open_file(path) as container:
        return (yield from recorded_frames(container, begins, sampler))


def _stated_length(path: Path) -> float:
    with open_file(path) as container:
        return stated_length(container) or 0


def _decoded(files: list[Path], sampler: _Since, watched: float | None) -> Iterator[Frame | Damage]:
    # Wherever timestamps restart, the headers' lengths fall short of the one that was watched.
    lengths, end = list(map(_stated_length, files)), 0.0
    is_steady = watched is not None and all(lengths) and abs(sum(lengths) - watched) < _AGREEMENT
    if len(files) > 1 and not is_steady:
        yield from VideoFiles(files).frames(sampler)
        return
    for path, length in zip(files, lengths, strict=True):
        if is_steady and end + length < sampler.start - _AGREEMENT:
            end += length
        else:
            end = yield from _part(path, end, sampler, is_steady)


def frames_from(
    files: list[Path], start: float, widest: int, watched: float | None = None
) -> Generator[Frame, None, None]:
    """With the `watched` length of them all, it can leap into any format and past whole files."""
    yield from (item for item in _decoded(files, _Since(start, widest), watched) if isinstance(item, Frame))
