"""A folder of numbered images as a source."""

import math
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

import av
from av.video.reformatter import VideoReformatter

from scrubin.errors import ScrubinError, reading
from scrubin.times import LONGEST_CASE
from scrubin.video.content import Image
from scrubin.video.decoding import upright_rgb, video_stream
from scrubin.video.file import open_file
from scrubin.video.frames import LATEST_TIME, Damage, Frame, Sampler, Source

IMAGE_SUFFIXES = {".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp"}
MOST_FILES = 3_000_000


def read_image(path: Path, widest: int) -> Image:
    with open_file(path, "an image") as container, reading(path), suppress(av.FFmpegError):
        for frame in container.decode(video_stream(container)):
            return upright_rgb(frame, VideoReformatter(), widest)
    raise ScrubinError(f"{path}: not an image that can be read")


def visible_files(folder: Path, suffixes: set[str]) -> list[Path]:
    """Sorted, and without the hidden companions that file managers leave."""
    with os.scandir(folder) as entries:
        names = [entry.name for entry in islice(entries, MOST_FILES + 1)]
    if len(names) > MOST_FILES:
        raise ScrubinError(f"{folder}: more than {MOST_FILES:,} files, the limit for a folder")
    endings = tuple(suffixes)
    return [folder / name for name in sorted(names) if name.lower().endswith(endings) and name[0] != "."]


def number_in(path: Path) -> int:
    """The last run of digits in a file's name."""
    digits = re.findall(r"[0-9]+", path.stem)
    if not digits:
        raise ScrubinError(f"{path}: its name has no number to time it by")
    return int(digits[-1])


def numbered_images(folder: Path) -> dict[int, Path]:
    images: dict[int, Path] = {}
    for path in visible_files(folder, IMAGE_SUFFIXES):
        if (other := images.setdefault(number_in(path), path)) is not path:
            raise ScrubinError(
                f"{folder}: {other.name} and {path.name} have the same number; use a folder for each case"
            )
    return dict(sorted(images.items()))


class ImageFolder(Source):
    def __init__(self, folder: Path, fps: float | None) -> None:
        images = numbered_images(folder)
        if not images:
            raise ScrubinError(f"{folder}: the folder holds no images")
        if fps is None:
            raise ScrubinError(f"{folder}: a folder needs --source-fps; a file's number divided by it is its time")
        if not (math.isfinite(fps) and fps > 0):
            raise ScrubinError(f"--source-fps must be above 0, not {fps:g}")
        first, last = min(images), max(images)
        # The numbers may be a clock's, and start anywhere.
        if (last - first + 1) / fps > LONGEST_CASE or last / fps > LATEST_TIME:
            raise ScrubinError(
                f"{images[last]}: its number divided by --source-fps {fps:g} takes the case past 24 hours, the limit"
            )
        super().__init__(folder.resolve().name, last / fps + min(1 / fps, 1))
        self._images = [(number / fps, path) for number, path in images.items()]
        if not any(isinstance(item, Frame) for item in self.frames(Sampler())):
            read_image(self._images[0][1], 1)  # None can be read, and this raises the reason.

    def frames(self, sampler: Sampler) -> Iterator[Frame | Damage]:
        for time, path in self._images:
            if sampler.wants(time):
                try:
                    image = read_image(path, sampler.widest)
                except ScrubinError:
                    yield Damage(f"image {number_in(path)} cannot be read")
                else:
                    yield sampler.take(time, image)
