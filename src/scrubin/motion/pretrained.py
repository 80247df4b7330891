"""Loads the optional vision models, in PyTorch, without running any code that comes with their weights."""

import pickle
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn

from scrubin.errors import ScrubinError, reading
from scrubin.hub import Pretrained
from scrubin.textfiles import file_size
from scrubin.video.content import Image

IMAGENET = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


def as_input(images: Sequence[Image], device: torch.device, scale: tuple[Sequence[float], ...] = IMAGENET) -> Tensor:
    """Frames x RGB x height x width, less the mean and over the deviation of `scale`."""
    mean, deviation = (torch.tensor(each, device=device) for each in scale)
    return ((torch.from_numpy(np.stack(images)).to(device) / 255 - mean) / deviation).permute(0, 3, 1, 2)


def read_checkpoint(path: Path) -> dict[str, Tensor]:
    """The tensors of a safetensors or PyTorch file. No code in it is run."""
    with reading(path, SafetensorError):
        file_size(path)  # It refuses a pipe.
        try:
            found: Any = (
                load_file(path) if path.suffix == ".safetensors" else torch.load(path, "cpu", weights_only=True)
            )
        except (pickle.UnpicklingError, EOFError, RuntimeError, IndexError, KeyError) as error:
            raise ValueError("not a checkpoint of plain tensors; one that holds code is never loaded") from error
        if not isinstance(found, dict):
            raise ValueError("it holds no named weights")
        found = next((found[key] for key in ("model", "state_dict") if isinstance(found.get(key), dict)), found)
        return {str(name).removeprefix("module."): value for name, value in found.items()}


def fill(network: nn.Module, weights: dict[str, Tensor], path: Path, kind: str) -> None:
    try:
        network.load_state_dict(weights)
    except RuntimeError as error:
        raise ScrubinError(f"{path}: these are not {kind}'s weights") from error


def load_network(loader: Any, model: Pretrained, kind: str, device: torch.device, attention: str = "sdpa") -> Any:
    """`loader` is a class of transformers, which would fill in missing weights at random."""
    if (found := model.kind()) != kind:
        raise ScrubinError(f"{model.id} is a {found} model, not {kind}")
    with reading(model.id, RuntimeError, SafetensorError):
        # Left to its configuration, a model could name an attention kernel that is then downloaded and run.
        network, report = loader.from_pretrained(
            model.folder(),
            dtype=torch.float32,
            trust_remote_code=False,
            attn_implementation=attention,
            use_safetensors=True,
            output_loading_info=True,
        )
        # VideoMAE's checkpoints have no bias for keys, which changes no attention.
        if missing := [name for name in report["missing_keys"] if not name.endswith("key.bias")]:
            raise ValueError(f"its weights lack {min(missing)}")
    return network.to(device).eval()
