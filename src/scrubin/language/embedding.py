"""Sentence embeddings on ONNX Runtime, so that a caller needs no PyTorch."""

from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np
from onnxruntime import InferenceSession
from tokenizers import Tokenizer

from scrubin.arrays import Floats
from scrubin.decoding.text import load_tokenizer
from scrubin.hub import Pretrained
from scrubin.language.questions import encodable
from scrubin.runtime import open_session

MODEL = Pretrained(id="Xenova/all-MiniLM-L6-v2", revision="751bff37182d3f1213fa05d7196b954e230abad9")
"""The ONNX export of sentence-transformers/all-MiniLM-L6-v2."""
WIDTH, _LONGEST, _BATCH = 384, 256, 32


@cache
def _tokenizer() -> Tokenizer:
    tokenizer = load_tokenizer(MODEL.file("tokenizer.json").parent)
    tokenizer.enable_truncation(_LONGEST)
    tokenizer.enable_padding()
    return tokenizer


@cache
def _session() -> InferenceSession:
    return open_session(MODEL.file("onnx/model.onnx"))


@cache
def everyday_words() -> Mapping[str, int]:
    """The 20,000 or so English words that the model knows whole, each with its rank by frequency."""
    vocabulary = _tokenizer().get_vocab()
    words = sorted((word for word in vocabulary if word.isascii() and word.isalpha()), key=vocabulary.__getitem__)
    return {word: rank for rank, word in enumerate(words)}


class Embedder:
    """Gives a unit row for each text, from its first 256 tokens. The model loads on first use, once in a process."""

    name = str(MODEL)

    def __call__(self, texts: Sequence[str]) -> Floats:
        rows = np.empty((len(texts), WIDTH), np.float32)
        by_length = sorted(range(len(texts)), key=lambda index: len(texts[index]))
        for start in range(0, len(texts), _BATCH):
            batch = by_length[start : start + _BATCH]
            encoded = _tokenizer().encode_batch([encodable(texts[index]) for index in batch])
            ids = np.array([each.ids for each in encoded], np.int64)
            mask = np.array([each.attention_mask for each in encoded], np.int64)
            hidden = _session().run(None, {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids})[0]
            rows[batch] = (hidden * mask[..., None].astype(np.float32)).sum(axis=1)
        return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True))
