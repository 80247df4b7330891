"""Each encoder's real architecture, with random weights."""

import json
import re
import sys

import numpy as np
import pytest
import torch
import transformers
from safetensors.torch import load_file, save_file
from support.tools import ABOUT, Scene

from scrubin.coaching.learned.encoders import resnet_weights
from scrubin.coaching.learned.extractors import Extractors
from scrubin.coaching.learned.features import ClipReader
from scrubin.errors import ScrubinError
from scrubin.motion.meter import Motion
from scrubin.perception.observer import Seen

SCENE = Scene(pale=lambda time: (60 + 15 * time, 120))
FRAMES = [SCENE.frame(time) for time in (0, 6, 12)]
SMALL = {"hidden_size": 24, "num_hidden_layers": 1, "num_attention_heads": 2}
CONFIGS = {
    "dinov2": {},
    "videomae": {"image_size": 32, "num_frames": 4, "intermediate_size": 24},
    "vjepa2": {"crop_size": 32, "frames_per_clip": 4, "pred_hidden_size": 24, "pred_num_hidden_layers": 1},
}


def open_encoder(choice):
    return Extractors.chosen(encoder=choice).load().encoder


def written(kind, folder):
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(kind, initializer_range=0.2, **SMALL, **CONFIGS[kind])
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    return f"{kind}:{folder}"


@pytest.mark.parametrize("kind", CONFIGS)
def test_only_a_video_model_sees_the_order_of_frames(kind, tmp_path):
    encoder = open_encoder(written(kind, tmp_path))
    assert encoder(FRAMES).shape == encoder(FRAMES[:1]).shape == (24,)
    assert np.allclose(encoder(FRAMES), encoder(FRAMES[::-1]), atol=1e-5) != encoder.sees_time == (kind != "dinov2")


def test_a_stream_gives_the_encoder_its_last_ten_seconds(tmp_path):
    extractors = Extractors.chosen(encoder=written("videomae", tmp_path)).load()
    reader, frames = ClipReader(ABOUT, extractors), []
    for second in range(12):
        window, observation, maps = SCENE.second(second)
        seen = Seen(observation.model_copy(update={"phases": {"all": 1}}), np.zeros((2, 4)), maps=maps)
        clip = reader.update(window, seen, Motion())
        frames += [frame.image for frame in window.clip]
    assert clip.video[0, 0] == pytest.approx(extractors.encoder(frames[-50:]), abs=0.01)


def as_torchvision(name):
    name = name.replace("embedder.embedder.convolution", "conv1").replace("embedder.embedder.normalization", "bn1")
    name = name.replace("shortcut.convolution", "downsample.0").replace("shortcut.normalization", "downsample.1")
    name = re.sub(r"layer\.(\d)\.(c|n)\w+", lambda at: f"{'conv' if at[2] == 'c' else 'bn'}{int(at[1]) + 1}", name)
    return re.sub(r"encoder.stages.(\d).layers", lambda at: f"layer{int(at[1]) + 1}", name)


def test_a_surgical_checkpoint_gives_its_image_tower(tmp_path, capsys):
    assert list(resnet_weights({"layer3.5.bn2.bias": 0})) == ["encoder.stages.2.layers.5.layer.1.normalization.bias"]
    tower = transformers.ResNetModel(transformers.ResNetConfig()).state_dict()
    weights = {f"backbone_img.model.{as_torchvision(name)}": value.half() for name, value in tower.items()}
    weights["backbone_img.global_embedder.weight"] = torch.zeros(768, 2048)
    weights["backbone_img.global_embedder.bias"] = weights["backbone_text.model.other"] = torch.arange(768.0)
    torch.save(weights, tmp_path / "PeskaVLP.pth")
    assert open_encoder(f"peskavlp:{tmp_path / 'PeskaVLP.pth'}")(FRAMES[:1]).tolist() == list(range(768))
    assert "non-commercial" in capsys.readouterr().err
    torch.save({"weight": torch.zeros(1)}, tmp_path / "other.pth")
    with pytest.raises(ScrubinError, match="not HecVL's weights"):
        open_encoder(f"hecvl:{tmp_path / 'other.pth'}")


def test_timm():
    pytest.importorskip("timm", reason="timm is an extra")
    assert open_encoder("timm:resnet18.a1_in1k")(FRAMES).shape == (512,)


@pytest.mark.parametrize(
    ("choice", "cause"),
    [
        ("resnet", "not one of"),
        ("surgvlp", "surgvlp:FILE"),
        ("surgvlp:no.pth", "no.pth: No such"),
        ("timm:x", "install"),
    ],
)
def test_a_bad_choice_names_its_cause(choice, cause, monkeypatch):
    monkeypatch.setitem(sys.modules, "timm", None)
    with pytest.raises(ScrubinError, match=cause):
        open_encoder(choice)


def test_missing_weights_are_not_made_up(tmp_path):
    choice, path = written("dinov2", tmp_path), tmp_path / "model.safetensors"
    save_file({name: each for name, each in load_file(path).items() if name != "layernorm.weight"}, path)
    with pytest.raises(ScrubinError, match=r"lack layernorm\.weight"):
        open_encoder(choice)


def test_a_model_cannot_choose_an_attention_kernel_to_download(tmp_path):
    choice, path = written("dinov2", tmp_path), tmp_path / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"attn_implementation": "no-such-attention"}))
    assert np.isfinite(open_encoder(choice)(FRAMES)).all()


def test_a_model_of_another_kind_is_refused(tmp_path):
    with pytest.raises(ScrubinError, match="is a dinov2 model, not vjepa2"):
        open_encoder(written("dinov2", tmp_path).replace("dinov2:", "vjepa2:"))
