"""Takes a transformers model apart into our tower and decoder."""

from pathlib import Path
from typing import Any

import torch
from tokenizers import Tokenizer
from transformers import AutoModelForImageTextToText

from scrubin.backbones.adapter import adapted, lazy_tensors
from scrubin.backbones.backbone import Backbone
from scrubin.backbones.dialects import dialect_of
from scrubin.backbones.towers import QwenTower, SmolTower
from scrubin.backbones.weights import load_weights
from scrubin.decoding.cache import OUTPUT, Shape, Weights
from scrubin.decoding.pytorch import TorchDecoder
from scrubin.decoding.transformer import Transformer
from scrubin.decoding.tuned import CAPACITY
from scrubin.devices import Placement


def load_model(folder: Path, dtype: torch.dtype) -> Any:
    return load_weights(AutoModelForImageTextToText, folder, dtype)


def tower_of(model: Any) -> SmolTower | QwenTower:
    return (SmolTower(model.model) if model.config.model_type == "smolvlm" else QwenTower(model.model)).eval()


def take_apart(model: Any, adapter: Path | None = None) -> tuple[SmolTower | QwenTower, Shape, Weights]:
    """The text model gives up each weight as it is asked for, so that a 7B model is never held twice."""
    model.eval().requires_grad_(False)
    text = model.get_decoder()
    stored = {f"model.{name}": tensor for name, tensor in text.state_dict().items()} | {
        OUTPUT: model.lm_head.weight.data
    }
    for parameter in (*text.parameters(), model.lm_head.weight):
        parameter.data = torch.empty(0)
    weights = adapted(lambda name: stored.pop(name, None), lazy_tensors(adapter) if adapter else {})
    return tower_of(model), Shape.of(text.config.to_dict()), weights


def torch_backbone(
    model: Any, tokenizer: Tokenizer, placement: Placement, streams: int = 1, adapter: Path | None = None
) -> Backbone:
    tower, shape, weights = take_apart(model, adapter)
    decoder = TorchDecoder(Transformer(shape, weights, *placement), CAPACITY, streams)
    dialect = dialect_of(model.config.model_type, has_adapter=adapter is not None)
    return Backbone(dialect, tokenizer, tower.to(placement.device).encode, decoder)
