"""The decoder on transformers' own model in float32: the reference for the tuned path."""

from pathlib import Path

import numpy as np
import torch
from transformers import DynamicCache, LlamaForCausalLM

from scrubin.arrays import Floats
from scrubin.narration.cache import Forward, KeyValues, Shape
from scrubin.narration.weights import adapted_names, merged_weights
from scrubin.pack import Tensors


def load_llama(model: Path, dtype: torch.dtype = torch.float32) -> LlamaForCausalLM:
    llama: LlamaForCausalLM = LlamaForCausalLM.from_pretrained(model, dtype=dtype)
    llama.eval().requires_grad_(False)
    return llama


class ReferenceDecoder:
    def __init__(self, model: Path, narrator: Tensors) -> None:
        self.shape = Shape.of(model)
        self.llama = load_llama(model)
        self.base_embeddings: Floats = self.llama.model.embed_tokens.weight.numpy()
        weight = merged_weights(model, narrator)
        for name in adapted_names(narrator):
            self.llama.get_parameter(name).copy_(torch.from_numpy(weight(name)))

    def over(self, cache: KeyValues) -> Forward:
        keys, values = torch.from_numpy(cache.keys), torch.from_numpy(cache.values)

        @torch.no_grad()
        def forward(embeddings: Floats) -> Floats:
            past, start = DynamicCache(), cache.length
            for layer in range(self.shape.layers if start else 0):
                past.update(keys[layer, :, :, :start], values[layer, :, :, :start], layer)
            output = self.llama.model(inputs_embeds=torch.from_numpy(embeddings)[None], cache=past, use_cache=True)
            cache.length += len(embeddings)
            for layer, (new_keys, new_values, *_) in enumerate(past):
                keys[layer, :, :, start : cache.length] = new_keys[:, :, start:]
                values[layer, :, :, start : cache.length] = new_values[:, :, start:]
            return np.asarray(output.last_hidden_state[0, -1].numpy())

        return forward
