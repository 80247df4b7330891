"""Text to tokens, such that text always stays text."""

from pathlib import Path

from tokenizers import Tokenizer

from scrubin.decoding.spans import Tokens
from scrubin.errors import ScrubinError, reading

LONGEST_CONTEXT = 128


def load_tokenizer(folder: Path) -> Tokenizer:
    with reading(folder / "tokenizer.json", Exception):  # The library raises plain exceptions.
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.encode_special_tokens = True  # A title that spells a chat token is split like any other text.
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return tokenizer


def encode(tokenizer: Tokenizer, text: str) -> Tokens:
    return tuple(tokenizer.encode(text, add_special_tokens=False).ids)


def encode_context(tokenizer: Tokenizer, text: str) -> Tokens:
    # The cut spares the tokenizer a huge text, and leaves far more than can fit.
    tokens = encode(tokenizer, text[: 1000 * LONGEST_CONTEXT].encode(errors="replace").decode())
    if len(tokens) > LONGEST_CONTEXT:
        raise ScrubinError(f"the title is too long: the limit is {LONGEST_CONTEXT} tokens, or about 80 words")
    return tokens
