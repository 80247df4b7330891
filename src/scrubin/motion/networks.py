"""The two networks of the paper's tracker: Depth Anything and CoTracker."""

import sys
from pathlib import Path

import numpy as np
import torch
from torch import nn

from scrubin.arrays import Floats, Indices
from scrubin.errors import ScrubinError
from scrubin.hub import Pretrained
from scrubin.motion.grid import Depth, Follow
from scrubin.motion.pretrained import as_input, fill, load_network, read_checkpoint
from scrubin.video.content import Image, resize

_DEPTH_SIDE, _DEPTH_PATCH = 518, 14  # Pixels: the shorter side that it was trained on, and what each must divide by.


def depth_anything(model: Pretrained, device: torch.device) -> Depth:
    from transformers import DepthAnythingForDepthEstimation

    network = load_network(DepthAnythingForDepthEstimation, model, "depth_anything", device, "eager")  # It has no SDPA.

    @torch.no_grad()
    def depth(image: Image) -> Floats:
        sides = image.shape[:2]
        height, width = (round(side * _DEPTH_SIDE / min(sides) / _DEPTH_PATCH) * _DEPTH_PATCH for side in sides)
        found = network(as_input([resize(image, (width, height))], device)).predicted_depth
        return np.asarray(nn.functional.interpolate(found[None], sides, mode="bilinear")[0, 0].cpu())

    return depth


def cotracker(checkpoint: str | None, device: torch.device) -> Follow:
    try:
        from cotracker.predictor import CoTrackerPredictor
    except ImportError as error:
        raise ScrubinError(
            "CoTracker is not installed. It is CC BY-NC 4.0, for non-commercial use; get it from its makers with "
            "`pip install git+https://github.com/facebookresearch/co-tracker`"
        ) from error
    print("CoTracker's code and weights are CC BY-NC 4.0: non-commercial use only.", file=sys.stderr)
    path = Path(checkpoint) if checkpoint else Pretrained(id="facebook/cotracker3").file("scaled_offline.pth")
    predictor = CoTrackerPredictor(checkpoint=None)
    fill(predictor.model, read_checkpoint(path), path, "CoTracker3 offline")
    predictor.to(device)

    def follow(frames: Image, points: Floats) -> tuple[Floats, Indices]:
        video = torch.from_numpy(frames).to(device).permute(0, 3, 1, 2).float()
        queries = nn.functional.pad(torch.from_numpy(points), (1, 0)).to(device)  # Each begins with its frame's number.
        tracks, is_visible = predictor(video[None], queries=queries[None])
        return tracks[0].cpu().numpy(), is_visible[0].cpu().numpy()

    return follow
