"""Asks a small language model how well a full stop fits between two stretches of words."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import torch
from tokenizers import Tokenizer
from transformers import AutoModelForCausalLM

from scrubin.devices import Placement
from scrubin.speech.loading import load_network
from scrubin.speech.models import PUNCTUATOR

_MOST_TOKENS = 40
_BATCH = 12
_BEFORE, _PADDING = 0, 4  # The parts of a row; 1 to 3 are the ways to go on.


@cache
def _model() -> tuple[Any, Tokenizer]:
    folder = PUNCTUATOR.folder("tokenizer.json")
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.encode_special_tokens = True  # As text.
    return load_network(AutoModelForCausalLM, folder, Placement.fastest("cpu")), tokenizer


def stop_odds(gaps: Sequence[tuple[str, str]]) -> list[float]:
    """For each text before and after a gap, the log-odds of a full stop there against a comma or nothing."""
    return [odds for first in range(0, len(gaps), _BATCH) for odds in _batch(gaps[first : first + _BATCH])]


def _row(tokenizer: Tokenizer, before: str, after: str) -> torch.Tensor:
    """The text before a gap, then the three ways to go on. Each token comes with its part and its position."""
    shared = tokenizer.encode(f" {before}").ids[-_MOST_TOKENS:]
    row = [(token, _BEFORE, place) for place, token in enumerate(shared)]
    for way, text in enumerate((f". {after[0].upper()}{after[1:]}", f", {after}", f" {after}"), 1):
        tokens = tokenizer.encode(text).ids[:_MOST_TOKENS]
        row += [(token, way, place) for place, token in enumerate(tokens, len(shared))]
    return torch.tensor(row)


@torch.inference_mode()
def _batch(gaps: Sequence[tuple[str, str]]) -> list[float]:
    """The ways to go on are masked from each other, so that one pass scores all three."""
    network, tokenizer = _model()
    rows = [_row(tokenizer, before, after) for before, after in gaps]
    tokens, ways, places = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=_PADDING).unbind(-1)
    related = (ways[:, None] == _BEFORE) | (ways[:, None] == ways[:, :, None])
    visible = related & (places[:, None] <= places[:, :, None])
    states = network.model(tokens, attention_mask=visible[:, None], position_ids=places, use_cache=False)[0]
    row_of, column = torch.where((ways != _BEFORE) & (ways != _PADDING))
    previous = (visible & (places[:, None] == places[:, :, None] - 1))[row_of, column].int().argmax(-1)
    logits = network.lm_head(states[row_of, previous]).float()
    scores = -torch.nn.functional.cross_entropy(logits, tokens[row_of, column], reduction="none")
    totals = torch.zeros(len(rows), 3).index_put_((row_of, ways[row_of, column] - 1), scores, accumulate=True)
    return (totals[:, 0] - totals[:, 1:].logsumexp(-1)).tolist()
