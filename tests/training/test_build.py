"""Training from end to end, on a drawn procedure and tiny random models."""

import subprocess
import sys
import tomllib

import pytest
import torch
from accelerate import Accelerator, DistributedType
from support import toy
from support.media import of_type, write_lossless
from support.sample import observation

import scrubin
from scrubin.corpus.labels import Case, Label
from scrubin.evaluation.scores import Run
from scrubin.pack import Pack
from scrubin.training import loop
from scrubin.training.card import write_card
from scrubin.training.scoring import report
from scrubin.training.team import team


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
    with pytest.raises(scrubin.ScrubinError, match="--work outside --out"):
        scrubin.train(toy_recipe, tmp_path / "pack", work=tmp_path / "pack" / "work")


def test_a_recipe_is_checked_without_pytorch():
    code = "import sys, scrubin.training.build; sys.exit(bool({'torch', 'sklearn'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_the_card_names_no_file(toy_pack, tmp_path):
    about, case = Pack.open(toy_pack).about, Case("Mrs Example", [Label("Mrs Example", 0)], [])
    run = Run(case, [observation(0)])
    write_card(tmp_path, about, report(about, 0, [case], [[case.name]], [run], [run]))
    assert [path.name for path in tmp_path.iterdir() if "Example" in path.read_text()] == []


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("folds = 2", "fold = 2", "training.fold: unknown key"),
        ("folds = 2", "folds = ", "line 8"),
        ("folds = 2", 'exclude = ["0", "1", "2", "3"]', "need 3 cases"),
        ('["tongs"]', '["tong"]', "'tong' is used but not defined"),
        ("labels.csv", "gone.csv", "gone.csv: No such file"),
        ("views = 2", "views = 1000000", "training.views: .* 100"),
        ("[training]", "[[training]]", "training: .*dictionary"),
        ("tuned_blocks = 1", "tuned_blocks = 2", "has 2 blocks"),
        ("/llama'", "/encoder'", "narrator must be one of llama, .* not dinov2"),
        ("/encoder'", "/llama'", "must be a dinov2 model, not llama"),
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
    (tmp_path / "broken").write_bytes((tmp_path / "whole").read_bytes()[:100])
    with pytest.raises(scrubin.ScrubinError, match="damaged; delete it"):
        run("broken")


def test_a_launchers_precision_is_ignored_and_sharding_that_cannot_be_saved_is_refused(monkeypatch):
    monkeypatch.setenv("ACCELERATE_MIXED_PRECISION", "fp16")
    assert team.__wrapped__().mixed_precision == "no"
    monkeypatch.setattr(Accelerator, "distributed_type", DistributedType.DEEPSPEED)
    with pytest.raises(scrubin.ScrubinError, match="FSDP version 2"):
        team.__wrapped__()
