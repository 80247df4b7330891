"""Asks a small language model how well a full stop fits between two stretches of words."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import torch
from tokenizers import Tokenizer
from transformers import AutoModelForCausalLM

from scrubin.speech.loading import load_network, placement_for
from scrubin.speech.models import PUNCTUATOR

_MOST_TOKENS = 40


@cache
def _model() -> tuple[Any, Tokenizer]:
    folder = PUNCTUATOR.folder("tokenizer.json")
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.encode_special_tokens = True  # As text.
    return load_network(AutoModelForCausalLM, folder, placement_for("cpu")), tokenizer


def stop_odds(gaps: Sequence[tuple[str, str]]) -> list[float]:
    """For each text before and after a gap, the log-odds of a full stop there against a comma or nothing."""
    return [odds for first in range(0, len(gaps), 12) for odds in _batch(gaps[first : first + 12])]


@torch.inference_mode()
def _batch(gaps: Sequence[tuple[str, str]]) -> list[float]:
    """A gap is one row: the text before it, then the three ways to go on, masked from each other."""
    network, tokenizer = _model()
    rows = []
    for before, after in gaps:
        row = [(token, 0, place) for place, token in enumerate(tokenizer.encode(f" {before}").ids[-_MOST_TOKENS:])]
        shared = len(row)
        for way, text in enumerate((f". {after[0].upper()}{after[1:]}", f", {after}", f" {after}"), 1):
            row += [
                (token, way, place) for place, token in enumerate(tokenizer.encode(text).ids[:_MOST_TOKENS], shared)
            ]
        rows.append(torch.tensor(row))
    tokens, ways, places = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=4).unbind(-1)
    related = (ways[:, None] == 0) | (ways[:, None] == ways[:, :, None])
    visible = related & (places[:, None] <= places[:, :, None])
    states = network.model(tokens, attention_mask=visible[:, None], position_ids=places, use_cache=False)[0]
    row_of, column = torch.where((ways > 0) & (ways < 4))
    previous = (visible & (places[:, None] == places[:, :, None] - 1))[row_of, column].int().argmax(-1)
    logits = network.lm_head(states[row_of, previous]).float()
    scores = -torch.nn.functional.cross_entropy(logits, tokens[row_of, column], reduction="none")
    totals = torch.zeros(len(rows), 3).index_put_((row_of, ways[row_of, column] - 1), scores, accumulate=True)
    return (totals[:, 0] - totals[:, 1:].logsumexp(-1)).tolist()
