"""Feeds spans to a decoder over a bounded cache."""

import numpy as np

from scrubin.arrays import Floats
from scrubin.errors import ScrubinError
from scrubin.narration.cache import CAPACITY, Decoder, KeyValues
from scrubin.narration.ledger import Ledger
from scrubin.narration.sequence import Kind, Span
from scrubin.narration.weights import Tables


class Stream:
    """The sequence is the ledger's spans and then a draft, which may be revised or dropped until it is committed.

    Nothing runs until logits are asked for, so a window's last tokens share a pass with the next one's vision.
    """

    def __init__(self, decoder: Decoder, tables: Tables, ledger: Ledger) -> None:
        self.ledger = ledger
        self.cache = KeyValues(decoder.shape)
        self._decoder, self._tables = decoder, tables
        self._forward = decoder.over(self.cache)
        self._waiting: list[Floats] = []
        self._draft: tuple[int, ...] = ()
        self._logits: dict[tuple[int, ...], Floats] = {}

    def append(self, span: Span) -> None:
        """Adds context or vision."""
        if self.ledger.is_due:
            computed = self.cache.length
            kept = self.ledger.trim()
            self.cache.keep([position for position in kept if position < computed])
            self._waiting = [self._waiting[position - computed] for position in kept if position >= computed]
        self.ledger.spans.append(span)
        if span.kind is Kind.VISION:
            self._waiting += list(np.asarray(span.inputs) @ self._tables.connector)
        else:
            self._waiting += list(self._decoder.base_embeddings[list(span.inputs)].astype(np.float32))
        self._logits.clear()

    def logits(self, draft: tuple[int, ...] = ()) -> Floats:
        """For the token after `draft`. Ask for the empty draft's before any other's, or not at all."""
        if draft not in self._logits:
            self._revise(draft, fresh=1)
            if self.cache.length + len(self._waiting) > CAPACITY:
                raise ScrubinError(f"the pack's narrator settings need more than {CAPACITY} positions")
            self._logits[draft] = self._tables.output @ self._forward(np.stack(self._waiting))
            self._waiting.clear()
        return self._logits[draft]

    def commit(self, spans: list[Span]) -> None:
        """Ends the draft with what is really said."""
        self._revise(tuple(int(token) for span in spans for token in span.inputs), fresh=0)
        self.ledger.spans += spans
        self._draft = ()
        self._logits.clear()

    def _revise(self, draft: tuple[int, ...], fresh: int) -> None:
        """Keeps what the old draft shares with `draft`, short of its last `fresh` tokens, and queues the rest."""
        shared = 0
        while shared < min(len(self._draft), len(draft) - fresh) and self._draft[shared] == draft[shared]:
            shared += 1
        self.cache.length -= len(self._draft) - shared
        self._waiting += list(self._tables.embeddings[list(draft[shared:])])
        self._draft = draft
