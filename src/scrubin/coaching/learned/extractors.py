"""Which encoder and tracker a pack's advice is read with."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

from pydantic import field_validator

from scrubin.arrays import Floats
from scrubin.errors import reading
from scrubin.hub import Pretrained
from scrubin.motion.grid import GridTracker
from scrubin.motion.tracks import Tracker
from scrubin.pack import Pack
from scrubin.procedure import Line, Settings
from scrubin.storage import stamp
from scrubin.video.content import Image

HUB_ENCODERS = {
    "dinov2": "facebook/dinov2-base",
    "videomae": "MCG-NJU/videomae-base",
    "vjepa2": "facebook/vjepa2-vitl-fpc64-256",
}
SURGICAL_ENCODERS = {"surgvlp": "SurgVLP", "hecvl": "HecVL", "peskavlp": "PeskaVLP"}


@dataclass(frozen=True)
class Encoder:
    prepare: Callable[[Image], Image]
    """Makes a frame the model's size."""
    encode: Callable[[Sequence[Image]], Floats]
    """Prepared frames to one vector."""
    sees_time: bool = False
    """If not, the vector is a mean over frames, so a stream need encode each frame only once."""

    def __call__(self, frames: Sequence[Image] | Image) -> Floats:
        return self.encode([self.prepare(frame) for frame in frames])


class LoadedExtractors(NamedTuple):
    """Loaded models, which streams share. None stands for what the pipeline has already computed."""

    encoder: Encoder | None = None
    tracker: Callable[[], Tracker] | None = None


def _hub_model(choice: str) -> Pretrained | None:
    kind, _, source = choice.partition(":")
    return Pretrained.named(source or HUB_ENCODERS[kind]).pinned() if kind in HUB_ENCODERS else None


def _checkpoint(choice: str) -> Path | None:
    kind, _, source = choice.partition(":")
    return Path(source) if source and kind in ("cotracker", *SURGICAL_ENCODERS) else None


def _pinned(choice: str) -> str:
    """With its revision or its absolute path."""
    kind = choice.partition(":")[0]
    if path := _checkpoint(choice):
        with reading(path):
            return f"{kind}:{path.resolve(strict=True)}"
    return f"{kind}:{model}" if (model := _hub_model(choice)) else choice


def _stamp(choice: str) -> object:
    """Something that changes when the weights do."""
    if path := _checkpoint(choice):
        with reading(path):
            return choice.partition(":")[0], stamp(path)
    return model.stamp() if (model := _hub_model(choice)) else choice


class Extractors(Settings):
    encoder: Line = "pack"
    tracker: Line = "opencv"
    depth: Line = "LiheYoung/depth-anything-small-hf"
    """Depth Anything, for the tracker `cotracker`."""

    @field_validator("encoder")
    @classmethod
    def _known_encoder(cls, choice: str) -> str:
        kind, _, source = choice.partition(":")
        is_timm = kind == "timm" and re.fullmatch(r"[\w.-]+", source)  # Its other forms name pickles.
        if choice == "pack" or kind in HUB_ENCODERS or is_timm or (source and kind in SURGICAL_ENCODERS):
            return choice
        kinds = [*(f"{each}[:MODEL]" for each in HUB_ENCODERS), *(f"{each}:FILE" for each in SURGICAL_ENCODERS)]
        raise ValueError(f"{choice!r} is not one of pack, timm:NAME, {', '.join(kinds)}")

    @field_validator("tracker")
    @classmethod
    def _known_tracker(cls, choice: str) -> str:
        if choice != "opencv" and choice.partition(":")[0] != "cotracker":
            raise ValueError(f"{choice!r} is not one of opencv, cotracker, cotracker:FILE")
        return choice

    @classmethod
    def chosen(cls, **choices: str | None) -> Self:
        """With revisions and paths made definite, so that a stored pack means the same everywhere."""
        with reading("option"):
            named = cls(**{name: choice for name, choice in choices.items() if choice is not None})
        depth = named.depth if named.tracker == "opencv" else str(Pretrained.named(named.depth).pinned())
        return cls(encoder=_pinned(named.encoder), tracker=_pinned(named.tracker), depth=depth)

    def check_named_by(self, pack: Pack) -> None:
        """A stranger's pack may name a model of the user's or of the hub, but may not bring a checkpoint of its own."""
        for choice in (self.encoder, self.tracker, f"depth:{self.depth}"):
            source = choice.partition(":")[2]
            pack.check_model_name(source)
            path, is_file = Path(source), _checkpoint(choice) is not None
            if not path.is_absolute() and (is_file or ".." in path.parts):
                raise ValueError(f"{source} is not a full path; run `scrubin teach` again")
            if is_file and path.suffix != ".safetensors" and path.resolve().is_relative_to(pack.folder.resolve()):
                raise ValueError(f"{source} is inside the pack, which may hold only safetensors")

    def stamp(self) -> object:
        depth = None if self.tracker == "opencv" else Pretrained.named(self.depth).stamp()
        return _stamp(self.encoder), _stamp(self.tracker), depth

    @property
    def is_non_commercial(self) -> bool:
        return self.tracker != "opencv" or self.encoder.partition(":")[0] in (*SURGICAL_ENCODERS, "videomae")

    def load(self, device: str = "auto") -> LoadedExtractors:
        """Only a choice other than the defaults imports PyTorch."""
        if self.encoder == "pack" and self.tracker == "opencv":
            return LoadedExtractors()
        from scrubin.coaching.learned.encoders import open_encoder
        from scrubin.devices import Placement
        from scrubin.motion.networks import cotracker, depth_anything

        place = Placement.choose(device, is_reference=True).device
        encoder = None if self.encoder == "pack" else open_encoder(self.encoder, place)
        if self.tracker == "opencv":
            return LoadedExtractors(encoder)
        follow = cotracker(self.tracker.partition(":")[2], place)
        depth = depth_anything(Pretrained.named(self.depth), place)
        return LoadedExtractors(encoder, lambda: GridTracker(depth, follow))
