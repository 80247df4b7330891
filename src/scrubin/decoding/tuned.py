"""The decoder on ONNX Runtime, which reads and writes the cache in place."""

import json
import math
import mmap
from pathlib import Path

import numpy as np
from onnxruntime import InferenceSession, OrtValue

from scrubin.arrays import Floats, Indices
from scrubin.decoding.cache import Shape, close_up
from scrubin.decoding.ledger import Move
from scrubin.decoding.spans import Chunk, Tokens
from scrubin.runtime import loading_prepared, open_session

GRAPH, TABLE, SHAPE = "decoder.onnx", "embeddings.npy", "shape.json"
WANTED = "wanted"
CAPACITY = 8192
"""Of every decoder's cache, in tokens. Far above what a ledger keeps. Pages that are never written take no memory."""


class TunedDecoder:
    capacity = CAPACITY

    def __init__(self, prepared: Path) -> None:
        with loading_prepared(prepared):
            self.shape = Shape(**json.loads((prepared / SHAPE).read_bytes()))
            self._table = np.load(prepared / TABLE, mmap_mode="r")
        self._session = open_session(prepared / GRAPH)

    def embed(self, tokens: Tokens) -> Floats:
        return np.asarray(self._table[list(tokens)], np.float32)

    def new_cache(self) -> "TunedCache":
        return TunedCache(self, self._session)


class TunedCache:
    def __init__(self, decoder: TunedDecoder, session: InferenceSession) -> None:
        self.length = 0
        self._decoder, self._session, shape = decoder, session, decoder.shape
        # Anonymous memory, not NumPy's own: that asks for huge pages, and a token would then touch 2 MB of each head.
        dimensions = (2, shape.layers, 1, shape.key_heads, CAPACITY, shape.head_width)
        memory = mmap.mmap(-1, math.prod(dimensions) * np.dtype(np.float32).itemsize)
        self.keys, self.values = np.frombuffer(memory, np.float32).reshape(dimensions)
        self._vocabulary: int = session.get_outputs()[0].shape[-1]
        self._scores_text = any(each.name == WANTED for each in session.get_inputs())
        self._binding = session.io_binding()
        for part, layers in (("keys", self.keys), ("values", self.values)):
            for layer, array in enumerate(layers):
                shared = OrtValue.ortvalue_from_numpy(array)  # As input and output, so that attention only appends.
                self._binding.bind_ortvalue_input(f"{part}{layer}", shared)
                self._binding.bind_ortvalue_output(f"new_{part}{layer}", shared)

    def forward(self, chunks: list[Chunk], positions: Indices) -> Floats:
        """The graph numbers its tokens itself, so it serves models whose tokens all stand in a line."""
        return self.forward_last(1, chunks).flatten()

    def forward_last(self, count: int, chunks: list[Chunk]) -> Floats:
        """The logits after each of the last `count` tokens. More than one needs a graph that scores text."""
        rows = np.concatenate([self._decoder.embed(chunk) if isinstance(chunk, tuple) else chunk for chunk in chunks])
        self.length += len(rows)
        inputs: dict[str, Floats | Indices] = {
            "embeddings": np.ascontiguousarray(rows[None], np.float32),
            "length": np.array([self.length], np.int32),
            "last_position": np.array([self.length - 1], np.int32),
        }
        if self._scores_text:
            inputs[WANTED] = np.arange(-count, 0, dtype=np.int64)
        logits = np.empty((1, count, self._vocabulary), np.float32)
        self._binding.bind_ortvalue_output("logits", OrtValue.ortvalue_from_numpy(logits))
        for name, array in inputs.items():
            self._binding.bind_cpu_input(name, array)
        self._session.run_with_iobinding(self._binding)
        return logits.reshape(count, -1)

    def move(self, move: Move) -> None:
        cos, sin = self._decoder.shape.rotation(np.array(move.shifts))
        for keys, values in zip(self.keys, self.values, strict=True):
            close_up(keys, values, move.kept, cos, sin)
        self.length = len(move.kept)
