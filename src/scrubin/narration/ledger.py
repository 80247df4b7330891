"""Which spans the cache keeps, as in StreamingVLM. There are no tensors here."""

from scrubin.narration.sequence import Kind, Span

_SLACK = 3  # Vision grows to this many times its window before a trim, so that the cache is seldom moved.


class Ledger:
    """Keeps the context, the current state, the latest windows whole, and a longer stretch of text before them."""

    def __init__(self, vision_windows: int, text_tokens: int) -> None:
        self.spans: list[Span] = []
        self._vision_windows, self._text_tokens = vision_windows, text_tokens

    def __len__(self) -> int:
        return sum(map(len, self.spans))

    @property
    def is_due(self) -> bool:
        return len(self._starts(Kind.VISION)) >= _SLACK * self._vision_windows

    def trim(self) -> list[int]:
        """Drops what is too old, and returns the former position of each token that stays."""
        recent = self._starts(Kind.VISION)[-self._vision_windows :][0]
        kept = {*self._starts(Kind.CONTEXT), *self._starts(Kind.STATE)[-1:], *range(recent, len(self.spans))}
        room = self._text_tokens
        for index in reversed(range(recent)):
            if self.spans[index].kind in (Kind.STATE, Kind.WORDS) and index not in kept:
                room -= len(self.spans[index])
                if room >= 0:
                    kept.add(index)
        positions: list[int] = []
        start = 0
        for index, span in enumerate(self.spans):
            if index in kept:
                positions += range(start, start + len(span))
            start += len(span)
        self.spans = [self.spans[index] for index in sorted(kept)]
        return positions

    def _starts(self, kind: Kind) -> list[int]:
        return [index for index, span in enumerate(self.spans) if span.kind is kind]
