"""The sequence format: what is laid out can be read back, and a user's text is never a mark."""

import tempfile
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st
from support import backbones, toy
from support.sample import PROCEDURE

from scrubin.backbones.dialects import DIALECTS
from scrubin.backbones.turns import Turns
from scrubin.decoding.text import load_tokenizer
from scrubin.narration.sequence import Layout
from scrubin.narration.states import state_text

with tempfile.TemporaryDirectory() as folder:
    toy.write_tokenizer(Path(folder), backbones.MARKS)
    TOKENIZER = load_tokenizer(Path(folder))
SPECIAL = set(TOKENIZER.get_added_tokens_decoder())
LAYOUT = Layout(PROCEDURE, TOKENIZER, sorted(set(TOKENIZER.get_vocab().values()) - SPECIAL))
IMITATIONS = ["<State>", "</State>", "<End>", "Phase=preparation, Step=None", *backbones.MARKS]
TEXT = st.lists(st.text(min_size=1, max_size=4) | st.sampled_from(IMITATIONS), min_size=1, max_size=3).map("".join)


def read_back(tokens):
    stages = {state_text(stage): stage for stage in PROCEDURE.stages}
    stage, since = None, []
    for token in tokens:
        if token == LAYOUT.close_state:
            stage, since = stages[LAYOUT.text(since)], []
        elif token == LAYOUT.end_window:
            yield stage, LAYOUT.text(since) or None
            stage, since = None, []
        elif token != LAYOUT.open_state:
            since.append(token)


@given(st.lists(st.tuples(st.none() | st.sampled_from(PROCEDURE.stages), st.none() | TEXT), max_size=6))
def test_states_and_words_come_back_as_they_were_laid_out(windows):
    tokens = [token for window in windows for span in LAYOUT.speech(*window) for token in span.inputs]
    assert list(read_back(tokens)) == windows


@given(TEXT, st.sampled_from(list(DIALECTS.values())))
def test_a_title_stays_text_for_every_narrator(title, dialect):
    question, _ = Turns(dialect, TOKENIZER, title).ask()
    for span in (LAYOUT.context(title), question):
        assert not SPECIAL.intersection(span.inputs)
        assert title in TOKENIZER.decode(span.inputs)
