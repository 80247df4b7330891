"""The decoder on ONNX Runtime, which reads and writes the cache in place."""

from pathlib import Path

import numpy as np
from onnxruntime import OrtValue

from scrubin.arrays import Floats
from scrubin.narration.cache import Forward, KeyValues, Shape
from scrubin.runtime import open_session

GRAPH, EMBEDDINGS = "decoder.onnx", "embeddings.npy"


class TunedDecoder:
    def __init__(self, prepared: Path) -> None:
        self.shape = Shape.of(prepared)
        self.base_embeddings: Floats = np.load(prepared / EMBEDDINGS, mmap_mode="r")
        self._session = open_session(prepared / GRAPH)

    def over(self, cache: KeyValues) -> Forward:
        binding = self._session.io_binding()
        binding.bind_output("hidden")
        for part, layers in (("keys", cache.keys), ("values", cache.values)):
            for layer, array in enumerate(layers):
                shared = OrtValue.ortvalue_from_numpy(array)
                binding.bind_ortvalue_input(f"{part}{layer}", shared)
                binding.bind_ortvalue_output(f"new_{part}{layer}", shared)

        def forward(embeddings: Floats) -> Floats:
            cache.length += len(embeddings)
            hidden = np.empty((1, *embeddings.shape), np.float32)
            inputs = {
                "embeddings": np.ascontiguousarray(embeddings[None], np.float32),
                "length": np.array([cache.length], np.int32),
                "last_position": np.array([cache.length - 1], np.int32),
            }
            for name, array in inputs.items():
                binding.bind_cpu_input(name, array)
            binding.bind_ortvalue_output("hidden", OrtValue.ortvalue_from_numpy(hidden))
            self._session.run_with_iobinding(binding)
            return np.asarray(hidden[0, -1])

        return forward
