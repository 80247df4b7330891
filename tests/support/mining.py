"""Scores mined triplets against the model-labelled lines in tests/mining/lines."""

import csv
from dataclasses import dataclass, field
from itertools import permutations
from pathlib import Path

LINES = Path(__file__).parents[1] / "mining" / "lines"


def labelled(name):
    """Each line's text and triplets, as (instrument, action, target, polarity)."""
    with (LINES / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        return [(row["text"], _triplets(row["expected"])) for row in csv.DictReader(file)]


def _triplets(cell):
    return [tuple(None if word == "-" else word for word in part.split()) for part in cell.split(";") if part]


@dataclass
class Score:
    """A labelled triplet that was not found is wrong in its polarity and in all three slots."""

    triplets: int = 0
    polarities: int = 0
    slots: int = 0
    filled: int = 0
    filled_right: int = 0
    extra: int = 0
    lost_negations: int = 0
    false_orders: int = 0
    """Lines that give an order, other than a halt or a caution, where they ask for nothing or forbid that action."""
    lines: int = 0
    mistakes: list = field(default_factory=list)

    def add(self, text, expected, mined):
        found = [triplet.gist for triplet in mined]
        self.lines += 1
        self.triplets += len(expected)
        self.extra += max(len(found) - len(expected), 0)
        self.false_orders += any(_is_false_order(each, expected) for each in found)
        for wanted, got in _paired(expected, found):
            right = [bool(got) and a == b for a, b in zip(wanted, got or wanted, strict=True)]
            self.polarities += right[3]
            self.lost_negations += bool(got) and wanted[3] == "dont" and not right[3]
            self.slots += sum(right[:3])
            self.filled += sum(slot is not None for slot in wanted[:3])
            self.filled_right += sum(same and slot is not None for same, slot in zip(right, wanted[:3], strict=False))
        if sorted(expected, key=str) != sorted(found, key=str):
            self.mistakes.append((text, expected, found))

    @property
    def polarity(self):
        return self.polarities / self.triplets

    @property
    def slot_accuracy(self):
        return self.slots / (3 * self.triplets)

    def __str__(self):
        return (
            f"{self.lines} lines, {self.triplets} triplets: polarity {self.polarity:.1%}, "
            f"slots {self.slot_accuracy:.1%}, filled slots {self.filled_right / self.filled:.1%}, "
            f"whole lines {1 - len(self.mistakes) / self.lines:.1%}, {self.extra} extra triplets, "
            f"{self.lost_negations} prohibitions read as orders, {self.false_orders} false orders"
        )


def _is_false_order(triplet, expected):
    _, action, _, polarity = triplet
    asked = [each[1] for each in expected if each[3] == "do"]
    if polarity == "dont" or action in ("stop", "ensure_safety", *asked):
        return False
    return not asked or any(each[1] == action for each in expected)


def _paired(expected, found):
    """Pairs by slots alone, and in order where they tie, so that polarity cannot choose its own partner."""
    candidates = [*found[:7], *[None] * max(len(expected) - len(found), 0)]

    def agreement(order):
        return sum(
            (a == b) * (3 if a else 1)
            for wanted, got in zip(expected, order, strict=True)
            if got
            for a, b in zip(wanted[:3], got[:3], strict=True)
        )

    return zip(expected, max(permutations(candidates, len(expected)), key=agreement), strict=True)


def score(lines, mined):
    result = Score()
    for (text, expected), triplets in zip(lines, mined, strict=True):
        result.add(text, expected, triplets)
    return result
