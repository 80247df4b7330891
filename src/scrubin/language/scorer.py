"""Runs a decoder over token sequences, computing only what each does not share with the one before."""

import numpy as np

from scrubin.arrays import Floats
from scrubin.decoding.cache import Decoder
from scrubin.decoding.spans import Tokens, shared_length
from scrubin.decoding.tuned import TunedCache
from scrubin.errors import ScrubinError

_PIECE = 256  # Attention's scratch memory grows with the tokens in one pass.


class Scorer:
    def __init__(self, decoder: Decoder) -> None:
        self.capacity, self._cache = decoder.capacity - 1, decoder.new_cache()
        self._held: Tokens = ()
        self.computed = 0
        """How many tokens have gone through the model."""

    def logits(self, tokens: Tokens) -> Floats:
        """For the token after `tokens`."""
        self._hold(tokens, len(tokens) - 1)
        while len(self._held) < len(tokens):
            logits = self._append(tokens[len(self._held) :][:_PIECE])
        return logits

    def log_likelihood(self, tokens: Tokens, start: int) -> float:
        """Of `tokens[start:]`, given those before."""
        if start >= len(tokens):
            return 0.0
        self._hold(tokens, start - 1)
        if len(self._held) < start - _PIECE:
            self.logits(tokens[: start - 1])
        if isinstance(self._cache, TunedCache):  # Single steps are cheap on a GPU, and dear here.
            fresh = tokens[len(self._held) : -1]
            rows = self._cache.forward_last(len(tokens) - start, [fresh])
            self._note(fresh)
        else:
            rows = np.stack([self.logits(tokens[:end]) for end in range(start, len(tokens))])
        rows = rows - rows.max(axis=1, keepdims=True)
        return float((rows[np.arange(len(rows)), tokens[start:]] - np.log(np.exp(rows).sum(axis=1))).sum())

    def _hold(self, tokens: Tokens, at_most: int) -> None:
        if len(tokens) > self.capacity:
            raise ScrubinError(f"a prompt of {len(tokens)} tokens is past the text model's limit of {self.capacity}")
        self._held = self._held[: min(shared_length(self._held, tokens), at_most)]
        self._cache.length = len(self._held)

    def _append(self, tokens: Tokens) -> Floats:
        logits = self._cache.forward([tokens], len(self._held) + np.arange(len(tokens)))
        self._note(tokens)
        return logits

    def _note(self, tokens: Tokens) -> None:
        self._held += tokens
        self.computed += len(tokens)
