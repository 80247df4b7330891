"""A file's sound track in blocks of 16 kHz mono, on the clock whose zero is the video's first frame."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import av
import numpy as np
from av.container import InputContainer

from scrubin.arrays import Floats
from scrubin.errors import ScrubinError, reading
from scrubin.speech.transcript import NoSpeech
from scrubin.times import LONGEST_CASE
from scrubin.video.decoding import video_stream
from scrubin.video.file import open_file
from scrubin.video.frames import Clock

RATE = 16_000
_LOWEST_RATE = 2_000  # Below it no speech is left, and resampling would multiply the file.
_BLOCK = 60 * RATE
_DRIFT = 0.04  # Seconds by which the count of samples may stray from their timestamps.
_LONGEST_FILLED = 2.0  # Seconds. A longer hole is not filled with silence, but ends the block.
_CANCELLED = 0.01  # Of the energy, at most, that is left in the sum of two channels in opposite phase.


class Sound(NamedTuple):
    start: float
    samples: Floats

    @property
    def seconds(self) -> float:
        return len(self.samples) / RATE

    @property
    def end(self) -> float:
        return self.start + self.seconds

    def cut(self, first: int, last: int | None = None) -> "Sound":
        return Sound(self.start + first / RATE, self.samples[first:last].copy())


def track_numbers(path: Path) -> list[int]:
    """The one that a player would choose comes first."""
    with open_file(path, "a recording") as container:
        if (best := container.streams.best("audio")) is None:
            raise NoSpeech(f"{path}: no speech, as it has no sound track")
        return [best.index, *(stream.index for stream in container.streams.audio if stream.index != best.index)]


def sound_track(path: Path, number: int) -> Iterator[Sound]:
    """Each block begins where the last one ended, unless the recording has a hole there."""
    origin = _first_picture(path)
    with open_file(path, "a recording") as container, reading(path, av.FFmpegError):
        start, length, parts = 0.0, 0, list[Floats]()
        for sound in _timed(container, container.streams[number], origin):
            ahead = sound.start - start - length / RATE
            if ahead < -_DRIFT:
                continue
            if parts and (ahead > _LONGEST_FILLED or length >= _BLOCK):
                yield Sound(start, np.concatenate(parts))
                start, length, parts = start + length / RATE, 0, []
            if not parts and ahead > _DRIFT:
                start, ahead = sound.start, 0
            parts += [np.zeros(round(ahead * RATE) if ahead > _DRIFT else 0, np.float32), sound.samples]
            length += len(parts[-2]) + len(parts[-1])
        if not parts:
            raise ScrubinError(f"{path}: its sound track cannot be decoded")
        yield Sound(start, np.concatenate(parts))


def _first_picture(path: Path) -> float | None:
    """A sound file has none, and keeps its own clock."""
    with open_file(path, "a recording") as container, suppress(ValueError):
        for frame in _frames(container, video_stream(container)):
            return None if frame.pts is None else float(frame.time)
    return None


def _frames(container: InputContainer, stream: Any) -> Iterator[Any]:
    """All that decodes: a damaged packet is passed over, and a damaged container ends the stream."""
    # The IndexError is PyAV's, after the last packet, if a stream has turned up since the opening.
    with suppress(av.FFmpegError, IndexError):
        for packet in container.demux(stream):
            with suppress(av.FFmpegError):
                yield from packet.decode()


def _mono(frame: av.AudioFrame) -> Floats:
    """A miswired cable puts the two channels in opposite phase, and then their sum is silence."""
    left, right = np.nan_to_num(frame.to_ndarray()) * np.sqrt(0.5)  # FFmpeg's own weight for mixing down.
    added, subtracted = left + right, left - right
    is_cancelled = added @ added < _CANCELLED * (subtracted @ subtracted)
    return np.asarray(subtracted if is_cancelled else added, np.float32)


def _timed(container: InputContainer, stream: Any, origin: float | None) -> Iterator[Sound]:
    is_fragile = av.format.Flags.ts_discont in av.format.Flags(container.format.flags)
    clock, resampled_from = None, None
    for frame in _frames(container, stream):
        if frame.sample_rate < _LOWEST_RATE:
            raise ValueError(f"its sound has {frame.sample_rate} samples a second, too few for speech")
        stamp = None if frame.pts is None else frame.time
        if clock is None:
            start = 0.0 if origin is None or stamp is None else stamp - origin
            clock = Clock(frame.samples / frame.sample_rate, start, doubted_leaps=2 if is_fragile else 0)
        shape = frame.format.name, frame.layout.name, frame.sample_rate
        if shape != resampled_from:  # It may change on the way, and a resampler takes only one.
            resampler, resampled_from = av.AudioResampler("fltp", "stereo", RATE), shape
        if (time := clock.time(stamp)) > LONGEST_CASE:
            raise ValueError("its sound is longer than 24 hours, the limit")
        for converted in resampler.resample(frame):
            if time + converted.samples / RATE > 0:  # Sound from before the first picture has no place on the clock.
                sound = Sound(time, _mono(converted))
                yield sound.cut(round(-time * RATE)) if time < 0 else sound
            time += converted.samples / RATE
