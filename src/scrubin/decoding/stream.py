"""Feeds spans to a decoder over a bounded cache."""

from collections.abc import Callable

import numpy as np

from scrubin.arrays import Floats, Indices
from scrubin.decoding.cache import Decoder
from scrubin.decoding.ledger import Ledger
from scrubin.decoding.spans import Chunk, Kind, Span, Tokens, shared_length
from scrubin.errors import ScrubinError


class Stream:
    """The sequence is the ledger's spans and then a draft, which may be revised or dropped until it is committed.

    Nothing runs until logits are asked for, so a window's last tokens share a pass with the next one's vision.
    """

    def __init__(
        self, decoder: Decoder, ledger: Ledger, embed: Callable[[Span], Chunk] = lambda span: span.inputs
    ) -> None:
        self.ledger, self.cache = ledger, decoder.new_cache()
        self._capacity, self._embed = decoder.capacity, embed
        self._waiting: list[tuple[Chunk, Indices]] = []
        self._draft: Tokens = ()
        self._logits: dict[Tokens, Floats] = {}

    def append(self, *spans: Span) -> None:
        for span in spans:
            if span.opens_window and self.ledger.is_due:
                if self._waiting:
                    self._run()
                self.cache.move(self.ledger.trim())
            self._queue(span, self.ledger.next_position)
            self.ledger.spans.append(span)
        self._logits.clear()

    def logits(self, draft: Tokens = ()) -> Floats:
        """For the token after `draft`. Ask for the empty draft's before any other's, or not at all."""
        if draft not in self._logits:
            self._revise(draft, fresh=1)
            self._logits[draft] = self._run()
        return self._logits[draft]

    def commit(self, *spans: Span) -> None:
        """Ends the draft with what is really said."""
        self._revise(tuple(token for span in spans for token in span.inputs), fresh=0)
        self.ledger.spans += filter(None, spans)
        self._draft = ()
        self._logits.clear()

    def _queue(self, span: Span, position: int) -> None:
        if span:
            self._waiting.append((self._embed(span), span.positions(position)))

    def _run(self) -> Floats:
        chunks, positions = [chunk for chunk, _ in self._waiting], np.hstack([each for _, each in self._waiting])
        if self.cache.length + positions.shape[1] >= self._capacity:
            raise ScrubinError(f"the narrator's windows need more than its cache's {self._capacity} positions")
        self._waiting.clear()
        return self.cache.forward(chunks, positions)

    def _revise(self, draft: Tokens, fresh: int) -> None:
        """Keeps what the old draft shares with `draft`, short of its last `fresh` tokens, and queues the rest."""
        shared = shared_length(self._draft, draft[: max(0, len(draft) - fresh)])
        self.cache.length -= len(self._draft) - shared
        self._queue(Span(Kind.WORDS, draft[shared:]), self.ledger.next_position + shared)
        self._draft = draft
