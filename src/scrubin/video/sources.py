"""Chooses the reader for what the user named."""

from collections.abc import Sequence
from pathlib import Path

from scrubin.errors import ScrubinError, reading
from scrubin.video.address import Address, is_address
from scrubin.video.file import VideoFiles
from scrubin.video.folder import IMAGE_SUFFIXES, ImageFolder, visible_files
from scrubin.video.frames import Source
from scrubin.video.live import LiveStream

Named = str | Path | Sequence[str | Path]
"""A file, a folder, an address, or the files of one case in order."""


def _names(named: Named) -> list[str]:
    return [str(each) for each in ([named] if isinstance(named, str | Path) else named)]


def input_files(named: Named) -> list[Path]:
    paths = [Path(name) for name in _names(named) if not is_address(name)]
    return [file for path in paths for file in (visible_files(path, IMAGE_SUFFIXES) if path.is_dir() else [path])]


def open_source(named: Named, source_fps: float | None = None, reconnect: float = 60) -> Source:
    names = _names(named)
    is_file = [not is_address(name) and not Path(name).is_dir() for name in names]
    if len(names) != 1 and not (names and all(is_file)):
        raise ScrubinError("give one source, or several video files that make up one case")
    source: Source
    if is_address(names[0]):
        source = LiveStream(Address.parse(names[0]), reconnect)
    elif is_file[0]:
        source = VideoFiles([Path(name) for name in names])
    else:
        with reading(names[0]):
            return ImageFolder(Path(names[0]), source_fps)
    if source_fps is not None:
        raise ScrubinError("--source-fps is for folders of images; a video is timed by its timestamps")
    return source
