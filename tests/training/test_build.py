"""Training from end to end, on a drawn procedure and tiny random models."""

import tomllib

import pytest
import torch
from support import toy
from support.media import of_type, write_lossless

import scrubin
from scrubin.training import loop


@pytest.mark.parametrize("reference", [False, True])
def test_a_trained_pack_narrates_a_new_case(toy_pack, tmp_path, reference):
    events = list(
        scrubin.watch(write_lossless(tmp_path / "new.mkv", toy.operation(99), 1), toy_pack, reference=reference)
    )
    assert list(dict.fromkeys(state.phase for state in of_type(events, "state"))) == ["lifting", "placing"]
    said = [(words.start >= toy.SECONDS_A_SCENE, words.text) for words in of_type(events, "words")]
    assert {(late, tool) for late, text in said for tool in ("tongs", "probe") if tool in text} == {
        (False, "tongs"),
        (True, "probe"),
    }


def test_the_pack_is_data_with_a_card_and_scores_by_case(toy_pack):
    assert {path.suffix for path in toy_pack.iterdir()} == {".toml", ".safetensors", ".md"}
    scores = tomllib.loads((toy_pack / "scores.toml").read_text())
    assert scores["folds"] == [["0", "2", "4"], ["1", "3", "5"]]
    assert scores["tuned"]["instrument_map"] > 0.8
    assert f"{scores['tuned']['phase_accuracy']:.3f}" in (toy_pack / "README.md").read_text()


def test_a_destination_with_other_files_is_refused(toy_recipe, toy_pack, tmp_path):
    (tmp_path / "README.md").write_text("mine")
    with pytest.raises(scrubin.ScrubinError, match="other than a pack"):
        scrubin.train(toy_recipe, tmp_path, replace=True)
    with pytest.raises(scrubin.ScrubinError, match="--replace"):
        scrubin.train(toy_recipe, toy_pack)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("folds = 2", "fold = 2", "training.fold: Extra inputs"),
        ("folds = 2", "folds = ", "line 8"),
        ("folds = 2", 'exclude = ["0", "1", "2", "3"]', "need 3 cases"),
        ('["tongs"]', '["tong"]', "'tong' is used but not defined"),
        ("labels.csv", "gone.csv", "gone.csv: No such file"),
        ("[84, 56]", "[80, 56]", "multiple of 14"),
    ],
)
def test_a_bad_recipe_names_the_cause(toy_recipe, tmp_path, old, new, message):
    (tmp_path / "recipe.toml").write_text(toy_recipe.read_text().replace(old, new))
    with pytest.raises(scrubin.ScrubinError, match=message):
        scrubin.train(tmp_path / "recipe.toml", tmp_path / "out", data=toy_recipe.parent)
    assert not (tmp_path / "out").exists()


def test_an_interrupted_run_resumes_to_the_same_weights(tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "_CHECKPOINT_SECONDS", -1)

    def run(name, stop_at=None):
        weight, steps = torch.nn.Parameter(torch.ones(4)), []

        def loss_at(step):
            if step == stop_at:
                raise KeyboardInterrupt
            steps.append(step)
            return (weight - torch.randn(4)).square().sum()

        loop.optimise([([weight], 0.1)], loss_at, 10, tmp_path / name, "test")
        return weight.tolist(), steps

    whole, _ = run("whole")
    with pytest.raises(KeyboardInterrupt):
        run("broken", stop_at=6)
    assert run("broken") == (whole, [6, 7, 8, 9])
    assert run("broken") == (whole, [])
