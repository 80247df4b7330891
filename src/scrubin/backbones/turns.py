"""Lays out a pretrained model's conversation as spans."""

import re

from tokenizers import Tokenizer

from scrubin.backbones.backbone import Picture
from scrubin.backbones.dialects import Dialect
from scrubin.decoding.spans import Kind, Span, Tokens
from scrubin.decoding.text import encode, encode_context
from scrubin.errors import ScrubinError

_MARK = re.compile(r"(<[|\w-]+>)")


def _question(title: str | None, is_continuous: bool) -> str:
    if is_continuous:
        return title or "Give a running commentary on this operation."
    return f"{title or 'This is surgical video'}. Say in one short sentence what is happening now."


class Turns:
    def __init__(self, dialect: Dialect, tokenizer: Tokenizer, title: str | None) -> None:
        self._tokenizer, self._dialect = tokenizer, dialect
        self._question = encode_context(tokenizer, _question(title, dialect.is_continuous))
        self._is_first, self._is_open = True, False

    def _spelt(self, kind: Kind, text: str, opens_window: bool = False) -> Span:
        """Only a dialect's own text comes here, so only it can spell a special token."""
        tokens: list[int] = []
        for piece in filter(None, _MARK.split(text)):
            mark = self._tokenizer.token_to_id(piece) if _MARK.fullmatch(piece) else None
            tokens += encode(self._tokenizer, piece) if mark is None else [mark]
        return Span(kind, tuple(tokens), opens_window)

    def opening(self) -> Span:
        return self._spelt(Kind.CONTEXT, self._dialect.opening)

    def show(self, pictures: list[Picture], start: float, end: float) -> list[Span]:
        dialect = self._dialect
        stamp = dialect.stamp.format(start=start, end=end, middle=start + 0.25)
        # The first turn's head is context where its question is, so that the question keeps its turn.
        kind, head = (Kind.VISION, stamp) if self._is_open else (self._asking, dialect.user + stamp)
        spans = [self._spelt(kind, head, opens_window=True)]
        has_grid = self._is_first or not dialect.grid_only_first
        for rows, grid in pictures:
            before, after = (self._spelt(Kind.VISION, text) for text in (dialect.before_picture, dialect.after_picture))
            spans += [before, Span(Kind.VISION, rows, grid=grid if has_grid else None), after]
        self._is_open = True
        return spans

    def ask(self) -> list[Span]:
        asks = self._is_first or not self._dialect.is_continuous
        return [Span(self._asking, self._question if asks else ()), self._spelt(self._asking, self._dialect.reply)]

    def state(self, text: str) -> Span:
        marks = [self._tokenizer.token_to_id(mark) for mark in self._dialect.state_marks]
        if None in marks:
            raise ScrubinError(f"the model's tokenizer lacks {' or '.join(self._dialect.state_marks)}, to mark states")
        return Span(Kind.STATE, (marks[0], *encode(self._tokenizer, text), marks[1]))

    def answer(self, tokens: Tokens) -> Span:
        span = Span(self._asking, tokens + self._spelt(Kind.WORDS, self._dialect.stop).inputs)
        self._is_first = self._is_open = False
        return span

    @property
    def stop_token(self) -> int:
        return int(self._spelt(Kind.WORDS, self._dialect.stop).inputs[0])

    @property
    def _asking(self) -> Kind:
        return Kind.CONTEXT if self._is_first and self._dialect.is_continuous else Kind.WORDS
