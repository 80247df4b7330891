"""A recipe: the procedure, where its labels or its corpus are, and how long to train."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from pydantic import Field, model_validator

from scrubin.corpus.labels import Case, Label, Names, case_name, gather
from scrubin.corpus.labelsets import LabelSet
from scrubin.corpus.store import Corpus, Split
from scrubin.errors import ScrubinError, reading
from scrubin.hub import Pretrained
from scrubin.narration.terms import Terms
from scrubin.pack import Description
from scrubin.procedure import Settings
from scrubin.storage import fingerprint, read_toml
from scrubin.training.mentions import narrated_labels
from scrubin.training.trainee import Tuning

PRESETS: dict[str, dict[str, dict[str, Any]]] = {
    # The paper's stride of 1 s and 2 frames a second are those of every window.
    "surgonair": {
        "narrator": {"model": {"id": "chenjoya/LiveCC-7B-Base"}},
        "training": {"tuning": "full", "learning_rate": 2e-5, "context_epochs": 2, "title_epochs": 1, "batch": 1},
    }
}
_RATES = {"lora": 2e-3, "full": 2e-5}
_FEWEST_CASES = 3


class Training(Settings):
    seed: int = Field(default=0, ge=0)
    exclude: list[str] = []
    folds: int = Field(default=4, ge=2)
    frames_per_case: int = Field(default=600, ge=1)
    views: int = Field(default=6, ge=1)
    head_steps: int = Field(default=1000, ge=1)
    narrator_steps: int = Field(default=1200, ge=4)
    tuning: Tuning = "lora"
    learning_rate: float | None = Field(default=None, gt=0)
    context_epochs: int = Field(default=2, ge=0)
    title_epochs: int = Field(default=1, ge=0)
    doubt: float = Field(default=0, ge=0, lt=1)
    batch: int = Field(default=2, ge=1)

    @model_validator(mode="after")
    def _has_an_epoch(self) -> Self:
        if not self.context_epochs + self.title_epochs:
            raise ValueError("`context_epochs` and `title_epochs` cannot both be 0")
        return self

    @property
    def rate(self) -> float:
        return self.learning_rate or _RATES[self.tuning]


class Recipe(Description):
    data: list[LabelSet] = []
    corpus: str | None = None
    training: Training = Training()

    @model_validator(mode="after")
    def _has_something_to_learn(self) -> Self:
        if not (self.data or self.corpus):
            raise ValueError("a recipe needs `data`, a `corpus`, or both")
        return self

    @classmethod
    def read(
        cls,
        path: Path,
        preset: str | None = None,
        model: str | Path | None = None,
        tuning: str | None = None,
        variant: str | None = None,
    ) -> Self:
        if preset and preset not in PRESETS:
            raise ScrubinError(f"unknown preset {preset!r}; choose {', '.join(PRESETS)}")
        chosen: dict[str, dict[str, Any]] = {
            "narrator": {"model": model and Pretrained.named(model), "variant": variant},
            "training": {"tuning": tuning},
        }
        with reading(path, TypeError):
            tables = read_toml(path)
            for changes in (PRESETS.get(preset or "", {}), chosen):
                for name, table in changes.items():
                    tables[name] = tables.get(name, {}) | {
                        key: value for key, value in table.items() if value is not None
                    }
            return cls.model_validate(tables)

    def cases(self, root: Path) -> list[Case]:
        """Those to train on."""
        cases = self._cases(root, "train")
        if (count := sum(any(label.phase for label in case.frames) for case in cases)) < _FEWEST_CASES:
            raise ScrubinError(
                f"training and scoring need {_FEWEST_CASES} cases with pictures that have a phase; found {count}"
                + (
                    ". Only videos on the train side count, and only chapters that the recipe lists"
                    if self.corpus
                    else ""
                )
            )
        return cases

    def tested_cases(self, root: Path) -> list[Case]:
        """The corpus's test side."""
        return [case for case in self._cases(root, "test") if case.frames] if self.corpus else []

    def _cases(self, root: Path, split: Split) -> list[Case]:
        names, excluded = Names(self.procedure), set(map(case_name, self.training.exclude))
        corpus = Corpus(root / self.corpus) if self.corpus else None
        videos = {case_name(video.name): video for video in corpus.videos} if corpus else {}
        given: dict[str, list[Label]] = {name: [] for name in videos}
        for label in (label for each in self.data for label in each.read(root, names)):
            given.setdefault(label.case, []).append(label)

        def joined(name: str) -> Iterator[Label]:
            """Labels that were given win over those from narration."""
            video = videos.get(name)
            yield from (replace(label, case=video.name) if video else label for label in given.pop(name))
            if corpus and video:
                if video.path and not video.path.is_file():
                    raise ScrubinError(f"{video.path}: the corpus's video is gone; curate again from where it is now")
                yield from narrated_labels(video, corpus.actions(video), names, Terms(self.procedure))

        wanted = [name for name in given if (videos[name].split if name in videos else "train") == split]
        cases = (case for name in sorted(set(wanted) - excluded) for case in gather(joined(name)))
        return [replace(case, frames=_thinned(case.frames, self.training.frames_per_case)) for case in cases]

    def description(self, cases: list[Case]) -> Description:
        """What the pack says of itself, with every triplet that the labels show made possible."""
        about = self.model_dump(include=set(Description.model_fields))
        for part, settings in (("encoder", self.encoder), ("narrator", self.narrator)):
            about[part]["model"] = settings.model.pinned()
        labels = [label for case in cases for label in case.frames]
        for instrument, action, target in sorted(
            {each for label in labels for each in label.activities or ()}, key=str
        ):
            if action:
                targets = about["procedure"]["instruments"][instrument]["does"].setdefault(action, [])
                targets += [target] if target and target not in targets else []
        steps = [step for phase in self.procedure.phases.values() for step in phase.steps.values()]
        has_instruments = sum(any(label.present for label in case.frames) for case in cases) >= _FEWEST_CASES
        by_instruments = has_instruments and not self.corpus and all(step.instruments for step in steps)
        about["trained_on"] = sorted(fingerprint(case_name(case.name)) for case in cases)
        about["tracking"] = "instruments" if by_instruments else "pictures"
        about["narrator"]["learned_from"] = "speech" if self.corpus else "labels"
        return Description.model_validate(about)


def _thinned(frames: list[Label], most: int) -> list[Label]:
    """At most one a second, and evenly spread when there are more than `most`."""
    by_second = list({int(label.time): label for label in reversed(frames)}.values())[::-1]
    return [
        by_second[index] for index in np.linspace(0, len(by_second) - 1, min(most, len(by_second))).round().astype(int)
    ]
