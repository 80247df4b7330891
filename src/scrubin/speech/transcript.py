"""What was said and when, in seconds from the video's first frame."""

from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from scrubin.errors import ScrubinError
from scrubin.times import LONGEST_CASE

Seconds = Annotated[float, Field(ge=0, le=LONGEST_CASE + 1)]
"""A time within a case. The spare second is for rounding."""


class NoSpeech(ScrubinError):  # noqa: N818
    """The file is sound, but nobody speaks in it."""


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Word(_Frozen):
    """`text` carries its punctuation and no white space."""

    text: str
    start: Seconds
    end: Seconds

    @model_validator(mode="after")
    def _runs_forwards(self) -> Self:
        if self.end < self.start:
            raise ValueError(f"{self.text!r} ends before it starts")
        return self


class Sentence(_Frozen):
    """`log_probability` is the recogniser's mean over the sentence's tokens, where it is known."""

    words: list[Word] = Field(min_length=1)
    log_probability: float | None = None
    speaker: str | None = None

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    @property
    def start(self) -> float:
        return self.words[0].start

    @property
    def end(self) -> float:
        return self.words[-1].end


class Dropped(_Frozen):
    """Text that was not speech, such as a recogniser's loop."""

    start: float
    end: float
    text: str
    reason: str


class Transcript(_Frozen):
    sentences: list[Sentence]
    dropped: list[Dropped] = []
    language: str | None = None
