"""Which spans the cache keeps, as in StreamingVLM. There are no tensors here."""

from dataclasses import replace
from typing import NamedTuple

from scrubin.decoding.spans import Kind, Span

SLACK = 8
"""Windows that gather beyond the vision window before a trim, so that the cache is seldom moved."""


class Move(NamedTuple):
    """For each token that stays: its former place in the cache, and the change in its rotary position."""

    kept: list[int]
    shifts: list[int]


class Ledger:
    """Keeps the context, the current state, the latest windows whole, and a longer stretch of text before them."""

    def __init__(self, vision_windows: int, text_tokens: int) -> None:
        self.spans: list[Span] = []
        self._vision_windows, self._text_tokens = vision_windows, text_tokens

    def __len__(self) -> int:
        return sum(map(len, self.spans))

    @property
    def next_position(self) -> int:
        return sum(span.extent for span in self.spans)

    @property
    def is_due(self) -> bool:
        return sum(span.opens_window for span in self.spans) >= self._vision_windows + SLACK

    def trim(self) -> Move:
        """Drops what is too old, and closes up the positions of the rest."""
        openings = [index for index, span in enumerate(self.spans) if span.opens_window]
        recent = openings[-self._vision_windows :][0]
        kept = self._worth_keeping(recent)
        move, start, shift = Move([], []), 0, 0
        for index, span in enumerate(self.spans):
            if index in kept:
                move.kept.extend(range(start, start + len(span)))
                move.shifts.extend([shift] * len(span))
            else:
                shift -= span.extent
            start += len(span)
        self.spans = [
            replace(self.spans[index], opens_window=False) if index < recent else self.spans[index]
            for index in sorted(kept)
        ]
        return move

    def _worth_keeping(self, recent: int) -> set[int]:
        """The spans from `recent` on, and those before it that still matter."""
        kept = {*self._of(Kind.CONTEXT), *self._of(Kind.STATE)[-1:], *range(recent, len(self.spans))}
        room = self._text_tokens
        for index in reversed(range(recent)):
            if self.spans[index].kind in (Kind.STATE, Kind.WORDS) and index not in kept:
                room -= len(self.spans[index])
                if room >= 0:
                    kept.add(index)
        return kept

    def _of(self, kind: Kind) -> list[int]:
        return [index for index, span in enumerate(self.spans) if span.kind is kind]
