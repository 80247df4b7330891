"""A curated corpus on disk: what `curate` writes and `train` reads."""

from codecs import BOM_UTF8
from functools import cached_property
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict

from scrubin.errors import ScrubinError, reading
from scrubin.speech.transcript import Seconds, Word
from scrubin.textfiles import LONGEST_LINE, file_size, read_json_lines, read_toml

FORMAT_VERSION = 1
MANIFEST, VIDEOS, SENTENCES, RECIPE = "corpus.toml", "videos.jsonl", "sentences.jsonl", "recipe.toml"

SentenceKind = Literal["action", "explanation", "interaction"]
Split = Literal["train", "test"]


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Stretch(_Record):
    start: Seconds
    end: Seconds
    phase: str | None
    step: str | None


class Video(_Record):
    name: str
    path: Path | None
    """`None` for a transcript or a sound recording alone."""
    title: str
    procedure_type: str
    duration: Seconds
    split: Split = "train"
    stretches: list[Stretch]
    """In order and without overlap."""

    def stretch_at(self, time: float) -> Stretch | None:
        return next((each for each in self.stretches if each.start <= time < each.end), None)


class Utterance(_Record):
    """A sentence. `kind` is null when the text model gave no usable answer."""

    video: str
    start: Seconds
    end: Seconds
    text: str
    kind: SentenceKind | None
    phase: str | None
    step: str | None
    words: list[Word]
    heard: str | None = None
    """The text before correction, if that changed it."""
    log_probability: float | None = None
    speaker: str | None = None


class _Owner(BaseModel):
    video: str


class Corpus:
    """Only one video's sentences are in memory at a time."""

    def __init__(self, folder: str | Path) -> None:
        self.folder = folder = Path(folder)
        if not (folder / MANIFEST).is_file():
            raise ScrubinError(f"{folder}: not a corpus; `scrubin curate` makes one")
        with reading(folder / MANIFEST):
            if (version := read_toml(folder / MANIFEST)["format_version"]) != FORMAT_VERSION:
                raise ValueError(f"format version {version} needs a newer scrubin; this one reads {FORMAT_VERSION}")
        listed = read_json_lines(folder / VIDEOS, Video.model_validate_json)
        self.videos = [video.model_copy(update={"path": video.path and folder / video.path}) for video in listed]

    def sentences(self, video: Video) -> list[Utterance]:
        path, found = self.folder / SENTENCES, []
        lines = self._lines.get(video.name, ())
        with reading(path), path.open("rb") as file:
            for number, offset in lines:
                file.seek(offset)
                with reading(f"{path}, line {number}"):
                    found.append(Utterance.model_validate_json(file.readline()))
        return sorted(found, key=lambda each: each.start)

    def actions(self, video: Video) -> list[Utterance]:
        """The sentences that are trained on."""
        return [each for each in self.sentences(video) if each.kind == "action"]

    @cached_property
    def _lines(self) -> dict[str, list[tuple[int, int]]]:
        """The number and the offset of each video's lines."""
        path, lines = self.folder / SENTENCES, dict[str, list[tuple[int, int]]]()
        with reading(path):
            file_size(path)
            with path.open("rb") as file:
                for number, marked in enumerate(iter(lambda: file.readline(LONGEST_LINE), b""), 1):
                    if (line := marked.removeprefix(BOM_UTF8)).strip():
                        with reading(f"{path}, line {number}"):
                            video = _Owner.model_validate_json(line).video
                        lines.setdefault(video, []).append((number, file.tell() - len(line)))
        return lines
