"""A recording's clips, made by the code that runs live and cached on disk."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from scrubin.arrays import Indices
from scrubin.coaching.learned.adviser import features_hash
from scrubin.coaching.learned.clips import INPUTS, Clips
from scrubin.coaching.learned.extractors import Extractors, LoadedExtractors
from scrubin.coaching.learned.features import ClipReader
from scrubin.engine import Engine
from scrubin.errors import ScrubinError, reading
from scrubin.events import Gap
from scrubin.motion.meter import Meter
from scrubin.pack import CALIBRATION
from scrubin.progress import progress
from scrubin.storage import appearing_whole, cache_folder, fingerprint, sampled_content, stamp
from scrubin.video.feed import feed
from scrubin.video.frames import Source
from scrubin.video.sources import input_files, open_source


@dataclass(frozen=True)
class Footage:
    name: str
    seconds: Indices
    """Each clip's last window. Frozen pictures and views that are not `inside` have no clip."""
    open_clips: Callable[[], Clips]

    @property
    def clips(self) -> Clips:
        """Mapped anew each time, so that many long cases take up neither memory nor the system's open files."""
        return self.open_clips()

    @classmethod
    def stored(cls, folder: Path, name: str) -> Self:
        def load(array: str) -> np.memmap:
            with reading(f"{folder} (a cache, which you can delete)", EOFError):
                return np.lib.format.open_memmap(folder / f"{array}.npy", "r")

        return cls(name, np.array(load("seconds")), lambda: Clips(*map(load, INPUTS)))


def content(video: Path) -> str:
    """The same for two copies of a recording."""
    with reading(video):
        return fingerprint([stamp(each) for each in input_files(video)] if video.is_dir() else sampled_content(video))


def footage_cache() -> Path:
    with reading(folder := cache_folder() / "teaching"):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


class Watcher:
    """Watches recordings. The extractors' models load once, and only if a recording is not in the cache."""

    def __init__(
        self,
        engine: Engine,
        extractors: Extractors | None = None,
        source_fps: float | None = None,
        device: str = "auto",
    ) -> None:
        if not (pack := engine.pack):
            raise ScrubinError("teaching needs a pack")
        self._engine, self._about, self._extractors = engine, pack.about, extractors or Extractors()
        self._source_fps, self._device = source_fps, device
        # All that decides a recording's clips, besides the recording.
        seeing = features_hash(pack), pack.hash_of(CALIBRATION), pack.about.thresholds.instrument, engine.runtime
        self._settings = *seeing, self._extractors.stamp()

    def __call__(self, video: Path) -> Footage:
        return Footage.stored(self.store(video, footage_cache()), video.stem)

    def store(self, video: Path, cache: Path) -> Path:
        """The folder of its clips."""
        rate = self._source_fps if video.is_dir() else None
        folder = cache / fingerprint(content(video), rate, self._settings)
        if not folder.exists():
            seconds, clips = self._watch(open_source(video, rate))
            if not folder.exists():  # Another process may have been quicker.
                with reading(folder), appearing_whole(folder) as draft:
                    draft.mkdir()
                    for name, array in ({"seconds": seconds} | vars(clips)).items():
                        np.save(draft / f"{name}.npy", array)
        return folder

    @cached_property
    def _loaded(self) -> LoadedExtractors:
        return self._extractors.load(self._device)

    def _watch(self, source: Source) -> tuple[Indices, Clips]:
        observer, meter, reader = self._engine.observer(), Meter(self._about), ClipReader(self._about, self._loaded)
        seconds, rows = [], []
        with closing(feed(source, motion=True)) as windows:
            for window in progress(windows, f"Watching {source.name}", round(source.duration or 0) or None):
                if not isinstance(window, Gap):
                    seen = observer.observe(window)
                    if clip := reader.update(window, seen, meter.update(window, seen.observation, seen.maps)):
                        seconds.append(window.second)
                        rows.append(clip)
        return np.array(seconds, int), Clips.join(rows) if rows else Clips.of(video=np.empty((0, 0)))
