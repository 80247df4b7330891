import pytest

from scrubin import ScrubinError
from scrubin.corpus.formats.moments import read_table
from scrubin.corpus.labels import Names
from scrubin.procedure import Procedure
from scrubin.training.recipe import Recipe


def recipe(folder, procedure):
    (path := folder / "recipe.toml").write_text(
        f'name = "a"\nlicence = "MIT"\ncorpus = "c"\n[procedure]\ntitle = "A"\nphases.open = {{}}\n{procedure}'
    )
    return Recipe.read(path)


def test_an_action_is_said_by_its_name_unless_the_recipe_says_how(tmp_path):
    actions = recipe(
        tmp_path, 'actions = { peel_off = {}, cut.says = [["snip", "snips", "snipping"]] }'
    ).procedure.actions
    assert actions["peel_off"].says == [("peel off", "peels off", "peeling off")]
    assert actions["cut"].says == [("snip", "snips", "snipping")]


def test_all_of_a_recipes_faults_are_named_at_once(tmp_path):
    with pytest.raises(ScrubinError, match=r"tools: unknown key; .*'Fat' in lower-case.*") as refusal:
        recipe(tmp_path, 'tools = 1\ntargets.Fat = {}\nactions.cut.says = ["cut", "cuts", "cutting"]')
    assert 'actions.cut.says: list each verb in three forms, as in [["cut"' in str(refusal.value)


def test_a_sheet_is_told_what_cannot_be_learned_from_it(tmp_path, caplog):
    names, path = Names(Procedure(title="A", phases={"open": {}})), tmp_path / "a.csv"
    path.write_text("time,phase,instrument,action\n0,open,hook,cut\n")
    assert [each.phase for each in read_table(path, names)] == ["open"]
    assert "no triplet is learned" in caplog.text
    path.write_text('time,instruments\n0,"Forceps, Peanut"\n')
    with pytest.raises(ScrubinError, match=r"separate several with `\|`"):
        list(read_table(path, names))
