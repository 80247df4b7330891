"""A recipe: the procedure, where its labels or its corpus are, and how long to train."""

from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from scrubin.backbones.dialects import DIALECTS
from scrubin.corpus.labels import Case, case_name
from scrubin.corpus.labelsets import LabelSet
from scrubin.description import Description
from scrubin.errors import ScrubinError, reading
from scrubin.hub import Pretrained
from scrubin.procedure import Settings
from scrubin.storage import fingerprint
from scrubin.tables import TABLE_SUFFIXES
from scrubin.textfiles import read_toml

Tuning = Literal["lora", "full"]
FEWEST_CASES = 3

_PRESETS: dict[str, dict[str, dict[str, Any]]] = {
    # The paper's stride of 1 s and 2 frames a second are those of every window.
    "surgonair": {
        "narrator": {"model": {"id": "chenjoya/LiveCC-7B-Base"}},
        "training": {"tuning": "full", "learning_rate": 2e-5, "context_epochs": 2, "title_epochs": 1, "batch": 1},
    }
}
_RATES = {"lora": 2e-3, "full": 2e-5}
_MOST_STEPS, _MOST_EPOCHS = 10_000_000, 1000
_LABELLED_BY_MODELS = (
    "Its labels come from narration: phases from chapters, steps as a model found them in the speech, and an "
    "instrument or triplet wherever the speaker names it. Unless the recipe added others, its scores are against these."
)


class Training(Settings):
    seed: int = Field(default=0, ge=0, lt=2**63)
    exclude: list[str] = []
    folds: int = Field(default=4, ge=2)
    frames_per_case: int = Field(default=600, ge=1)
    views: int = Field(default=6, ge=1, le=100)
    head_steps: int = Field(default=1000, ge=1, le=_MOST_STEPS)
    narrator_steps: int = Field(default=1200, ge=4, le=_MOST_STEPS)
    tuning: Tuning = "lora"
    learning_rate: float | None = Field(default=None, gt=0, le=1)
    context_epochs: int = Field(default=2, ge=0, le=_MOST_EPOCHS)
    title_epochs: int = Field(default=1, ge=0, le=_MOST_EPOCHS)
    doubt: float = Field(default=0, ge=0, lt=1)
    batch: int = Field(default=2, ge=1, le=1024)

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
        """The preset overrides the file, and the last three override both."""
        if preset and preset not in _PRESETS:
            raise ScrubinError(f"unknown preset {preset!r}; choose {', '.join(_PRESETS)}")
        chosen: dict[str, dict[str, Any]] = {
            "narrator": {"model": model and Pretrained.named(model), "variant": variant},
            "training": {"tuning": tuning},
        }
        if path.suffix.lower() in TABLE_SUFFIXES:
            raise ScrubinError(f"{path}: a table is no recipe; write a TOML file that lists it under [[data]]")
        tables = read_toml(path)
        for name, overrides in (*_PRESETS.get(preset or "", {}).items(), *chosen.items()):
            if isinstance(table := tables.setdefault(name, {}), dict):  # Anything else is refused below.
                table.update({key: value for key, value in overrides.items() if value is not None})
        with reading(path, most_faults=20):
            return cls.model_validate(tables)

    def description(self, cases: list[Case]) -> Description:
        """What the pack says of itself, with every triplet that the labels show made possible."""
        about = self.model_dump(include=set(Description.model_fields))
        about["encoder"]["model"] = self.encoder.model.pinned()
        about["narrator"] |= {"model": self.narrator.model.pinned(), "learned_from": "labels"}
        shown = {each for case in cases for label in case.frames for each in label.activities or ()}
        for instrument, action, target in sorted(shown, key=str):
            if action:
                targets = about["procedure"]["instruments"][instrument]["does"].setdefault(action, [])
                if target and target not in targets:
                    targets.append(target)
        about["trained_on"] = sorted(fingerprint(case_name(case.name)) for case in cases)
        about["tracking"] = "instruments" if self._can_track_instruments(cases) else "pictures"
        if self.corpus:
            about["limits"].append(_LABELLED_BY_MODELS)
        with reading("the recipe, with the labels' triplets added"):
            return Description.model_validate(about)

    def _can_track_instruments(self, cases: list[Case]) -> bool:
        steps = [step for phase in self.procedure.phases.values() for step in phase.steps.values()]
        with_instruments = sum(any(label.present for label in case.frames) for case in cases)
        return not self.corpus and with_instruments >= FEWEST_CASES and all(step.instruments for step in steps)


def has_pretrained_narrator(about: Description) -> bool:
    return about.narrator.model.kind() in DIALECTS


def with_narrator(about: Description, **settings: object) -> Description:
    return about.model_copy(update={"narrator": about.narrator.model_copy(update=settings)})
