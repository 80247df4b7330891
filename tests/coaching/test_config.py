import re
import shutil
from pathlib import Path

import pytest
import tomli_w
from hypothesis import given
from hypothesis import strategies as st
from support.coach import advice, loaded, run
from support.sample import observation

from scrubin import ScrubinError
from scrubin.coaching.coach import Coach
from scrubin.coaching.config import CoachConfig, Example, Lexicon, Term
from scrubin.coaching.loading import LoadedCoach
from scrubin.coaching.scene import Situation
from scrubin.description import Description
from scrubin.pack import Pack

POINT = """
[playbook.look]
when = { instruments = ["hook"] }
advice = { action = "retract", target = "liver", polarity = "do" }
"""
RULE = '[rules.no]\nwhy = "It tears."\nactions = ["retract"]\ntargets = ["liver"]\n'


def opened(folder, text):
    shutil.copy(loaded().pack.folder / "pack.toml", folder)
    if text is not None:
        (folder / "coach.toml").write_text(text, encoding="utf-8")
    return LoadedCoach.of(Pack.open(folder))


def test_a_few_lines_make_a_playbook_which_claims_no_review(tmp_path):
    own = opened(tmp_path, POINT)
    point = own.config.playbook["look"]
    assert own.wordings(point.advice, point)[0] == "Retract the liver."
    assert "not known to have been reviewed" in own.config.authorship


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (None, "has no coach"),
        (RULE, "has no playbook"),
        ('authorship = " "' + POINT, "authorship: .* at least 1"),
        ("[playbook", "coach.toml: Expected"),
        (POINT.replace("hook", "hoook"), "playbook.look: 'hoook' is no instrument here; choose from: grasper"),
        (POINT.replace("target =", "targte ="), "advice has no 'targte'"),
        (POINT.replace('instruments = ["hook"]', "seconds = 3"), "name a phase"),
        (POINT + 'source = "nowhere"', "'nowhere' is no source"),
        (POINT + RULE.replace("liver", "livre"), "rules.no: 'livre' is no target"),
        ("timing.repeat = nan" + POINT, "finite"),
        (POINT + "#" * 17_000_000, "larger than 16 MB"),
        ("".join(POINT.replace("look", f"p{number}") for number in range(1001)), "at most 1000"),
        (f"lexicon.targets.x.mentions = {list(map(str, range(20_001)))}" + POINT, "more than 20,000 mentions"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_a_faulty_file_is_refused_with_its_cause(tmp_path, text, message):
    with pytest.raises(ScrubinError, match=message):
        opened(tmp_path, text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (POINT + RULE, "it breaks the rule no: It tears."),
        (POINT + 'says = "Do not retract the liver."', "do not plainly ask for"),
        (POINT + 'adds = "It is safe to divide."', "reassure with 'safe'"),
        (POINT + 'adds = "Then staple the liver."\n' + RULE.replace("retract", "cut"), "lists staple on liver"),
        (POINT.replace('"] }', '"], motion.speed = { above = 2, below = 1 } }'), "nothing is both above 2 and below 1"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_point_that_can_never_be_said_is_named_once_and_the_others_speak(tmp_path, caplog, text, message):
    text += '\n[playbook.other]\nwhen.instruments = ["hook"]\nadvice = { target = "gallbladder", polarity = "do" }'
    opened(tmp_path, text)
    given = run(Coach(opened(tmp_path, text)), [observation(second, "hook") for second in range(40)])
    assert [each.evidence.point for each in given] == ["other"]
    [warning] = caplog.messages
    assert re.search(f"coach.toml: playbook.look stays silent: .*{message}", warning)


def test_a_strangers_text_stays_text(tmp_path):
    own = opened(tmp_path, 'authorship = "\\u001b[2JMe"' + POINT + "adds = '{0.__class__} %s \\1 (a+)+$'")
    point = own.config.playbook["look"]
    assert own.wordings(point.advice, point)[0] == "Retract the liver. {0.__class__} %s \\1 (a+)+$"
    assert own.config.authorship == "[2JMe"


@given(st.text(max_size=40), st.sampled_from(["says", "adds", "source"]))
def test_any_text_in_a_point_is_loaded_or_refused_in_one_line(tmp_path_factory, text, key):
    try:
        own = opened(tmp_path_factory.mktemp("point"), POINT + tomli_w.dumps({key: text}))
    except ScrubinError as error:
        assert "coach.toml: playbook.look" in str(error)  # noqa: PT017
    else:
        point = own.config.playbook["look"]
        assert own.wordings(point.advice, point)[0].isprintable() or own.why_never_said(point.advice, point)


def test_the_advice_that_the_first_release_stored_opens_whole():
    stored = LoadedCoach.of(Pack.open("box-trainer"))
    assert (len(stored.adviser.learned.cases), len(stored.config.examples), len(stored.config.rules)) == (24, 13, 5)
    assert [stored.why_never_said(each) for each in stored.adviser.learned.candidates] == [None] * 7


def test_the_example_that_the_first_release_documented_coaches(tmp_path, caplog):
    own = opened(tmp_path, Path(__file__).with_name("released_coach.toml").read_text(encoding="utf-8"))
    [given] = run(Coach(own), [observation(second, "scissors", phase="clipping_cutting") for second in range(3)])
    assert (given.text, caplog.messages) == ("Check the cystic duct before you cut. Can you see both tips?", [])


def without_does(pack):
    about = pack.about.model_dump()
    for instrument in about["procedure"]["instruments"].values():
        instrument["does"] = {}
    return Pack(pack.folder, Description(**about))


@pytest.mark.parametrize("action", ["cut", "staple"])
def test_a_point_needs_no_does_list_and_its_rule_still_holds(caplog, action):
    config = CoachConfig(
        lexicon={"actions": {"staple": {}}},
        rules={"wait": {"why": "Too early.", "actions": [action], "targets": ["gut"], "phases": ["preparation"]}},
        playbook={"now": {"when": {"instruments": ["hook"]}, "advice": advice(f"- {action} gut do")}},
    )
    own = LoadedCoach(without_does(loaded().pack), config)
    early, late = (
        run(Coach(own), [observation(second, "hook", phase=phase) for second in range(3)])
        for phase in ("preparation", "clipping_cutting")
    )
    assert (early, [each.text for each in late], caplog.messages) == ([], [f"{action.title()} the gut."], [])


def test_learned_advice_that_no_does_list_vouches_for_is_named_and_the_rest_stays(caplog):
    stored = LoadedCoach.of(Pack.open("box-trainer"))
    rule = {"why": "It tears.", "actions": ["cut"], "targets": ["flap"]}
    own = LoadedCoach(without_does(stored.pack), CoachConfig(rules={"spare": rule}), stored.adviser)
    assert 0 < len(caplog.messages) < len(own.adviser.learned.candidates)
    assert "'Hold the flap with the grasper.' stays silent: no instrument lists hold on flap" in caplog.text


def test_teaching_keeps_what_a_person_wrote(tmp_path):
    old = loaded().config
    mined = Lexicon(targets={"critical_view": Term(mentions=["CVS"], says="a view"), "fundus": Term()})
    examples = [Example(text='Say "when".\n', triplet=advice("- check - do"), case="1")]
    old.model_copy(update={"lexicon": old.lexicon | mined, "examples": examples}).write(tmp_path / "coach.toml")
    new = CoachConfig.read(tmp_path / "coach.toml")
    assert (new.rules, new.playbook, new.examples) == (old.rules, old.playbook, examples)
    assert new.lexicon.targets["critical_view"].says == "the critical view of safety"
    assert (new.lexicon.targets["critical_view"].mentions, "fundus" in new.lexicon.targets) == (["CVS"], True)


def test_the_bundled_playbook_orders_nothing_that_cannot_be_undone_and_no_rule_silences_it():
    bundled = loaded()
    for point in bundled.config.playbook.values():
        assert point.advice.polarity == "dont" or point.advice.action not in ("cut", "clip", "coagulate", "dissect")
        assert bundled.safety.objection(point.advice, bundled.wordings(point.advice, point)[0], Situation()) is None
