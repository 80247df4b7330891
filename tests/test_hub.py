import json

import pytest

from scrubin import ScrubinError
from scrubin.hub import Pretrained

MODEL = Pretrained(id="someone/model")


@pytest.fixture
def model(hub, tmp_path):
    (folder := tmp_path / "model").mkdir()
    configure(folder)
    (folder / "model.safetensors").write_bytes(b"weights")
    hub.publish(MODEL.id, folder)
    return folder


def configure(folder, **settings):
    (folder / "config.json").write_text(json.dumps({"model_type": "dinov2", **settings}))


def shard(folder, name):
    (folder / "model.safetensors").rename(folder / "part-1.safetensors")
    (folder / "model.safetensors.index.json").write_text(json.dumps({"weight_map": {"weight": name}}))


@pytest.mark.parametrize("is_sharded", [False, True])
@pytest.mark.parametrize("revision", [None, "main", "a" * 40])
def test_a_model_is_asked_for_once(hub, model, revision, is_sharded):
    if is_sharded:
        shard(model, "part-1.safetensors")
    wanted = Pretrained(id=MODEL.id, revision=revision)
    assert not wanted.is_cached()
    assert not hub.asked
    folder = wanted.folder()
    assert wanted.optional_file("absent.json") is None
    hub.asked.clear()
    assert (wanted.folder(), wanted.optional_file("absent.json"), wanted.is_cached()) == (folder, None, True)
    assert wanted.pinned().revision == "a" * 40
    assert [path.read_bytes() for path in folder.glob("*.safetensors")] == [b"weights"]
    assert not hub.asked


@pytest.mark.parametrize("status", [403, 404])
def test_a_mirror_need_not_say_why_a_file_is_absent(hub, model, status):
    shard(model, "part-1.safetensors")
    hub.refused = {"model.safetensors": status, "absent.json": status}
    assert (MODEL.folder() / "part-1.safetensors").exists()
    assert MODEL.optional_file("absent.json") is None


def test_with_no_network_there_is_one_try_and_a_remedy(hub, model, monkeypatch):
    hub.go_down()
    monkeypatch.setattr("time.sleep", lambda seconds: pytest.fail("it waited to try again"))
    with pytest.raises(ScrubinError, match=r"cannot download someone/model .*scrubin packs fetch"):
        MODEL.folder()


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("someone/other", "does not exist, or you need access"),
        ("someone/model@v2", "has no revision v2"),
        ("someone/model@../../../secret", "a revision is a commit"),
        ("../model", "a model is `owner/name`"),
        ("https://example.org/model", "a model is `owner/name`"),
        ("/no/such/folder", "no such folder"),
    ],
)
def test_a_wrong_name_is_explained(model, name, message):
    with pytest.raises(ScrubinError, match=message):
        Pretrained.named(name).folder()


def test_pickled_weights_are_never_fetched(hub, model):
    (model / "model.safetensors").rename(model / "pytorch_model.bin")
    with pytest.raises(ScrubinError, match=r"has no model\.safetensors"):
        MODEL.folder()
    assert (MODEL.id, "pytorch_model.bin") not in hub.asked


@pytest.mark.parametrize("name", ["../other/model.safetensors", "/model.safetensors", "weights.bin", 3])
def test_an_index_names_only_safetensors_beside_it(model, name):
    shard(model, name)
    for source in (MODEL, Pretrained.named(model)):
        with pytest.raises(ScrubinError, match=r"index\.json: .*(own folder|wrong type)"):
            source.folder()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"attn_implementation": "someone/kernel"}, "names code"),
        ({"vision_config": {"_attn_implementation_internal": "someone/kernel"}}, "names code"),
        ({"experts_implementation": {"": "someone/kernel"}}, "names code"),
        ({"transformers_weights": "adapter_model.bin"}, "never followed"),
        ({"configuration_files": ["config.1.json"]}, "never followed"),
        ({"backbone": "someone/else"}, "never followed"),
        ({"num_hidden_layers": 10**9}, "the limit"),
        ({"text_config": {"head_dim": 10**12}}, "the limit"),
    ],
)
def test_a_configuration_is_only_data(hub, model, settings, message):
    configure(model, **settings)
    with pytest.raises(ScrubinError, match=message):
        MODEL.folder()
    assert set(hub.asked) == {(MODEL.id, "config.json")}


def test_a_folder_cannot_hand_over_to_another_model(model):
    (model / "adapter_config.json").write_text('{"base_model_name_or_path": "someone/else"}')
    with pytest.raises(ScrubinError, match="names another model"):
        Pretrained.named(model).folder()
