"""A pack: all that is particular to one procedure, as a folder of TOML and safetensors."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
import tomli_w
from numpy.typing import NDArray
from pydantic import Field, field_validator
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from scrubin.errors import ScrubinError, reading
from scrubin.hub import Pretrained, hub_cache
from scrubin.procedure import Line, Procedure, Settings, Stage
from scrubin.storage import fingerprint
from scrubin.textfiles import MEGABYTE, check_size, file_size, read_toml

FORMAT_VERSION = 2
MANIFEST = "pack.toml"
HEADS, CALIBRATION, NARRATOR = "heads.safetensors", "calibration.safetensors", "narrator.safetensors"
ADAPTER, COACH, ADVICE = "adapter.safetensors", "coach.toml", "advice.safetensors"
OPTIONAL_FILES = (NARRATOR, ADAPTER, COACH, ADVICE)
_LARGEST = {".toml": 16 * MEGABYTE, ".md": 16 * MEGABYTE, ".safetensors": 65_536 * MEGABYTE}
_PATCH, _LONGEST_SIDE = 14, 1036
_BUNDLED = Path(__file__).parent / "packs"

Tensors = dict[str, NDArray[Any]]
Variant = Literal["transitions", "flat", "every_window"]
"""Where the sequence has a state: at each change, nowhere (SurgOnAir's base), or in each window (its v1)."""


class EncoderSettings(Settings):
    model: Pretrained = Pretrained(id="facebook/dinov2-small", revision="ed25f3a31f01632728cabb09d1542f84ab7b0056")
    size: tuple[int, int] = (308, 210)
    """Width and height of the crop that the encoder sees."""
    frozen_blocks: int = Field(default=8, ge=1)
    tuned_blocks: int = Field(default=2, ge=1)
    """The blocks after the frozen ones, which are trained with the heads and stored in the pack."""

    @field_validator("size")
    @classmethod
    def _whole_patches(cls, size: tuple[int, int]) -> tuple[int, int]:
        if any(side % _PATCH or not 0 < side <= _LONGEST_SIDE for side in size):
            raise ValueError(f"each side must be a multiple of {_PATCH}, up to {_LONGEST_SIDE}")
        return size

    @property
    def grid(self) -> tuple[int, int]:
        """Patches across and down."""
        return self.size[0] // _PATCH, self.size[1] // _PATCH


class NarratorSettings(Settings):
    model: Pretrained = Pretrained(
        id="HuggingFaceTB/SmolLM2-135M-Instruct", revision="12fd25f77366fa6b3b4b768ec3050bf629380bac"
    )
    vision_windows: int = Field(default=4, ge=1, le=32)
    text_tokens: int = Field(default=64, ge=1, le=1024)
    words: list[Line] = []
    """The words outside the procedure's vocabulary that the narrator was trained on. Set by training."""
    variant: Variant = "transitions"
    learned_from: Literal["labels", "speech"] = "labels"
    """Set by training."""


class Thresholds(Settings):
    """The calibrated probability at which each kind of thing may be said."""

    instrument: float = Field(default=0.7, gt=0, le=1)
    action: float = Field(default=0.55, gt=0, le=1)
    target: float = Field(default=0.5, gt=0, le=1)
    phase: float = Field(default=0.6, gt=0, le=1)


class Description(Settings):
    """What a recipe and the pack that it builds have in common."""

    name: str
    version: Line = "1"
    licence: Line
    credits: list[Line] = []
    limits: list[Line] = []
    simulated: bool = False
    """Whether it learned from drawn cases. Whatever shows its results says so."""
    trained_on: list[str] = []
    """A hash of each training case's name, so that it is never scored on one. Set by training."""
    tracking: Literal["instruments", "pictures"] = "instruments"
    """What phases and steps are chiefly told by. Set by training."""
    procedure: Procedure
    encoder: EncoderSettings = EncoderSettings()
    narrator: NarratorSettings = NarratorSettings()
    thresholds: Thresholds = Thresholds()

    @field_validator("name")
    @classmethod
    def _plain_name(cls, name: str) -> str:
        if not re.fullmatch("[a-z][a-z0-9_-]{0,59}", name):
            raise ValueError(f"write {name!r} in lower-case letters, digits, - and _, a letter first and at most 60")
        return name

    def was_trained_on(self, case: str) -> bool:
        return fingerprint(case) in self.trained_on

    @property
    def tracked(self) -> list[Stage]:
        """What the phase head and the workflow tell apart."""
        procedure = self.procedure
        return procedure.finest_stages if self.tracking == "pictures" else [Stage(name) for name in procedure.phases]


def bundled_packs() -> list[str]:
    return sorted(path.parent.name for path in _BUNDLED.glob(f"*/{MANIFEST}"))


def hub_source(pack: str | Path) -> Pretrained | None:
    """The repository, if that is what `pack` names. A mistyped folder must not be sent to the hub as a name."""
    if isinstance(pack, str) and re.fullmatch(r"\w[\w.-]*/\w[\w.-]*(@[\w.-]+)?", pack):
        return None if Path(pack).parent.exists() else Pretrained.named(pack)
    return None


def download_pack(source: Pretrained) -> Path:
    """Its latest version. The manifest is cached last, so that a pack which has one there is whole."""
    commit = source.latest(MANIFEST)
    for name in (HEADS, CALIBRATION):
        commit.file(name)
    for name in OPTIONAL_FILES:
        commit.download(name)
    source.download(MANIFEST)
    return commit.file(MANIFEST).parent


def _locate(pack: str | Path) -> Path:
    if isinstance(pack, str) and pack in bundled_packs():
        return _BUNDLED / pack
    with reading(pack):
        if pack and Path(pack).is_dir():
            return Path(pack)
        if source := hub_source(pack):
            manifest = source.cached(MANIFEST)
            return manifest.parent if manifest else download_pack(source)
    if isinstance(pack, str) and pack.lower() in bundled_packs():
        return _BUNDLED / pack.lower()
    raise ScrubinError(f"unknown pack {str(pack)!r}; give a pack's folder or one of: {', '.join(bundled_packs())}")


def _is_from_hub(path: Path) -> bool:
    return path.resolve().is_relative_to(hub_cache().resolve())


def _check_files(folder: Path) -> None:
    """Those of the kinds that are ever read or copied."""
    for path in (path for path in folder.iterdir() if path.suffix in _LARGEST):
        with reading(path, RuntimeError):  # A loop of links.
            if not (path.resolve().is_relative_to(folder.resolve()) or (_is_from_hub(folder) and _is_from_hub(path))):
                raise ValueError("it is a link that leaves the pack's folder; put the file itself there")
            check_size(file_size(path), _LARGEST[path.suffix])


def _read_manifest(path: Path) -> Description:
    manifest = read_toml(path)
    with reading(path):
        version = manifest.pop("format_version")
        if type(version) is not int or version < 1:
            raise ValueError("format_version must be a whole number from 1")
        if version > FORMAT_VERSION:
            raise ValueError(f"format version {version} needs a newer scrubin; this one reads up to {FORMAT_VERSION}")
        return Description.model_validate(manifest)


@dataclass(frozen=True)
class Pack:
    folder: Path
    about: Description

    @classmethod
    def open(cls, pack: str | Path) -> Self:
        """Opens a bundled pack by name, a folder, or `owner/name` on huggingface.co, with an optional `@revision`."""
        folder = _locate(pack)
        if folder.parent != _BUNDLED:  # Some installers link a package's files.
            with reading(folder):
                _check_files(folder)
        opened = cls(folder, _read_manifest(folder / MANIFEST))
        for settings in (opened.about.encoder, opened.about.narrator):
            opened.check_model_name(settings.model.id)
        return opened

    def check_model_name(self, name: str) -> None:
        """A pack that was trained on a local model names its path. No pack may name another machine's."""
        if re.match(r"[/\\]{2}", name):
            raise ScrubinError(f"{self.folder}: the model {name} is on a network share; give it a local path")
        if Path(name).is_absolute() and _is_from_hub(self.folder):
            raise ScrubinError(f"{self.folder}: a pack from huggingface.co cannot name {name}, a path on this machine")

    @classmethod
    def write(cls, folder: Path, about: Description, files: dict[str, Tensors]) -> Self:
        folder.mkdir(parents=True, exist_ok=True)
        for name, tensors in files.items():
            (folder / name).write_bytes(save({key: np.asarray(value, order="C") for key, value in tensors.items()}))
        # Defaults are written out, so that a later release's defaults cannot change a stored pack.
        manifest = {"format_version": FORMAT_VERSION, **about.model_dump(exclude_none=True)}
        (folder / MANIFEST).write_text(tomli_w.dumps(manifest), encoding="utf-8")
        return cls(folder, about)

    def tensors(self, name: str) -> Tensors:
        """A file's tensors, with half precision widened to float32."""
        with reading(self.folder / name, SafetensorError, TypeError, AttributeError):  # Types that NumPy lacks.
            stored = load_file(self.folder / name)
        return {key: value.astype(np.float32) if value.dtype == np.float16 else value for key, value in stored.items()}

    @property
    def has_narrator(self) -> bool:
        """Without a trained narrator of its own, a pack names a pretrained video-language model."""
        return (self.folder / NARRATOR).exists()

    @property
    def adapter(self) -> Path | None:
        """What a pretrained narrator learned from speech, if it did."""
        return self.folder / ADAPTER if (self.folder / ADAPTER).exists() else None

    @property
    def files(self) -> list[Path]:
        return [self.folder / name for name in (MANIFEST, HEADS, CALIBRATION, *OPTIONAL_FILES)]

    def hash_of(self, name: str) -> str:
        with reading(self.folder / name):
            return fingerprint(self.folder / name)

    @cached_property
    def hash(self) -> str:
        return fingerprint(*(path for path in self.files if path.exists()))
