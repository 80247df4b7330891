"""From frames to a decoder's input rows, on transformers' vision models. Resizing happens on their device."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import vision_utils
from transformers.models.qwen2_vl.image_processing_pil_qwen2_vl import smart_resize

from scrubin.backbones.backbone import Picture
from scrubin.decoding.replay import Replayer
from scrubin.devices import upload
from scrubin.video.content import Image

# The mean and deviation of each colour.
_CLIP = ((0.48145466, 0.4578275, 0.40821073), (0.26862954, 0.26130258, 0.27577711))
_HALVES = ((0.5, 0.5, 0.5), (0.5, 0.5, 0.5))
FEWEST_TOKENS, MOST_TOKENS = 100, 384
"""For a pair of frames, as in LiveCC."""


def _resized(frames: list[Image], size: tuple[int, int], device: torch.device) -> Tensor:
    """Frames x RGB x height x width, from 0 to 255."""
    pixels = upload(torch.from_numpy(np.stack(frames)), device).permute(0, 3, 1, 2).float()
    if pixels.shape[2:] == size:
        return pixels
    return functional.interpolate(pixels, size, mode="bicubic", antialias=True).clamp(0, 255)


def _align(mlp: Any) -> None:
    """Adds hidden units that stay zero. A GPU's fast products need a multiple of 8, and Qwen2.5-VL has 3,420."""
    extra = -len(mlp.up_proj.weight) % 8
    for layer in (mlp.gate_proj, mlp.up_proj):
        layer.weight.data = functional.pad(layer.weight.data, (0, 0, 0, extra))
        layer.bias.data = functional.pad(layer.bias.data, (0, extra))
    mlp.down_proj.weight.data = functional.pad(mlp.down_proj.weight.data, (0, extra))


class SmolTower(nn.Module):
    """SmolVLM2 on whole square pictures, which need none of its masks."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.vision, self.connector = model.vision_model, model.connector
        self._replayer = Replayer()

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
        return [Picture(rows) for rows in self._replayer.run(self, pixels.permute(0, 2, 3, 1))]


class QwenTower(nn.Module):
    def __init__(self, model: Any) -> None:
        super().__init__()
        self.visual, config = model.visual, model.config.vision_config
        self._patch, self._merge, self._depth = config.patch_size, config.spatial_merge_size, config.temporal_patch_size
        # A pair of frames is one second, which is this many rotary positions.
        self._pace = getattr(config, "tokens_per_second", 1)
        self._statistics = nn.Buffer(255 * torch.tensor(_HALVES if model.config.model_type == "qwen3_vl" else _CLIP))
        self._replayer = Replayer()
        self._layouts: dict[tuple[torch.Size, torch.device], dict[str, Tensor]] = {}
        if model.config.model_type == "qwen2_5_vl":
            for block in self.visual.blocks:
                _align(block.mlp)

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

    def forward(self, patches: Tensor) -> Tensor:
        """`patches` has its counts in time, down and across as its first three dimensions."""
        key = patches.shape[:3], patches.device
        if key not in self._layouts:
            self._layouts[key] = self._layout(*key)
        output = self.visual(patches.flatten(0, 2), **self._layouts[key])
        return torch.cat([output.pooler_output, *(getattr(output, "deepstack_features", None) or ())], dim=1)

    def encode(self, frames: list[Image]) -> list[Picture]:
        patches, (seconds, down, across) = self.patches(frames)
        rows = self._replayer.run(self, patches.to(self.visual.dtype).view(seconds, down, across, -1))
        grid = np.indices((seconds, down // self._merge, across // self._merge)).reshape(3, -1)
        grid[0] = grid[0] * self._pace
        return [Picture(rows, grid)]

    def _layout(self, counts: torch.Size, device: torch.device) -> dict[str, Tensor]:
        """What the model would work out from the counts on each call, in ways that a CUDA graph cannot hold."""
        visual, grid = self.visual, torch.tensor([counts])
        on_host, indices = {"grid_thw": grid}, {"position_ids": vision_utils.get_vision_position_ids(grid, self._merge)}
        if hasattr(visual, "window_size"):
            indices["window_index"], on_host["cu_window_seqlens"] = vision_utils.get_vision_window_index(
                grid, self._merge, visual.window_size, self._patch
            )
        if hasattr(visual, "num_grid_per_side"):
            indices["interp_indices"], indices["interp_weights"] = (
                vision_utils.get_vision_interpolation_indices_and_weights(
                    grid,
                    visual.num_grid_per_side,
                    visual.interpolation_mode,
                    visual.interpolation_align_corners,
                    self._merge,
                )
            )
        return on_host | {name: each.to(device) for name, each in indices.items()}
