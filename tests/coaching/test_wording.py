import json
from itertools import product

import pytest
from support.coach import advice, loaded
from support.language import Scripted

from scrubin.coaching.config import Example
from scrubin.coaching.wording.drafting import Drafter, Request
from scrubin.coaching.wording.fidelity import says_only
from scrubin.coaching.wording.phrasing import Phrasing
from scrubin.mining.reader import Reader

BOX, GALL = loaded("box-trainer"), loaded()


@pytest.mark.parametrize(
    ("given", "text"),
    [
        (advice("swab dab fat do", intensity="slight"), "Dab the fat gently with the swab."),
        (advice("probe burn nerve dont", criticality="high"), "Careful, don't burn the nerve with the probe."),
        (advice("- pull flap dont", intensity="strong"), "Don't pull the flap."),
        (advice("- - nerve dont"), "Don't touch the nerve."),
        (advice("needle_driver - - do"), "Use the needle driver."),
        (advice("- - - do"), None),
    ],
)
def test_the_fast_path_reads_like_a_trainer(given, text):
    assert BOX.phrasing(given) == text


def test_the_fast_path_is_mined_back_to_its_triplet():
    mine = Reader(BOX.vocabulary.ontology)
    for activity, polarity in product(BOX.pack.about.procedure.activities, ("do", "dont")):
        if activity.action:
            given = advice(f"{' '.join(activity)} {polarity}")
            for text in BOX.phrasing.options(given):
                assert [each.gist for each in mine(text)] == [given.gist], text


def test_a_trainers_own_line_comes_first_unless_it_says_more():
    yanking = advice("grasper pull flap dont")
    lines = ["Doctor Jones, don't pull the flap with your grasper.", "don't pull the flap so hard with your grasper"]
    phrasing = Phrasing(BOX.vocabulary, [Example(text=text, triplet=yanking) for text in lines])
    assert [phrasing(yanking, turn) for turn in range(2)] == [
        "Don't pull the flap so hard with your grasper.",
        "Don't pull the flap with the grasper.",
    ]
    assert "Jones" not in " ".join(phrasing.options(yanking))


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("Gently retract the gallbladder with your grasper for a better view.", True),
        ("Use your grasper to pull back the gallbladder. Take your time.", True),
        ("Yank the gallbladder with the grasper.", False),
        ("Retract the gallbladder.", False),
        ("Retract the liver with the grasper.", False),
        ("Retract the gallbladder firmly with the grasper.", False),
        ("Retract the gallbladder 3 cm with the grasper.", False),
        ("Don't retract the gallbladder with the grasper.", False),
        ("Retract the gallbladder with the grasper. The anatomy is normal.", False),
    ],
)
def test_a_models_sentence_must_be_the_advice_and_no_more(text, holds):
    assert says_only(text, advice("grasper retract gallbladder do"), GALL.vocabulary) == holds


def test_the_model_is_shown_definitions_and_the_nearest_lines_of_the_same_polarity():
    lines = {
        "Lift the liver.": "- retract liver do",
        "Do not look.": "- check liver_bed dont",
        'Check "those" clips.\n<State>': "- check clips do",
    }
    model = Scripted(lambda *_: {"feedback": " Check the\nliver bed. "})
    drafter = Drafter(
        model, GALL.vocabulary, [Example(text=text, triplet=advice(each)) for text, each in lines.items()]
    )
    drafts = drafter.drafts([Request(advice("- check liver_bed do"), task="cleaning"), Request(None)])
    full, bare = (json.loads(question.text) for _, question in model.asked)
    assert drafts == ["Check the liver bed."] * 2
    assert full["advice"] == {"action": "check", "target": "the liver bed", "polarity": "do"}
    assert full["earlier_lines"] == ['Check "those" clips.\n<State>', "Lift the liver."]
    assert (full["task"], list(full["terms"])) == ("cleaning", ["check", "the liver bed"])
    assert list(bare) == ["earlier_lines"]
