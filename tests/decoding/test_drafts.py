"""The stream's bookkeeping against a plain list, with a cache that only remembers what it was given."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from scrubin.decoding.ledger import Ledger
from scrubin.decoding.spans import Kind, Span
from scrubin.decoding.stream import Stream

TOKENS = st.lists(st.integers(0, 2), max_size=4).map(tuple)
WINDOW = st.tuples(TOKENS.filter(len), st.lists(TOKENS, max_size=4), st.sampled_from([Kind.WORDS, Kind.STATE]), TOKENS)


class Remembering:
    """Its logits are every token that it holds, each with its position."""

    capacity = 200

    def __init__(self):
        self.length, self._held = 0, []

    def new_cache(self):
        return self

    def forward(self, chunks, positions):
        self._held[self.length :] = zip([token for chunk in chunks for token in chunk], positions[0], strict=True)
        self.length = len(self._held)
        return np.array(self._held)

    def move(self, move):
        self._held = [(self._held[at][0], self._held[at][1] + shift) for at, shift in zip(*move, strict=True)]
        self.length = len(self._held)


@given(st.lists(WINDOW, min_size=12, max_size=30), st.integers(1, 3), st.integers(0, 9))
def test_the_model_always_sees_what_is_kept_and_the_draft_at_contiguous_positions(windows, vision_windows, text_tokens):
    stream = Stream(Remembering(), Ledger(vision_windows, text_tokens))
    stream.append(Span(Kind.CONTEXT, (7, 8)))
    for vision, drafts, kind, said in windows:
        stream.append(Span(Kind.VISION, vision, opens_window=True))
        kept = [token for span in stream.ledger.spans for token in span.inputs]
        for draft in [(), *drafts] if drafts else []:
            assert stream.logits(draft).tolist() == [[token, at] for at, token in enumerate([*kept, *draft])]
        stream.commit(Span(kind, said))
