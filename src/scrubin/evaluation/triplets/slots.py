"""A triplet's three slots, and which spellings of them are one name."""

import re
from collections.abc import Collection, Sequence
from functools import cache

from scrubin.corpus.formats.moments import NULLS
from scrubin.corpus.labels import Names
from scrubin.errors import ScrubinError
from scrubin.events import Advice
from scrubin.procedure import Activity
from scrubin.tables import squeezed

SLOTS = Activity._fields

Slots = tuple[str | None, ...]


class AnyNames(Names):
    """Without a vocabulary, a name is its spelling in lower case, with underscores."""

    def __init__(self) -> None:
        self._known = {}
        self.slots = cache(self._slots)  # A run repeats a few triplets in every window.

    def __call__(self, kind: str, spelling: str) -> str:
        return self._known.setdefault(
            (kind, squeezed(spelling)), re.sub(r"[\W_]+", "_", spelling.casefold()).strip("_")
        )

    def _slots(self, *spellings: str | None) -> Slots:
        return tuple(
            self(slot, each) if each and squeezed(each) not in NULLS else None
            for slot, each in zip(SLOTS, spellings, strict=True)
        )


def slots_in(advice: Sequence[Advice]) -> tuple[Slots, ...]:
    return tuple(dict.fromkeys(each.slots for each in advice if any(each.slots)))


def check_known(labelled: Collection[Slots], predicted: Collection[Slots]) -> None:
    """For when no vocabulary tells a class that was never predicted from one that is spelt in two ways."""
    for at, slot in enumerate(SLOTS):
        if unknown := {each[at] for each in labelled} - {each[at] for each in predicted} - {None}:
            raise ScrubinError(
                f"the {slot} {min(unknown, key=str)!r} is unknown to the predictions; "
                "correct it, predict it once with confidence 0, or name the vocabulary with --pack"
            )


def in_vocabulary(triplet: Slots, names: Names) -> Slots:
    found = tuple(each and names.find(slot, each) for slot, each in zip(SLOTS, triplet, strict=True))
    for slot, spelling, name in zip(SLOTS, triplet, found, strict=True):
        if spelling and not name:
            raise ScrubinError(f"the {slot} {spelling!r} is unknown to the pack; correct it, or make it an alias there")
    return found
