"""Drawn tools on drawn tissue, with known motion and the maps that a pack would give."""

import cv2
import numpy as np

from scrubin.description import Description
from scrubin.events import Observation
from scrubin.video.content import Area
from scrubin.video.frames import Frame
from scrubin.video.windows import Window

WIDTH, HEIGHT, MARGIN = 320, 240, 200
HALF = np.array([40, 22])
"""Of a tool's length and width. It lies level."""
ABOUT = Description(
    name="drawn",
    licence="CC0-1.0",
    procedure={"title": "Drawn", "phases": {"all": {}}, "instruments": {"pale": {}, "dark": {}}},
)


def texture(seed, width, height, colour, grain=6):
    noise = np.random.default_rng(seed).normal(size=(height // grain + 1, width // grain + 1))
    smooth = cv2.resize(noise, (width, height), interpolation=cv2.INTER_CUBIC)
    return np.clip(np.array(colour) + 14 * smooth[..., None], 0, 255).astype(np.uint8)


_TISSUE = texture(0, WIDTH + 2 * MARGIN, HEIGHT + 2 * MARGIN, (190, 80, 70))
_TOOLS = {"pale": texture(1, *2 * HALF, (215,) * 3), "dark": texture(2, *2 * HALF, (65,) * 3)}


class Scene:
    """`tools` give each one's centre at a time, in pixels of the unmoved picture. A later one is drawn in front."""

    def __init__(self, camera=lambda time: (0, 0), smoke=lambda time: False, **tools):
        self.camera, self.smoke, self.tools = camera, smoke, tools

    def centre(self, name, time):
        return np.round(self.tools[name](time)).astype(int) - np.round(self.camera(time)).astype(int)

    def frame(self, time):
        image = _TISSUE.copy()
        for name, path in self.tools.items():
            left, top = np.round(path(time)).astype(int) + MARGIN - HALF
            image[top : top + 2 * HALF[1], left : left + 2 * HALF[0]] = _TOOLS[name]
        if self.smoke(time):
            image[MARGIN + 60 : MARGIN + 180, MARGIN + 60 : MARGIN + 260] = 165
        left, top = np.round(self.camera(time)).astype(int) + MARGIN
        return image[top : top + HEIGHT, left : left + WIDTH].copy()

    def second(self, second, spill=0):
        """The window, observation and maps. `spill` is how many pixels too wide the maps are."""
        clip = tuple(Frame(time, self.frame(time)) for time in second + np.arange(-2, 3) / 5 if time >= 0)
        across, down = ABOUT.encoder.grid
        cells = np.stack(np.meshgrid(np.arange(across) + 0.5, np.arange(down) + 0.5), -1).reshape(-1, 2)
        cells *= (WIDTH / across, HEIGHT / down)
        maps = np.full((2, len(cells), 2), -8.0)
        for index, name in enumerate(ABOUT.procedure.instruments):
            for frame in range(2 * (name in self.tools)):
                maps[frame, (np.abs(cells - self.centre(name, second + frame / 2)) <= HALF + spill).all(1), index] = 4
        chances = dict(zip(ABOUT.procedure.instruments, (maps.max((0, 1)) > 0).astype(float).tolist(), strict=True))
        observation = Observation(start=second, end=second + 1, view="inside", instruments=chances)
        return Window(second, [clip[-1].image], Area(), 0.0, clip), observation, maps


def write_depth_anything(folder):
    """The real architecture, tiny and random."""
    import torch
    from transformers import DepthAnythingConfig, DepthAnythingForDepthEstimation, Dinov2Config

    torch.manual_seed(0)
    backbone = Dinov2Config(
        hidden_size=16,
        num_hidden_layers=4,
        num_attention_heads=1,
        out_indices=[1, 2, 3, 4],
        reshape_hidden_states=False,
    )
    sizes = {"reassemble_hidden_size": 16, "neck_hidden_sizes": [8] * 4, "fusion_hidden_size": 8, "head_hidden_size": 8}
    network = DepthAnythingForDepthEstimation(
        DepthAnythingConfig(backbone_config=backbone, initializer_range=0.2, **sizes)
    )
    torch.nn.init.constant_(network.head.conv3.weight, 1)  # Or the last ReLU may leave a flat map.
    network.save_pretrained(folder)
    return folder
