"""The words of `english.toml`, and the roles that they play in a remark."""

from enum import StrEnum, auto
from functools import cache
from itertools import product
from pathlib import Path
from typing import Literal, NamedTuple

from scrubin.mining.words import Phrase, phrase_of
from scrubin.textfiles import read_toml

Slot = Literal["instruments", "actions", "targets"]
SLOTS: tuple[Slot, ...] = ("instruments", "actions", "targets")


class Role(StrEnum):
    ACTION = auto()
    INSTRUMENT = auto()
    TARGET = auto()
    UNKNOWN = auto()

    NEGATOR = auto()
    WITHOUT = auto()
    NO = auto()  # Forbids in "no pulling", but not in "no, pull".
    CEASE = auto()  # Forbids only an activity that follows: "stop pulling".
    RELUCTANCE = auto()  # Cancels a negator: "don't be afraid to".
    VETO = auto()
    NOT_YET = auto()
    COMPLAINT = auto()
    LACK = auto()

    # Who is said to act, and in what mood.
    INVITATION = auto()
    ORDER = auto()
    QUERY = auto()  # Waits for a yes or a no: "should you cut it".
    DOING = auto()
    FUTURE = auto()
    WARNING = auto()
    OMISSION = auto()
    OTHER = auto()
    MODAL = auto()
    IDLE = auto()

    # What joins a clause to the one before.
    PAUSE = auto()
    END = auto()
    QUESTION = auto()
    BOUNDARY = auto()
    CONJUNCTION = auto()
    ALTERNATIVE = auto()
    CONSEQUENCE = auto()
    CONDITION = auto()
    ALONG = auto()
    SUBORDINATE = auto()
    REPAIR = auto()
    SECOND_THOUGHT = auto()

    TO = auto()
    DETERMINER = auto()
    PRONOUN = auto()
    LANDMARK = auto()  # What follows says where, not what: "next to the ureter".
    PRAISE = auto()
    SLIGHT = auto()
    STRONG = auto()
    URGENT = auto()
    HESITATION = auto()
    FILLER = auto()
    SOCIAL = auto()


class English(NamedTuple):
    cues: dict[Phrase, Role]
    lists: dict[str, frozenset[Phrase]]
    opposites: dict[Phrase, Phrase]
    kinds: dict[Phrase, frozenset[str]]
    """The lists under `[actions]` that each action is in."""
    synonyms: dict[Slot, list[list[Phrase]]]


def _phrases(listed: str) -> list[Phrase]:
    patterns = ([word.split("/") for word in entry.split()] for entry in listed.split(","))
    return [phrase_of(" ".join(words)) for pattern in patterns for words in product(*pattern)]


@cache
def english() -> English:
    data = read_toml(Path(__file__).with_suffix(".toml"))
    kinds: dict[Phrase, frozenset[str]] = {}
    for kind, listed in data["actions"].items():
        for phrase in _phrases(listed):
            kinds[phrase] = kinds.get(phrase, frozenset()) | {kind}
    return English(
        {phrase: Role(role) for role, listed in data["cues"].items() for phrase in _phrases(listed)},
        {name: frozenset(_phrases(listed)) for name, listed in data["lists"].items()},
        {phrase_of(one): phrase_of(other) for one, other in data["opposites"].items()},
        kinds,
        {slot: [_phrases(group) for group in data["synonyms"][slot]] for slot in SLOTS},
    )
