"""What scrubin reports. Times are seconds from the source's first frame (for a folder, from number 0)."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal, Self, get_args

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, model_validator

from scrubin.textfiles import read_json_lines

View = Literal["inside", "outside", "blank", "unfamiliar"]
Probability = Annotated[float, Field(ge=0, le=1)]
Box = tuple[float, float, float, float]
"""Left, top, right and bottom, in fractions of the picture."""
Polarity = Literal["do", "dont"]
Intensity = Literal["slight", "normal", "strong"]
Criticality = Literal["low", "medium", "high"]


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Triplet(_Record):
    """An instrument doing something to a target. An idle instrument has no action and no target."""

    instrument: str
    action: str | None
    target: str | None
    confidence: Probability


class Advice(_Record):
    """What a trainer asks for, or forbids. A slot that the trainer leaves unsaid is null."""

    instrument: str | None = None
    action: str | None = None
    target: str | None = None
    polarity: Polarity
    intensity: Intensity = "normal"
    """How much of the action: "a little", or "firmly"."""
    criticality: Criticality = "medium"
    """What is at stake: polish, good technique, or harm."""

    @property
    def slots(self) -> tuple[str | None, str | None, str | None]:
        return self.instrument, self.action, self.target

    @property
    def gist(self) -> tuple[str | None, str | None, str | None, Polarity]:
        """Two pieces of advice with the same gist differ only in degree."""
        return *self.slots, self.polarity

    @property
    def urgency(self) -> int:
        return get_args(Criticality).index(self.criticality)


class Evidence(_Record):
    """Why a piece of advice was given."""

    source: Literal["playbook", "learned"]
    start: float
    end: float
    """The stretch of video that it rests on."""
    phase: str | None = None
    step: str | None = None
    triplets: list[Triplet] = []
    """What was observed, not what is advised."""
    box: Box | None = None
    motion: dict[str, float] = {}
    point: str | None = None
    """The playbook's teaching point."""
    citation: str | None = None
    worded_by: str | None = None
    """The text model, if its sentence was kept."""
    authorship: str = ""
    """Who wrote the advice, and whether anyone has reviewed it."""


class _Event(_Record):
    type: str
    start: float = Field(ge=0)
    end: float

    @model_validator(mode="after")
    def _runs_forward(self) -> Self:
        if self.end < self.start:
            raise ValueError("an event cannot end before it starts")
        return self


class Observation(_Event):
    """What one window shows. Everything but `view` is empty unless the view is `inside`."""

    type: Literal["observation"] = "observation"
    view: View
    phases: dict[str, Probability] = {}
    steps: dict[str, Probability] = {}
    """Only from a pack that learned its steps."""
    instruments: dict[str, Probability] = {}
    boxes: dict[str, Box] = {}
    """For each instrument that is seen."""
    triplets: list[Triplet] = []
    """Candidates, most likely first, down to a confidence of 0.005."""


class State(_Event):
    """A change of phase or step."""

    type: Literal["state"] = "state"
    phase: str | None
    step: str | None
    confidence: Probability


class Words(_Event):
    type: Literal["words"] = "words"
    text: str
    grounded: bool = True
    """False when a model spoke without a pack, so that nothing held it to the evidence."""


class Feedback(_Event):
    """A piece of advice."""

    type: Literal["feedback"] = "feedback"
    text: str
    triplet: Advice
    confidence: Probability
    evidence: Evidence


class Gap(_Event):
    """A stretch that was not seen."""

    type: Literal["gap"] = "gap"
    reason: str


class Summary(_Event):
    """The last event. `complete` is false when the run was stopped before the source ended."""

    type: Literal["summary"] = "summary"
    case: str
    complete: bool
    video_seconds: float
    compute_seconds: float
    latency_p50: float | None
    latency_p99: float | None
    pack: str | None
    pack_version: str | None
    pack_hash: str | None
    simulated: bool = False
    """Whether the pack learned from drawn cases."""
    trained_on_case: bool = False
    """Whether the pack was trained on a case of this name."""
    models: dict[str, str]
    runtime: str
    device: str
    scrubin_version: str


Event = Observation | State | Words | Feedback | Gap | Summary

_EVENT: TypeAdapter[Event] = TypeAdapter(Annotated[Event, Field(discriminator="type")])
parse_event = _EVENT.validate_json


def read_events(path: str | Path) -> Iterator[Event]:
    """The events of a file that `watch` wrote."""
    return read_json_lines(Path(path), parse_event)
