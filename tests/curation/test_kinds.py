from support.language import Scripted, said

from scrubin.curation.kinds import classify

SENTENCES = {
    "The gastric vein is now clipped and cut with scissors.": "action",
    "we keep pulling the ovary upwards": "action",
    "She had been ill for three years before the referral.": "explanation",
    "leaks are usually caused by tension": "explanation",
    "Don't squeeze the colon with your forceps.": "interaction",
    "thank you all for coming": "interaction",
}


def test_the_cues_decide_when_the_model_cannot():
    undecided = Scripted(lambda *_: dict.fromkeys(SENTENCES.values(), 1 / 3))
    assert classify([said(text) for text in SENTENCES], undecided) == list(SENTENCES.values())


def test_a_certain_model_outweighs_them():
    for kind in set(SENTENCES.values()):
        assert set(classify([said(text) for text in SENTENCES], Scripted(lambda *_, kind=kind: kind))) == {kind}


def test_an_unusable_reply_gives_no_kind():
    model = Scripted(lambda _, question: "action" if "cut" in question.text else None)
    assert classify([said("We cut it."), said("We clip it."), said("...")], model) == ["action", None, None]
    assert classify([], model) == []
