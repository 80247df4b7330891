"""The frozen encoder's features for each labelled frame and its random views, cached on disk by case."""

import math
import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from shutil import disk_usage
from typing import NamedTuple

import numpy as np
import torch
from numpy.lib.format import open_memmap

from scrubin.arrays import Floats
from scrubin.cluster.spreading import Needs, PerProcess
from scrubin.corpus.labels import Case, Label
from scrubin.corpus.pictures import CasePictures
from scrubin.description import Description
from scrubin.devices import Placement
from scrubin.errors import ScrubinError
from scrubin.perception.network import Encoder, load_backbone, summarise
from scrubin.perception.sight import Eye
from scrubin.progress import progress
from scrubin.storage import appearing_whole, fingerprint, stamp
from scrubin.training.augment import plain_view, random_view
from scrubin.training.caching import fill_missing
from scrubin.training.familiarity import sampled_frames
from scrubin.video.content import Area, ContentTracker
from scrubin.video.frames import Sampler

_REVISION = 1  # Raise it when the views or the files change.
_GIGABYTES = 2


def _cover(start: float, stop: float, cells: int) -> Floats:
    """The share of each cell that lies between two fractions of the picture's side."""
    edges = np.arange(cells)
    return np.asarray(np.clip(np.minimum(edges + 1, stop * cells) - np.maximum(edges, start * cells), 0, 1))


def _masks(label: Label, boxes: list[Area], instruments: list[str], grid: tuple[int, int]) -> Floats:
    """How much of each patch lies in a box of each instrument: patches x instruments."""
    masks = np.zeros((grid[0] * grid[1], len(instruments)))
    for box, area in zip(label.boxes, boxes, strict=True):
        covered = np.outer(_cover(area.top, area.bottom, grid[1]), _cover(area.left, area.right, grid[0])).ravel()
        column = masks[:, instruments.index(box.instrument)]
        np.maximum(column, covered, out=column)
    return masks


def _load_encoder(about: Description) -> Encoder:
    return Encoder(load_backbone(about.encoder), about.encoder).to(*Placement.fastest())


def _encode(case: Case, about: Description, encoder: Encoder, views: int, seed: int, folder: Path) -> None:
    size, grid, instruments = about.encoder.size, about.encoder.grid, list(about.procedure.instruments)
    patches, width = grid[0] * grid[1], encoder.offsets.shape[-1]
    shapes = {"tokens": (1 + patches, width), "masks": (patches, len(instruments)), "summaries": (2 * width,)}
    needed = np.float16().nbytes * views * len(case.frames) * sum(map(math.prod, shapes.values()))
    if needed > disk_usage(folder).free:  # A mapped file that outgrows its disk kills the process without a word.
        raise ScrubinError(f"the features of {case.name} need {needed / 1e9:.1f} GB; free some, or name another --work")
    tokens, masks, summaries = (
        open_memmap(folder / f"{name}.npy", "w+", np.float16, (views, len(case.frames), *shape))
        for name, shape in shapes.items()
    )
    content, rng = ContentTracker(), np.random.default_rng([seed, zlib.crc32(case.name.encode())])
    frames = progress(CasePictures(case).frames(Sampler()), f"Encoding case {case.name}", len(case.frames))
    for index, (frame, label) in enumerate(zip(frames, case.frames, strict=True)):
        picture = (frame.image, content.update(frame.image), [box.area for box in label.boxes], size)
        seen = [plain_view(*picture), *(random_view(*picture, rng) for _ in range(views - 1))]
        encoded = encoder(torch.from_numpy(np.stack([crop for crop, _ in seen])).to(encoder.offsets.device)).cpu()
        tokens[:, index], summaries[:, index] = encoded.half().numpy(), summarise(encoded).numpy()
        masks[:, index] = [_masks(label, boxes, instruments, grid) for _, boxes in seen]
    for array in (tokens, masks, summaries):
        array.flush()


@dataclass(frozen=True)
class CaseFeatures:
    """Each array is views x frames x ...; view 0 is the crop that `watch` makes."""

    case: Case
    views: int
    folder: Path

    @property
    def tokens(self) -> Floats:
        return self._mapped("tokens")

    @property
    def masks(self) -> Floats:
        return self._mapped("masks")

    @property
    def summaries(self) -> Floats:
        return self._mapped("summaries")

    def _mapped(self, name: str) -> Floats:
        """Anew each time, so that the pages that were read do not pile up in this process."""
        return np.asarray(np.load(self.folder / f"{name}.npy", mmap_mode="r"))


class CachedFrame(NamedTuple):
    features: CaseFeatures
    number: int

    @property
    def label(self) -> Label:
        return self.features.case.frames[self.number]


def quantised_summaries(features: CaseFeatures, size: tuple[int, int], eye: Callable[[], Eye]) -> Floats:
    """What the tuned path makes of a sample of the case's frames. `eye` is called only if that is not cached."""
    path, case = features.folder / "quantised.npy", features.case
    if not path.exists():
        sample = replace(case, frames=[case.frames[index] for index in sampled_frames(len(case.frames))])
        frames, content, see = CasePictures(sample).frames(Sampler()), ContentTracker(), eye()
        crops = (content.update(frame.image).crop(frame.image, size) for frame in frames)
        with appearing_whole(path) as draft:
            np.save(draft, np.concatenate([see(crop[None]).summaries for crop in crops]))
    return np.asarray(np.load(path))


def _key(case: Case, about: Description, views: int, seed: int) -> str:
    stamp_of = cache(stamp)  # A video has thousands of labels.
    pictures = [(label.time, label.boxes, label.image or label.video) for label in case.frames]
    stamps = [(time, boxes, *stamp_of(path)) for time, boxes, path in pictures if path]
    encoder = about.encoder.model_dump(exclude={"tuned_blocks"}), about.encoder.model.stamp()
    return fingerprint(_REVISION, case.name, encoder, list(about.procedure.instruments), views, seed, stamps)


def cases_features(
    cases: list[Case], about: Description, views: int, seed: int, work: Path, ray: str | None = None
) -> list[CaseFeatures]:
    """Encodes the cases that `work` lacks, here or on the cluster at `ray`."""
    features = [CaseFeatures(case, views, work / "features" / _key(case, about, views, seed)) for case in cases]
    encoder = PerProcess(partial(_load_encoder, about))

    def encode(case: Case, folder: Path) -> None:
        _encode(case, about, encoder.loaded, views, seed, folder)

    pictures = [path for case in cases if (path := case.frames[0].image or case.frames[0].video)]
    needs = Needs(_GIGABYTES, reads=pictures, writes=work)
    fill_missing({each.folder: each.case for each in features}, encode, "Encoding the cases", ray, needs)
    return features
