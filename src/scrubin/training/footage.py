"""What a narrator is shown of each second of a video, made by the code that `watch` runs and cached on disk."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from pydantic import BaseModel

from scrubin.backbones.backbone import Picture, Tower
from scrubin.backbones.loading import load_model, tower_of
from scrubin.cluster.spreading import Needs, PerProcess
from scrubin.devices import Placement
from scrubin.engine import Engine
from scrubin.events import Observation
from scrubin.hub import Pretrained
from scrubin.narration.pretrained import scope_frames
from scrubin.pack import CALIBRATION, HEADS, Pack
from scrubin.perception.observer import Observer
from scrubin.storage import fingerprint, stamp
from scrubin.training.caching import fill_missing
from scrubin.training.recipe import has_pretrained_narrator
from scrubin.video.file import VideoFiles
from scrubin.video.windows import Window, windows

_REVISION = 1  # Raise it when the files change.
_GIGABYTES = 2
_INDEX, _ROWS = "seconds.jsonl", "rows.float16"


class _Entry(BaseModel):
    observation: Observation
    is_still: bool
    shapes: list[tuple[int, int]]
    """Of its pictures' rows, which follow one another in the file of rows."""
    grid: list[int] | None
    """The times, rows and columns of a picture's patches, where the backbone has such positions."""


class Second(NamedTuple):
    observation: Observation
    is_still: bool
    pictures: list[Picture]
    """A backbone's, or one with the rows of the pack's own encoder."""


def cached_footage(pack: Pack, videos: list[Path], work: Path, ray: str | None) -> list[Path]:
    """A folder for each video. Those that `work` lacks are watched with `pack`, here or on the cluster at `ray`."""
    about, model = pack.about, pack.about.narrator.model
    has_tower = has_pretrained_narrator(about)
    heads = pack.hash_of(HEADS), pack.hash_of(CALIBRATION), about.procedure, about.thresholds
    key = fingerprint(_REVISION, heads, has_tower and model.stamp())
    folders = [work / "footage" / fingerprint(key, stamp(video)) for video in videos]
    engine = PerProcess(lambda: Engine(pack, narrate=False))
    tower = PerProcess(lambda: _load_tower(model) if has_tower else None)

    def watch(video: Path, folder: Path) -> None:
        _write(_watched(video, engine.loaded.observer(), tower.loaded), folder)

    needs = Needs(_GIGABYTES, None if has_tower else "cpu", reads=videos, writes=work)
    fill_missing(dict(zip(folders, videos, strict=True)), watch, "Watching the videos", ray, needs)
    return folders


def _load_tower(model: Pretrained) -> Tower:
    device, dtype = Placement.fastest()
    return tower_of(load_model(model.folder(), dtype)).to(device).encode


def _watched(video: Path, observer: Observer, tower: Tower | None) -> Iterator[Second]:
    for window in windows(VideoFiles([video])):
        if isinstance(window, Window) and (seen := observer.observe(window)).observation.view == "inside":
            pictures = tower(scope_frames([window])) if tower else [Picture(seen.summaries)]
            yield Second(seen.observation, seen.is_still, pictures)


@torch.no_grad()
def _write(seconds: Iterator[Second], folder: Path) -> None:
    with (folder / _INDEX).open("w", encoding="utf-8") as index, (folder / _ROWS).open("wb") as rows:
        for observation, is_still, pictures in seconds:
            arrays = [torch.as_tensor(each.rows).half().cpu().numpy() for each in pictures]
            rows.writelines(array.tobytes() for array in arrays)
            grid = None if pictures[0].grid is None else (pictures[0].grid.max(axis=1) + 1).tolist()
            shapes = [array.shape for array in arrays]
            entry = _Entry(observation=observation, is_still=is_still, shapes=shapes, grid=grid)
            print(entry.model_dump_json(), file=index)


def seconds_in(folder: Path) -> int:
    with (folder / _INDEX).open("rb") as index:
        return sum(1 for _ in index)


def read_footage(folder: Path) -> Iterator[Second]:
    """The rows stay on disk until they are used."""
    if not seconds_in(folder):
        return
    numbers, start = np.memmap(folder / _ROWS, np.float16, "r"), 0
    with (folder / _INDEX).open("rb") as index:
        for entry in map(_Entry.model_validate_json, index):
            pictures, grid = [], np.indices(entry.grid).reshape(3, -1) if entry.grid else None
            for count, width in entry.shapes:
                pictures.append(Picture(numbers[start : start + count * width].reshape(count, width), grid))
                start += count * width
            yield Second(entry.observation, entry.is_still, pictures)
