"""Decoding that can only spell a schema's JSON, or one of a few choices."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from llguidance import LLMatcher, LLTokenizer
from llguidance.numpy import allocate_token_bitmask, apply_token_bitmask_inplace, fill_next_token_bitmask

from scrubin.arrays import softmax
from scrubin.decoding.spans import Tokens
from scrubin.errors import ScrubinError
from scrubin.language.scorer import Scorer


def write_json(
    scorer: Scorer, vocabulary: LLTokenizer, opening: Tokens, schema: dict[str, Any], longest: int
) -> str | None:
    """Greedy. Tokens that the schema forces are not sampled: they share a pass with the token before them."""
    grammar = LLMatcher.grammar_from_json_schema(
        schema, overrides={"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}
    )
    matcher = LLMatcher(vocabulary, grammar, log_level=0)
    if matcher.is_error():
        raise ScrubinError(f"a reply cannot be held to this schema: {matcher.get_error().splitlines()[0]}")
    mask = allocate_token_bitmask(1, vocabulary.vocab_size)
    reply: list[int] = []
    while not matcher.is_stopped():
        if len(reply) >= longest:
            return None
        if not (tokens := matcher.compute_ff_tokens()):
            logits = scorer.logits((*opening, *reply)).astype(np.float32)
            fill_next_token_bitmask(matcher, mask)
            apply_token_bitmask_inplace(logits, mask)
            tokens = [int(logits.argmax())]
        matcher.consume_tokens(tokens)
        reply += tokens
    return (
        None if matcher.is_error() else vocabulary.decode_str([each for each in reply if each != vocabulary.eos_token])
    )


def chances(scorer: Scorer, opening: Tokens, spellings: Sequence[Tokens]) -> list[float]:
    """Each spelling ends with the end token. The model runs only where spellings part."""
    found = [1.0] * len(spellings)
    forks: list[tuple[int, list[int]]] = [(0, list(range(len(spellings))))]
    while forks:
        depth, members = forks.pop()
        branches: dict[int, list[int]] = {}
        for member in members:
            if depth < len(spellings[member]):
                branches.setdefault(spellings[member][depth], []).append(member)
        if len(branches) > 1:
            logits = scorer.logits(opening + spellings[members[0]][:depth])
            for share, branch in zip(softmax(logits[list(branches)].astype(float)), branches.values(), strict=True):
                for member in branch:
                    found[member] *= float(share)
        forks += [(depth + 1, branch) for branch in branches.values() if len(branch) > 1]
    return found
