"""Video encoders other than the pack's own, in PyTorch."""

import re
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from transformers import AutoModel, ResNetConfig, ResNetModel

from scrubin.arrays import Floats
from scrubin.coaching.learned.extractors import HUB_ENCODERS, SURGICAL_ENCODERS, Encoder
from scrubin.errors import ScrubinError, reading
from scrubin.hub import Pretrained
from scrubin.motion.pretrained import IMAGENET, as_input, fill, load_network, read_checkpoint
from scrubin.video.content import Image, resize

_DINO_SIZE = (336, 196)  # 24 x 14 patches.
_MOST_FRAMES = 16  # For V-JEPA 2, which was trained on more than a clip has.
_RESNET_NAMES = (  # torchvision's, then those of transformers.
    (r"^conv1", "embedder.embedder.convolution"),
    (r"^bn1", "embedder.embedder.normalization"),
    (r"^layer(\d)\.(\d+)", lambda found: f"encoder.stages.{int(found[1]) - 1}.layers.{found[2]}"),
    (r"conv(\d)", lambda found: f"layer.{int(found[1]) - 1}.convolution"),
    (r"bn(\d)", lambda found: f"layer.{int(found[1]) - 1}.normalization"),
    (r"downsample\.0", "shortcut.convolution"),
    (r"downsample\.1", "shortcut.normalization"),
)


def _pooled(
    network: Callable[[Tensor], Tensor], device: torch.device, scale: tuple[Sequence[float], ...] = IMAGENET
) -> Callable[[Sequence[Image]], Floats]:
    @torch.no_grad()
    def encode(frames: Sequence[Image]) -> Floats:
        return np.asarray(network(as_input(frames, device, scale)).mean(0).cpu())

    return encode


def _from_hub(kind: str, source: str, device: torch.device) -> Encoder:
    network = load_network(AutoModel, Pretrained.named(source or HUB_ENCODERS[kind]), kind, device)
    config = network.config
    if kind == "dinov2":
        encode = _pooled(lambda frames: network(frames).last_hidden_state.mean(1), device)
        return Encoder(partial(resize, size=_DINO_SIZE), encode)
    if kind == "videomae":
        return _of_clips(network, config.image_size, config.num_frames, device)
    count = min(config.frames_per_clip, _MOST_FRAMES)
    return _of_clips(partial(network, skip_predictor=True), config.crop_size, count, device)


def _of_clips(network: Callable[[Tensor], Any], side: int, count: int, device: torch.device) -> Encoder:
    """For a network that takes `count` square frames at once."""

    def tokens(frames: Tensor) -> Tensor:
        evenly = torch.linspace(0, len(frames) - 1, count).round().long()
        output: Tensor = network(frames[evenly][None]).last_hidden_state[0]
        return output

    return Encoder(partial(resize, size=(side, side)), _pooled(tokens, device), sees_time=True)


def _from_timm(name: str, device: torch.device) -> Encoder:
    try:
        import timm
    except (ImportError, RuntimeError) as error:  # The second is torchvision's, beside a torch that it does not fit.
        raise ScrubinError(f"timm does not load ({error}); install scrubin with its `timm` extra") from error
    with reading(f"timm:{name}", RuntimeError):
        if not (repository := getattr(timm.get_pretrained_cfg(name), "hf_hub_id", None)):
            raise ValueError("timm has no such model with weights on huggingface.co")
        # Left to itself, timm asks the hub on every run.
        weights = {"file": str(Pretrained(id=repository).file("model.safetensors"))}
        network = timm.create_model(name, pretrained=True, pretrained_cfg_overlay=weights, num_classes=0)
    network.to(device).eval()
    config = network.pretrained_cfg
    _, height, width = config["input_size"]
    return Encoder(partial(resize, size=(width, height)), _pooled(network, device, (config["mean"], config["std"])))


def resnet_weights(weights: dict[str, Tensor]) -> dict[str, Tensor]:
    """A torchvision ResNet's weights, without its classifier, under the names that transformers gives them."""
    renamed = {}
    for name, value in weights.items():
        for old, new in _RESNET_NAMES:
            name = re.sub(old, new, name)
        renamed[name] = value
    return {name: value for name, value in renamed.items() if not name.startswith("fc.")}


def _surgical(title: str, path: Path, device: torch.device) -> Encoder:
    """The three share one image tower: ResNet-50 and a linear layer, on the middle of a 640x360 picture."""
    print(f"{title}'s weights are CC BY-NC-SA 4.0: non-commercial use only.", file=sys.stderr)
    weights = read_checkpoint(path)

    def under(prefix: str) -> dict[str, Tensor]:
        return {name.removeprefix(prefix): value for name, value in weights.items() if name.startswith(prefix)}

    embedder = nn.Linear(2048, 768)
    tower: nn.Module = ResNetModel(ResNetConfig())
    fill(tower, resnet_weights(under("backbone_img.model.")), path, title)
    fill(embedder, under("backbone_img.global_embedder."), path, title)
    nn.ModuleList([tower, embedder]).to(device).eval()
    return Encoder(
        lambda frame: resize(frame, (640, 360))[68:292, 208:432].copy(),
        _pooled(lambda pixels: embedder(tower(pixels).pooler_output.flatten(1)), device),
    )


def open_encoder(choice: str, device: torch.device) -> Encoder:
    """For a choice that `Extractors` has checked, other than the pack's own."""
    kind, _, source = choice.partition(":")
    if kind in HUB_ENCODERS:
        return _from_hub(kind, source, device)
    if kind in SURGICAL_ENCODERS:
        return _surgical(SURGICAL_ENCODERS[kind], Path(source), device)
    return _from_timm(source, device)
