import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.language import Scripted

from scrubin.errors import ScrubinError
from scrubin.mining.induction import coherence, elbow, induce
from scrubin.mining.mine import mine
from scrubin.mining.ontology import Ontology, Tag
from scrubin.mining.reader import Reader
from scrubin.mining.words import phrase_of

TEXTS = ["buzz the SV", "nice day", "don't burn the seminal vesicle", "grab the ureter", "cauterize the urethra"]


def test_robotic_urology_has_the_papers_tags_and_reads_every_mention(urology):
    ontology = urology.ontology
    assert (len(ontology.instruments), len(ontology.actions), len(ontology.targets)) == (6, 20, 10)
    for name, tag in ontology.targets.items():
        for mention in tag.mentions:
            assert [each.target for each in urology(f"grab the {mention}")] == [name], mention
    for name, tag in ontology.instruments.items():
        for mention in tag.mentions:
            assert [each.instrument for each in urology(f"move the {mention}")] == [name], mention
    for name, tag in ontology.actions.items():
        for mention in tag.mentions:
            assert [each.action for each in urology(f"now {mention} there")] == [name], mention


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('actions.a.mentions = ["pull"]\nactions.b.mentions = ["Pull"]', "both a and b"),
        ('actions.a.implies = "hook"', "'hook', which is not defined"),
        ('actions.a.mentions = ["?"]', "1 to 12 words"),
        ('actions.a.mention = ["x"]', "actions.a.mention"),
        ("", "no tags"),
    ],
)
def test_a_faulty_file_is_refused(tmp_path, text, message):
    (tmp_path / "o.toml").write_text(text)
    with pytest.raises(ScrubinError, match=message):
        Ontology.open(tmp_path / "o.toml")


@given(st.text("ab ,[]\"'#\\é").filter(lambda text: 0 < len(phrase_of(text)) <= 12 and "  " not in text))
def test_any_mention_survives_writing(tmp_path_factory, mention):
    path = tmp_path_factory.getbasetemp() / "written.toml"
    ontology = Ontology(targets={"a": Tag(mentions=[mention], lines={mention: [1, 2]})})
    ontology.write(path)
    assert Ontology.open(path) == ontology


def test_an_unknown_name_lists_the_known():
    with pytest.raises(ScrubinError, match="robotic-urology"):
        Ontology.open("urology")


def test_induction_links_tags_to_mentions_and_lines_and_spares_edits(tmp_path, embed):
    (tmp_path / "a.txt").write_text("\n".join(TEXTS))
    mine(tmp_path / "a.txt", tmp_path / "a.jsonl")
    induced = induce(tmp_path / "a.jsonl", embed, out=tmp_path / "o.toml").ontology
    assert induced.actions["burn"].lines == {"burn": [3], "buzz": [1], "cauterize": [5]}
    assert list(induced.targets) == ["seminal_vesicle", "ureter", "urethra"]
    assert Ontology.open(tmp_path / "o.toml") == induced
    assert Reader(induced)("stop buzzing the SVs")[0].gist == (None, "burn", "seminal_vesicle", "dont")
    with pytest.raises(ScrubinError, match="may hold edits"):
        induce(tmp_path / "a.jsonl", embed, out=tmp_path / "o.toml")


def test_it_learns_nothing_from_lines_that_it_is_not_given(embed):
    assert Reader(induce(TEXTS[:2], embed).ontology)("grab the ureter")[0].slots == (None, None, None)


def test_known_structures_stay_apart_however_alike_their_embeddings():
    ontology = induce(TEXTS[3:], lambda texts: np.ones((len(texts), 4), np.float32) / 2).ontology
    assert list(ontology.targets) == ["ureter", "urethra"]


def test_a_model_clusters_in_two_steps_and_cannot_invent_or_lose_mentions(embed):
    def script(prompt, question):
        if "Heat: " in question.text:
            return {"groups": [{"name": "Use energy!", "members": ["Heat", "cauterize"]}]}
        groups = [{"name": "Heat", "members": ["buzz", "burn", "sizzle"]}, {"name": "Again", "members": ["buzz"]}]
        return {"groups": groups} if question.text.startswith("actions") else None

    actions = induce(TEXTS, embed, text_model=Scripted(script)).ontology.actions
    assert {name: tag.mentions for name, tag in actions.items()} == {
        "use_energy": ["burn", "buzz", "cauterize"],
        "grab": ["grab"],
    }
    assert actions["use_energy"].clusters == {"Heat": ["burn", "buzz"], "cauterize": ["cauterize"]}


def test_the_tail_is_set_aside_and_even_counts_are_kept(embed):
    ontology = induce(["cut"] * 30 + ["pull"] * 20 + ["sweep", "rotate", "spread", "irrigate", "clip"], embed).ontology
    assert list(ontology.actions) == ["cut", "pull"]
    assert len(ontology.pruned["actions"]) == 5
    assert elbow([5, 5, 4, 4, 4, 3, 3]) == 0


def test_coherence_is_the_mean_cosine_within_clusters():
    vectors = dict(zip("abcde", np.array([[1, 0], [1, 0], [0, 1], [0.6, 0.8], [1, 0]]), strict=True))
    assert coherence({"x": ["a", "b"], "y": ["c", "d"], "z": ["e"]}, vectors) == pytest.approx(0.9)
    assert coherence({"z": ["e"]}, vectors) is None
