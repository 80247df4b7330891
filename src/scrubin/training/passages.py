"""Cuts a stream into training sequences that are laid out as the cache is at inference."""

from collections.abc import Iterable, Iterator
from itertools import repeat
from typing import NamedTuple

from scrubin.decoding.ledger import Ledger
from scrubin.decoding.spans import Kind, Span

IGNORED = -100


class Turn(NamedTuple):
    """One window: what the narrator is given, and what it should say."""

    given: list[Span]
    said: list[Span]


class Passage(NamedTuple):
    spans: list[Span]
    taught: list[int]
    """The spans that the loss falls on."""

    @property
    def targets(self) -> list[int]:
        """The token that should follow each position."""
        tokens: list[int] = []
        for index, span in enumerate(self.spans):
            tokens += span.inputs if index in self.taught else [IGNORED] * len(span)
        return [*tokens[1:], IGNORED]


def passages(opening: Span, turns: Iterable[Turn], ledger: Ledger) -> Iterator[Passage]:
    """Each is the cache just before a trim. What it kept from earlier is context, so each window is taught once."""
    ledger.spans.append(opening)
    taught: list[int] = []
    for given, said in turns:
        if ledger.is_due:
            yield Passage(list(ledger.spans), taught)
            ledger.trim()
            taught = []
        ledger.spans += given
        taught += range(len(ledger.spans), len(ledger.spans) + len(said))
        ledger.spans += said
    if taught:
        yield Passage(ledger.spans, taught)


def count_passages(windows: int, ledger: Ledger) -> int:
    """Where a stream is cut does not depend on what it holds."""
    silent = Turn([Span(Kind.VISION, (), opens_window=True)], [Span(Kind.END, ())])
    return sum(1 for _ in passages(Span(Kind.CONTEXT, ()), repeat(silent, windows), ledger))
