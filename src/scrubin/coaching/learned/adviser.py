"""Advice that a pack learned from a trainer: what they would say of the latest ten seconds, if anything."""

from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from pydantic import AliasChoices, Field, model_validator

from scrubin.arrays import Floats, Indices
from scrubin.coaching.cues import Cue
from scrubin.coaching.learned.clips import Clips
from scrubin.coaching.learned.extractors import Extractors, LoadedExtractors
from scrubin.coaching.learned.features import REVISION, ClipReader
from scrubin.coaching.learned.gate import Gate, Scaling
from scrubin.coaching.learned.networks import Kind, Model
from scrubin.errors import reading
from scrubin.events import Advice
from scrubin.motion.meter import Motion
from scrubin.motion.tracks import CLIP_SECONDS
from scrubin.pack import ADVICE, HEADS, Pack, Tensors
from scrubin.perception.observer import Seen
from scrubin.procedure import Settings
from scrubin.storage import fingerprint
from scrubin.video.windows import Window

HEAD_NAMES = ("instrument", "action", "target", "polarity")
"""In the order of `Advice.gist`."""
NOTHING = "(nothing to say)"
"""Each head's first class. A slot that the trainer leaves unsaid is another one, None."""
Classes = dict[str, list[str | None]]


class Learned(Settings):
    """All of advice.safetensors that is not a tensor."""

    fits: str = ""
    """The `features_hash` of the pack that was taught."""
    kind: Kind
    inputs: tuple[str, ...]
    extractors: Extractors = Field(default=Extractors(), validation_alias=AliasChoices("extractors", "senses"))
    classes: Classes
    scalings: dict[str, Scaling]
    candidates: list[Advice] = Field(min_length=1, max_length=10_000)
    """Only advice that trainers gave is ever predicted, so that the heads cannot put a new piece together."""
    gate: Gate
    cases: list[str] = []
    """Those that it was taught on, by `public_name`."""

    @model_validator(mode="after")
    def _has_every_head(self) -> Self:
        for head in HEAD_NAMES:
            wanted = {getattr(each, head) for each in self.candidates}
            if head not in self.scalings or not wanted.issubset(self.classes.get(head, ())):
                raise ValueError(f"the head {head} does not fit the advice")
        return self


def features_hash(pack: Pack) -> str:
    """Changes with anything that gives a clip's numbers another meaning."""
    procedure = pack.about.procedure
    return fingerprint(REVISION, pack.hash_of(HEADS), procedure.stages, procedure.activities)


def best_advice(
    chances: Mapping[str, Floats], classes: Classes, candidates: Sequence[Advice], seconds: Indices
) -> tuple[Indices, Floats]:
    """For each clip, the likeliest candidate, and the chance of its weakest slot, then and a second before.

    The start of a mistake is easily taken for another mistake, and after wrong advice the coach has to wait before it
    can give the right one.
    """
    columns = {head: [classes[head].index(getattr(each, head)) for each in candidates] for head in HEAD_NAMES}
    slots = np.stack([chances[head][:, columns[head]] for head in HEAD_NAMES])
    best, weakest = slots.prod(0).argmax(1), slots.min(0)
    rows = np.arange(len(seconds))
    follows = np.diff(seconds, prepend=seconds[:1]) == 1  # A clip with none just before it has no strength.
    return best, np.minimum(weakest[rows, best], weakest[rows - 1, best] * follows)


@dataclass(frozen=True)
class Heads:
    learned: Learned
    tensors: Tensors

    def stored(self) -> Tensors:
        return self.tensors | {"learned": np.frombuffer(self.learned.model_dump_json().encode(), np.uint8)}

    @property
    def gate(self) -> Gate:
        return self.learned.gate

    def chances(self, clips: Clips) -> dict[str, Floats]:
        """Calibrated, for every head."""
        learned = self.learned
        counts = {head: len(learned.classes[head]) for head in HEAD_NAMES}
        raw = Model(learned.kind, learned.inputs, counts, self.tensors).chances(clips)
        return {head: learned.scalings[head](each) for head, each in raw.items()}


@dataclass(frozen=True)
class Adviser(Heads):
    """Loaded once, and shared by any number of streams."""

    pack: Pack
    extractors: LoadedExtractors

    @classmethod
    def of(cls, pack: Pack, device: str = "auto") -> Self | None:
        """None for a pack that was never taught."""
        if not (pack.folder / ADVICE).exists():
            return None
        tensors = pack.tensors(ADVICE)
        with reading(pack.folder / ADVICE):
            learned = Learned.model_validate_json(tensors.pop("learned").tobytes())
            if learned.fits != features_hash(pack):
                raise ValueError("it was taught with other heads, vocabulary or features; run `scrubin teach` again")
            learned.extractors.check_named_by(pack)
        return cls(learned, tensors, pack, learned.extractors.load(device))

    def stream(self) -> "Predictor":
        return Predictor(self)


class Predictor:
    """One stream's state."""

    def __init__(self, adviser: Adviser) -> None:
        self._adviser, self._reader = adviser, ClipReader(adviser.pack.about, adviser.extractors)
        self._latest: deque[tuple[int, dict[str, Floats]]] = deque(maxlen=2)

    def cues(self, window: Window, seen: Seen, motion: Motion) -> list[Cue]:
        """Takes every window. The likeliest advice is a cue for as many seconds as it passes the gate."""
        if (clip := self._reader.update(window, seen, motion)) is None:
            return []
        learned = self._adviser.learned
        with reading(f"{self._adviser.pack.folder / ADVICE}: its weights do not fit", IndexError, TypeError):
            self._latest.append((window.second, self._adviser.chances(clip)))
            seconds = np.array([second for second, _ in self._latest])
            both = {head: np.concatenate([each[head] for _, each in self._latest]) for head in HEAD_NAMES}
            best, strengths = best_advice(both, learned.classes, learned.candidates, seconds)
        advice, confidences = learned.candidates[best[-1]], learned.gate.confidences(strengths)
        if not learned.gate.passes(confidences)[-1]:
            return []
        return [Cue(advice, round(float(confidences[-1]), 4), window.second + 1 - CLIP_SECONDS, advice.instrument)]
