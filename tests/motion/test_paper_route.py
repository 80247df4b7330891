"""The paper's two networks, with random weights: their wiring is tested, not their quality."""

import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from support.tools import ABOUT, Scene, write_depth_anything

from scrubin.errors import ScrubinError
from scrubin.hub import Pretrained
from scrubin.motion.grid import GridTracker, dimmed
from scrubin.motion.meter import Meter
from scrubin.motion.networks import cotracker, depth_anything
from scrubin.motion.pretrained import read_checkpoint

CPU = torch.device("cpu")
SCENE = Scene(pale=lambda time: (160, 120))


def test_dimming_spares_only_grey():
    metal, tissue = dimmed(np.array([[[150, 150, 150], [200, 70, 60]]], np.uint8))[0]
    assert metal.tolist() == [150] * 3
    assert tissue.max() < 50


def test_the_half_of_the_masked_grid_that_moves_most_is_kept():
    def step(image):
        return (np.arange(image.shape[1]) > 256) * np.ones((image.shape[0], 1))

    def follow(frames, points):
        assert len(points) == 400
        speeds = (np.abs(points[:, :1] - 256) < 20) * points[:, 1:] / 100
        return np.array([points + speeds * time * (1, 0) for time in range(len(frames))]), np.ones((len(frames), 400))

    places = Meter(ABOUT, GridTracker(step, follow)).update(*SCENE.second(1)).samples[-1].places * 512
    assert len(places) in (10, 20)
    assert (np.abs(places[:, 0] - 256) < 35).all()
    assert (places[:, 1] > 192).all()


def test_depth_anything_gives_a_map_of_the_pictures_size(tmp_path):
    depth = depth_anything(Pretrained.named(write_depth_anything(tmp_path)), CPU)(SCENE.frame(0))
    assert depth.shape == (240, 320)
    assert depth.std() > 0


def test_cotracker_follows_the_points_it_is_given(tmp_path, capsys):
    predictor = pytest.importorskip("cotracker.predictor", reason="CoTracker is optional, and non-commercial")
    torch.save(predictor.CoTrackerPredictor(checkpoint=None).model.state_dict(), tmp_path / "random.pth")
    points = np.array([[40, 50], [200, 100]], np.float32)
    tracks, is_visible = cotracker(str(tmp_path / "random.pth"), CPU)(np.stack([SCENE.frame(0)] * 2), points)
    assert (tracks.shape, is_visible.shape) == ((2, 2, 2), (2, 2))
    assert tracks[0] == pytest.approx(points, abs=1e-3)
    assert "non-commercial" in capsys.readouterr().err


def test_without_cotracker_the_message_has_its_source_and_licence(monkeypatch):
    monkeypatch.setitem(sys.modules, "cotracker.predictor", None)
    with pytest.raises(ScrubinError, match=r"CC BY-NC 4\.0.*facebookresearch/co-tracker"):
        cotracker(None, CPU)


class _Touches:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_code_in_a_checkpoint_is_not_run(tmp_path):
    torch.save({"weight": _Touches(tmp_path / "ran")}, tmp_path / "weights.pth")
    with pytest.raises(ScrubinError, match="plain tensors"):
        read_checkpoint(tmp_path / "weights.pth")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("name", ["weights.pth", "weights.safetensors"])
@pytest.mark.parametrize("content", [b"", b"<html>Sign in</html>", b"PK\x03\x04cut short"])
def test_a_file_that_is_no_checkpoint_is_named(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(ScrubinError, match=name):
        read_checkpoint(tmp_path / name)
