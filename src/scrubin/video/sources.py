"""Chooses the reader for what the user named."""

from pathlib import Path

from scrubin.errors import ScrubinError, reading
from scrubin.video.file import VideoFile
from scrubin.video.folder import ImageFolder
from scrubin.video.frames import Source


def open_source(path: Path, source_fps: float | None = None) -> Source:
    with reading(path):
        if path.is_dir():
            return ImageFolder(path, source_fps)
        video = VideoFile(path)
    if source_fps is not None:
        raise ScrubinError(f"{path}: --source-fps is for folders of images; a video is timed by its timestamps")
    return video
