"""A video file as a source."""

from collections.abc import Iterator
from pathlib import Path

import av
from av.container import InputContainer
from av.video.reformatter import VideoReformatter

from scrubin.errors import ScrubinError
from scrubin.video.frames import Clock, Damage, Frame, slot, upright_rgb

_TEXT_ART = {"tty", "bin", "xbin", "adf", "idf"}  # FFmpeg offers to draw text files as video.
_TRUNCATED = 1.5  # Seconds that the header may overstate before the rest is reported as lost.


def _open(path: Path) -> tuple[InputContainer, av.VideoStream]:
    if path.stat().st_size == 0:
        raise ScrubinError(f"{path}: the file is empty")
    try:
        # Only local files, so that a playlist in disguise cannot reach the network.
        container = av.open(f"file:{path.resolve()}", options={"protocol_whitelist": "file"}, metadata_errors="replace")
    except av.FFmpegError as error:
        raise ScrubinError(f"{path}: not a video that can be read ({error.strerror})") from error
    for stream in container.streams.video:
        is_cover = stream.disposition & av.stream.Disposition.attached_pic
        if not is_cover and stream.codec_context is not None and container.format.name not in _TEXT_ART:
            return container, stream
    container.close()
    raise ScrubinError(f"{path}: the file holds no video")


def _decoded(container: InputContainer, stream: av.VideoStream) -> Iterator[av.VideoFrame | Damage]:
    try:
        for packet in container.demux(stream):
            try:
                yield from packet.decode()
            except av.FFmpegError:
                yield Damage("the video is damaged")
    except av.FFmpegError:
        yield Damage("the video is damaged")
        yield from stream.decode(None)


class VideoFile:
    def __init__(self, path: Path) -> None:
        self.name = path.stem
        self._path = path
        self.duration: float | None = None
        container, stream = _open(path)
        with container:
            # Only the video's own length counts: the container's includes any longer sound track.
            if stream.duration and stream.time_base:
                self.duration = float(stream.duration * stream.time_base)
            elif container.duration and len(container.streams) == 1:
                self.duration = (container.duration - max(container.start_time or 0, 0)) / av.time_base
            if not any(isinstance(item, av.VideoFrame) for item in _decoded(container, stream)):
                raise ScrubinError(f"{path}: no frame of this video can be decoded")

    def frames(self) -> Iterator[Frame | Damage]:
        container, stream = _open(self._path)
        frame_seconds = 1 / float(stream.guessed_rate or stream.average_rate or 25)
        clock, scaler, taken, time = Clock(frame_seconds), VideoReformatter(), -1, 0.0
        with container:
            for item in _decoded(container, stream):
                if isinstance(item, Damage):
                    yield item
                    continue
                time = clock.time(None if item.pts is None else item.time)
                if slot(time) > taken:
                    taken = slot(time)
                    yield Frame(time, upright_rgb(item, scaler))
        if self.duration is not None and self.duration - time - frame_seconds > _TRUNCATED:
            yield Damage("the file ends before its stated length")
        else:
            self.duration = time + frame_seconds
