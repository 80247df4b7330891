import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from scrubin.decoding.ledger import SLACK, Ledger
from scrubin.decoding.spans import Kind, Span

WINDOW = st.tuples(st.integers(1, 6), st.sampled_from([0] * 9 + [12]), st.sampled_from([0, 0, 5, 9]))


@given(st.lists(WINDOW, min_size=20, max_size=120))
def test_the_ledger_is_bounded_and_keeps_context_state_and_the_latest_windows(windows):
    ledger, tokens, count = Ledger(vision_windows=2, text_tokens=20), [], 0

    def add(kind, length):
        nonlocal count
        span = Span(kind, tuple(range(count, count + length)), opens_window=kind is Kind.VISION)
        count += length
        ledger.spans.append(span)
        tokens.extend(span.inputs)
        return span

    context, state, visions = add(Kind.CONTEXT, 4), None, []
    for vision, state_length, words in windows:
        if ledger.is_due:
            tokens[:] = [tokens[position] for position in ledger.trim().kept]
            assert [span for span in ledger.spans if span.kind is Kind.VISION] == visions[-2:]
        visions.append(add(Kind.VISION, vision))
        state = add(Kind.STATE, state_length) if state_length else state
        if words:
            add(Kind.WORDS, words)
        add(Kind.END, 1)
        assert tokens == [token for span in ledger.spans for token in span.inputs] == sorted(tokens)
        assert ledger.spans[0] == context
        assert state is None or state in ledger.spans
        assert len(ledger) <= 4 + 12 + 20 + (2 + SLACK) * (6 + 12 + 9 + 1)


def test_text_outlives_vision():
    ledger = Ledger(vision_windows=1, text_tokens=4)
    for window in range(5):
        ledger.spans += [
            Span(Kind.VISION, (0,), opens_window=True),
            Span(Kind.WORDS, (window, window)),
            Span(Kind.END, (9,)),
        ]
    ledger.trim()
    assert [span.inputs for span in ledger.spans] == [(2, 2), (3, 3), (0,), (4, 4), (9,)]


def test_a_picture_closes_up_by_its_extent_not_its_length():
    ledger, grid = Ledger(vision_windows=1, text_tokens=9), np.indices((1, 2, 3)).reshape(3, -1)
    for _ in range(2):
        ledger.spans += [Span(Kind.VISION, np.zeros((6, 4)), True, grid), Span(Kind.WORDS, (7,))]
    assert ledger.trim() == ([6, *range(7, 14)], [-3] * 8)
    assert ledger.next_position == 1 + 3 + 1
