"""A pack whose files do not fit together gives a message, not a traceback in the middle of a case."""

import shutil

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file
from support import toy

import scrubin
from scrubin.description import EncoderSettings
from scrubin.hub import Pretrained
from scrubin.pack import CALIBRATION, NARRATOR
from scrubin.perception.network import load_backbone


def change(path, name, how):
    tensors = load_file(path)
    save_file(tensors | {name: np.ascontiguousarray(how(tensors[name]))}, path)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    ("file", "name", "how", "message"),
    [
        (CALIBRATION, "workflow.moves", lambda array: array[1:], "workflow.moves was fitted for another"),
        (CALIBRATION, "familiarity.limits", lambda array: array * np.nan, "not numbers"),
        (CALIBRATION, "workflow.start", np.zeros_like, "weights of the pack pegs are damaged"),
        (NARRATOR, "connector", lambda array: array[1:], "connector was fitted for another"),
        (NARRATOR, "base_tokens", lambda array: array + 10**6, "not those of its base model"),
        (NARRATOR, "output", lambda array: array[1:], "trained on another model"),
    ],
)
def test_unsound_weights_are_named(toy_pack, tmp_path, file, name, how, message):
    pack = shutil.copytree(toy_pack, tmp_path / "pack")
    change(pack / file, name, how)
    with pytest.raises(scrubin.ScrubinError, match=message):
        list(scrubin.watch(enumerate(toy.operation(99)[:2]), pack, reference=True))


def test_a_phase_that_was_renamed_after_training_is_named(toy_pack, tmp_path):
    manifest = shutil.copytree(toy_pack, tmp_path / "pack") / "pack.toml"
    manifest.write_text(manifest.read_text().replace("phases.placing", "phases.zigzag"))
    with pytest.raises(scrubin.ScrubinError, match="never learned to write Phase=zigzag"):
        scrubin.Engine(manifest.parent, reference=True)


def test_an_encoder_of_another_kind_or_with_weights_missing_is_refused(toy_recipe, tmp_path):
    encoder = shutil.copytree(toy_recipe.parent / "encoder", tmp_path / "encoder")
    save_file(dict(list(load_file(encoder / "model.safetensors").items())[1:]), encoder / "model.safetensors")
    for folder, message in ((encoder, "files lack"), (toy_recipe.parent / "llama", "is a llama model")):
        with pytest.raises(scrubin.ScrubinError, match=message):
            load_backbone(EncoderSettings(model=Pretrained.named(folder)))
