"""From frames to a decoder's input rows, on transformers' vision models. Resizing happens on their device."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers.models.qwen2_vl.image_processing_pil_qwen2_vl import smart_resize

from scrubin.backbones.backbone import Picture
from scrubin.video.content import Image

_CLIP = ((0.48145466, 0.4578275, 0.40821073), (0.26862954, 0.26130258, 0.27577711))
_HALVES = ((0.5, 0.5, 0.5), (0.5, 0.5, 0.5))
FEWEST_TOKENS, MOST_TOKENS = 100, 384
"""For a pair of frames, as in LiveCC."""


def _resized(frames: list[Image], size: tuple[int, int], device: torch.device) -> Tensor:
    """Frames x RGB x height x width, from 0 to 255."""
    pixels = torch.from_numpy(np.stack(frames)).to(device).permute(0, 3, 1, 2).float()
    if pixels.shape[2:] == size:
        return pixels
    return functional.interpolate(pixels, size, mode="bicubic", antialias=True).clamp(0, 255)


class SmolTower(nn.Module):
    """SmolVLM2 on whole square pictures, which need none of its masks."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.vision, self.connector = model.vision_model, model.connector

    def forward(self, crops: Tensor) -> Tensor:
        embeddings = self.vision.embeddings
        places = embeddings.position_embedding.weight
        pixels = (crops.permute(0, 3, 1, 2).float() / 127.5 - 1).to(places.dtype)
        tokens = embeddings.patch_embedding(pixels).flatten(2).transpose(1, 2) + places
        rows: Tensor = self.connector(
            self.vision.post_layernorm(self.vision.encoder(inputs_embeds=tokens).last_hidden_state)
        )
        return rows

    def encode(self, frames: list[Image]) -> list[Picture]:
        side = self.vision.config.image_size
        pixels = _resized(frames, (side, side), self.vision.device)
        return [Picture(rows) for rows in self(pixels.permute(0, 2, 3, 1))]


class QwenTower(nn.Module):
    def __init__(self, model: Any) -> None:
        super().__init__()
        self.visual, config = model.visual, model.config.vision_config
        self._patch, self._merge, self._depth = config.patch_size, config.spatial_merge_size, config.temporal_patch_size
        # A pair of frames is one second, which is this many rotary positions.
        self._pace = getattr(config, "tokens_per_second", 1)
        self._statistics = nn.Buffer(255 * torch.tensor(_HALVES if model.config.model_type == "qwen3_vl" else _CLIP))

    def patches(self, frames: list[Image]) -> tuple[Tensor, tuple[int, int, int]]:
        """Flattened patches in the order in which they are merged, and their counts in time, down and across."""
        patch, merge, depth = self._patch, self._merge, self._depth
        cell = patch * merge
        height, width = smart_resize(
            len(frames[0]), frames[0].shape[1], cell, FEWEST_TOKENS * cell**2, MOST_TOKENS * cell**2
        )
        pixels = _resized(frames + frames[-1:] * (-len(frames) % depth), (height, width), self._statistics.device)
        mean, deviation = self._statistics[:, :, None, None]
        cut = ((pixels - mean) / deviation).reshape(
            -1, depth, 3, height // cell, merge, patch, width // cell, merge, patch
        )
        flat = cut.permute(0, 3, 6, 4, 7, 2, 1, 5, 8).reshape(-1, 3 * depth * patch * patch)
        return flat, (len(cut), height // patch, width // patch)

    def encode(self, frames: list[Image]) -> list[Picture]:
        patches, (seconds, down, across) = self.patches(frames)
        counts = torch.tensor([[seconds, down, across]], device=patches.device)
        output = self.visual(patches.to(self.visual.dtype), grid_thw=counts)
        rows = torch.cat([output.pooler_output, *(getattr(output, "deepstack_features", None) or ())], dim=1)
        grid = np.indices((seconds, down // self._merge, across // self._merge)).reshape(3, -1)
        grid[0] = grid[0] * self._pace
        return [Picture(rows, grid)]
