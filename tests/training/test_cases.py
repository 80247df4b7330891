"""What a plain table of labels gives, and what is refused before any work is done."""

import pytest
from support import toy
from support.media import write_lossless

from scrubin import ScrubinError
from scrubin.training.cases import read_cases
from scrubin.training.recipe import Recipe

NAMES = ("Müller 1", "op 2024-03-02", "third")
PHASES = ["0,12,Lifting,", "12,24,Placing,"]


@pytest.fixture(scope="module")
def videos(tmp_path_factory):
    folder = tmp_path_factory.mktemp("videos")
    for name in NAMES:
        write_lossless(folder / f"{name}.mkv", [image[:16, :16].copy() for image in toy.operation(0)], 1)
    return folder


@pytest.fixture
def read(videos, tmp_path):
    def read(rows, data=f"videos = '{videos}'", training=""):
        table = "".join(f"{name},{row}\n" for name in NAMES for row in rows)
        (tmp_path / "labels.csv").write_text(f"case,start,end,phase,triplets\n{table}", encoding="utf-8")
        recipe = toy.RECIPE.format(folder=tmp_path).replace("[training]", f"{data}\n[training]\n{training}")
        (tmp_path / "recipe.toml").write_text(recipe)
        return read_cases(Recipe.read(tmp_path / "recipe.toml"), tmp_path).training

    return read


def test_a_last_end_that_was_rounded_up_loses_only_the_seconds_past_the_video(read):
    cases = read(["0,12,Lifting,", "12,28,Placing,"])
    assert [(case.name, case.frames[-1].time) for case in cases] == [(name, 24) for name in NAMES]


@pytest.mark.parametrize(
    ("rows", "keys", "message"),
    [
        (["0,12000,Lifting,", "12000,24000,Placing,"], {}, "lasts 24 s, but is labelled until 23999 s"),
        (["0,24,Lifting,"], {}, "nothing to learn: every picture is of lifting"),
        (PHASES, {"data": ""}, "found 0. Give .* `videos`"),
    ],
)
def test_labels_that_cannot_make_a_pack_are_refused(read, rows, keys, message):
    with pytest.raises(ScrubinError, match=message):
        read(rows, **keys)


def test_a_table_given_as_the_recipe_is_named_as_such(tmp_path):
    with pytest.raises(ScrubinError, match="a table is no recipe"):
        Recipe.read(tmp_path / "phases.CSV")


def test_triplets_alone_do_not_teach_that_every_instrument_is_always_there(read):
    frames = read(["0,8,Lifting,tongs/lift/peg", "8,16,Lifting,", "16,24,Placing,probe/push/peg"])[0].frames
    assert [frames[second].instruments for second in (0, 8, 16)] == [
        {"tongs": True, "probe": False},
        {},
        {"tongs": False, "probe": True},
    ]


def test_a_mistyped_exclusion_and_a_phase_without_pictures_are_named(read, caplog):
    read(["0,24,Lifting,tongs/lift/peg"], training='exclude = ["Muler 1"]')
    assert "does not have: Muler 1" in caplog.text
    assert "not learned: placing" in caplog.text
