import pytest
from support import narrated

from scrubin.corpus.labels import Names
from scrubin.narration.terms import Terms
from scrubin.procedure import Activity, Procedure
from scrubin.training.mentions import mentioned, narrated_labels
from scrubin.training.sentences import shared_words, short_form

PROCEDURE = Procedure.model_validate(
    {
        "title": "Pegs",
        "phases": {"lifting": {"steps": {"reach": {}}}, "placing": {}},
        "instruments": {"tongs": {}, "probe": {}, "instrument": {}},
        "actions": {
            "lift": {"says": [["lift", "lifts", "lifting"]], "heard_as": ["lifted"]},
            "work_on": {"says": [["work on", "works on", "working on"]]},
        },
        "targets": {"peg": {}},
    }
)
TERMS = Terms(PROCEDURE)


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("We lift the peg with the tongs.", [Activity("tongs", "lift", "peg")]),
        ("the peg is lifted", [Activity("instrument", "lift", "peg")]),
        ("Here is the peg.", [Activity("instrument", "work_on", "peg")]),
        ("Now the probe comes in.", [Activity("probe")]),
        ("We don\u2019t lift the peg with the tongs.", []),
        ("We avoid the peg.", []),
        ("We wouldn't lift the peg with the tongs.", []),
    ],
)
def test_what_a_sentence_shows(sentence, expected):
    assert list(mentioned(sentence, TERMS, PROCEDURE)) == expected


def test_an_instrument_is_absent_only_from_a_narrated_step_that_never_names_it():
    sentences = [narrated.utterance("v", 4.5, "The tongs lift the peg.")]
    labels = list(narrated_labels(narrated.video("v"), sentences, Names(PROCEDURE), TERMS))
    assert [(each.phase, each.step) for each in labels[11:13]] == [("lifting", "reach"), ("placing", None)]
    assert [labels[second].instruments.get("tongs") for second in (3, 4, 11, 12)] == [None, True, True, None]
    assert [labels[second].instruments.get("probe") for second in (3, 12)] == [False, None]


def test_names_negations_and_unknown_structures_are_not_among_the_narrators_words():
    videos = [["We lift Mrs Example's peg.", "We do not lift muscle."], ["We do not lift the muscle."]]
    assert shared_words(videos, TERMS) == [".", "do", "we"]


def test_a_long_sentence_is_cut_after_a_clause_or_left_out():
    assert short_form("we lift the peg") == "We lift the peg."
    assert short_form("We lift the peg, and " + "very " * 20 + "slowly!") == "We lift the peg."
    assert short_form("word " * 30) is None
