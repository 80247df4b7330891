"""What `mine` writes: a line for each utterance, with its triplets."""

from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import Annotated, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict

from scrubin.errors import reading
from scrubin.events import Advice
from scrubin.storage import appearing_whole
from scrubin.textfiles import read_json_lines
from scrubin.times import within_a_case

MOST_UTTERANCES = 500_000

_Item = TypeVar("_Item")
Seconds = Annotated[float, AfterValidator(within_a_case)]


class Mentions(BaseModel):
    """The trainer's own words for each slot, uninflected."""

    model_config = ConfigDict(frozen=True)

    instrument: str | None = None
    action: str | None = None
    target: str | None = None


class Mined(Advice):
    mentions: Mentions = Mentions()

    @property
    def advice(self) -> Advice:
        return Advice(**self.model_dump(exclude={"mentions"}))

    @property
    def untagged(self) -> list[str]:
        """The mentions that the ontology lacks."""
        return [mention for slot, mention in self.mentions if mention and not getattr(self, slot)]

    def has_action_of(self, other: "Mined") -> bool:
        """By its tag, or by the trainer's word where it has none."""
        return (self.action or self.mentions.action) == (other.action or other.mentions.action)


class Remark(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    text: str
    triplets: list[Mined] = []
    case: str | None = None
    video: str | None = None
    """The absolute path of the recording."""
    start: Seconds | None = None
    end: Seconds | None = None
    speaker: str | None = None
    procedure: str | None = None
    task: str | None = None
    phase: str | None = None
    step: str | None = None


def within_limit(utterances: Iterable[_Item]) -> list[_Item]:
    listed = list(islice(utterances, MOST_UTTERANCES + 1))
    if len(listed) > MOST_UTTERANCES:
        raise ValueError(f"more than {MOST_UTTERANCES:,} utterances, the limit for one file")
    return listed


def case_of(path: Path) -> str:
    """A file's name need not be valid text."""
    return path.stem.encode(errors="replace").decode()


def read_remarks(path: str | Path) -> list[Remark]:
    """The lines of a file that `mine` wrote."""
    return list(read_json_lines(Path(path), Remark.model_validate_json))


def write_remarks(path: Path, remarks: Iterable[Remark]) -> None:
    with reading(path), appearing_whole(path) as draft, draft.open("w", encoding="utf-8") as file:
        file.writelines(remark.model_dump_json(ensure_ascii=True) + "\n" for remark in remarks)
