import json
import re
from itertools import product
from pathlib import Path

import hypothesis
import pytest
from hypothesis import strategies as st
from support.coach import advice, coach, loaded, run
from support.language import Scripted
from support.sample import observation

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


def test_of_a_hundred_replies_only_the_faithful_ones_are_said():
    blocks = Path(__file__).with_name("model_sentences.txt").read_text(encoding="utf-8").split("\n\n")[1:]
    replies = [(wanted, line) for wanted, *lines in map(str.splitlines, blocks) for line in lines]
    assert len(replies) >= 100
    for wanted, line in replies:
        model = Scripted(lambda *_, reply=line[2:]: {"feedback": reply})
        [said] = run(coach({0: advice(wanted)}, model), [observation(0)])
        assert (said.text == line[2:]) == line.startswith("+"), line


_WORDS = "don't|never|stop|not|no|careful|please|now|you|cut|cutting|the ureter|the ureter.|it|,|.|!|:|use the hook to"


@hypothesis.given(st.lists(st.sampled_from(_WORDS.split("|")), max_size=3), st.integers(0, 3))
def test_no_words_put_into_a_prohibition_make_an_order_of_it(inserted, at):
    words = ["don't", "cut", "the ureter"]
    text = " ".join([*words[:at], *inserted, *words[at:]]) + "."
    assert not says_only(text, advice("- cut ureter do"), GALL.vocabulary, is_trainers=True)
    if says_only(text, advice("- cut ureter dont"), GALL.vocabulary):
        assert text.count("cut") == 1
        assert re.findall(r"don't|never|stop|not|no\b", text) == ["don't"]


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
