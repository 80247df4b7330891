"""Chooses the reader for what the user named."""

from collections.abc import Iterable, Iterator, Sequence
from os import PathLike, fspath
from pathlib import Path
from typing import cast

from scrubin.errors import ScrubinError, reading
from scrubin.video.address import Address, is_address
from scrubin.video.file import VideoFiles
from scrubin.video.folder import IMAGE_SUFFIXES, ImageFolder, visible_files
from scrubin.video.frames import Source
from scrubin.video.given import GivenFrames, Pairs
from scrubin.video.live import LiveStream

Named = str | Path | Sequence[str | Path]
"""A file, a folder, an address, or the files of one case in order."""


def _names(source: object) -> list[str] | None:
    """`None` for the caller's own frames."""
    listed = source if isinstance(source, list | tuple) else [source]
    names = [fspath(each) for each in listed if isinstance(each, str | PathLike)]
    return names if len(names) == len(listed) else None


def _is_folder(name: str) -> bool:
    with reading(name):
        return Path(name).is_dir()


def input_files(source: Named | Pairs | Source) -> Iterator[Path]:
    for name in _names(source) or ():
        if not is_address(name):
            yield from visible_files(Path(name), IMAGE_SUFFIXES) if _is_folder(name) else [Path(name)]


def open_source(source: Named | Pairs | Source, source_fps: float | None = None, reconnect: float = 60) -> Source:
    opened: Source
    match _names(source):
        case None if isinstance(source, Source):
            opened = source
        case None if isinstance(source, Iterable):
            opened = GivenFrames(cast(Pairs, source))
        case None:
            raise ScrubinError(f"a source is a path, an address or (seconds, image) pairs, not {type(source).__name__}")
        case [name] if is_address(name):
            opened = LiveStream(Address.parse(name), reconnect)
        case [name] if _is_folder(name):
            with reading(name):
                return ImageFolder(Path(name), source_fps)
        case [*names] if names and not any(is_address(name) or _is_folder(name) for name in names):
            opened = VideoFiles([Path(name) for name in names])
        case _:
            raise ScrubinError("give one source, or several video files that make up one case")
    if source_fps is not None:
        raise ScrubinError("--source-fps is for folders of images; a video is timed by its timestamps")
    return opened
