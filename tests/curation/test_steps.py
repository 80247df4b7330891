import math
import random
from itertools import pairwise
from operator import itemgetter

from hypothesis import given, settings
from hypothesis import strategies as st
from support.language import Scripted, said

from scrubin.corpus.chapters import Chapter
from scrubin.curation.hierarchy import stretches
from scrubin.curation.steps import partition
from scrubin.curation.titles import merge_titles, same_step
from scrubin.procedure import Procedure

KNOWN = {"free_colon": "The hook frees the colon", "staple_rectum": "The stapler divides the rectum", "wash": ""}
PROCEDURE = Procedure(
    title="Colectomy",
    phases={"resection": {"steps": {name: {"about": about} for name, about in KNOWN.items()}}, "closure": {}},
)
COLON = ["The hook dissects the colon.", "We free the colon with the hook.", "The colon is freed further."]
RECTUM = ["The stapler comes in.", "The stapler is fired across the rectum.", "The rectum is stapled again."]
SKIN = ["The skin is sutured.", "We close the skin wound with a suture.", "A last skin stitch is tied."]


def undecided():
    return Scripted(lambda *_: dict.fromkeys(["free colon", "staple rectum", "wash"], 1 / 3))


def naming(same="different"):
    names = {"colon": "Free the colon", "rectum": "staple rectum", "skin": "close skin"}

    def script(_, question):
        if question.text.startswith("Phase"):
            return {"step": max(names.items(), key=lambda each: question.text.count(each[0]))[1]}
        return same

    return Scripted(script)


def steps(texts, model, **more):
    return partition([said(text) for text in texts], "Resection", model, **more)


def test_known_steps_are_found_in_order_though_earlier_work_lingers():
    texts = [*COLON, "We go on.", RECTUM[0], "The hook still holds the colon.", *RECTUM[1:], "We wash."]
    assert steps(texts, undecided(), known_steps=KNOWN) == [("free_colon", 0), ("staple_rectum", 4), ("wash", 8)]


def test_a_known_step_that_is_not_narrated_is_left_out():
    assert steps(RECTUM, undecided(), known_steps=KNOWN) == [("staple_rectum", 0)]


def test_steps_are_discovered_where_the_subject_changes():
    assert steps(COLON + RECTUM + SKIN, naming()) == [("free colon", 0), ("staple rectum", 3), ("close skin", 6)]
    assert steps(COLON * 3, naming()) == [("free colon", 0)]


def test_a_name_in_use_is_reused_only_if_it_means_the_same():
    assert same_step("free colon", ["freeing_of_colon"], naming()) == "freeing_of_colon"
    assert same_step("free colon", ["release colon"], naming("same")) == "release colon"
    assert same_step("free colon", ["release colon"], naming("different")) is None
    assert same_step("free colon", ["free rectum", "free left colon"], naming("same")) is None


def test_a_failure_gives_no_steps():
    for reply in (None, {"step": "<State>Phase=1</State>"}):
        model = Scripted(lambda *_, reply=reply: reply)
        assert steps(COLON, model) == steps(COLON, model, known_steps=KNOWN) == steps([], model) == []


def replying(seed):
    """Any reply at all, the unusable one included."""
    rng = random.Random(seed)

    def script(_, question):
        if question.text.startswith("Phase"):
            return rng.choice([{"step": "free colon"}, {"step": "staple rectum"}, {"step": "close skin"}] * 3 + [None])
        return rng.choice(["free colon", "staple rectum", "wash", "same", "different", None])

    return Scripted(script)


@settings(max_examples=25)
@given(st.lists(st.sampled_from(COLON + RECTUM + SKIN), max_size=12), st.sampled_from([None, KNOWN]), st.integers())
def test_whatever_the_model_says_steps_are_few_ordered_and_cover_the_phase(texts, known, seed):
    found = steps(texts, replying(seed), known_steps=known)
    firsts, names = [step.first for step in found], [step.name for step in found]
    assert len(found) <= 3
    assert not found or (firsts == sorted({0, *firsts}) and firsts[-1] < len(texts))
    assert all(one != other for one, other in pairwise(names))
    assert not known or names == [name for name in known if name in names]


@settings(max_examples=40)
@given(
    st.lists(st.tuples(st.integers(0, 50), st.sampled_from(COLON + RECTUM)), max_size=8),
    st.lists(st.tuples(st.integers(0, 50), st.sampled_from(["resection", "Other", None])), unique_by=itemgetter(0)),
    st.floats(1, 600),
    st.sampled_from([None, PROCEDURE]),
    st.integers(),
)
def test_stretches_cover_the_recording_and_keep_to_their_chapters(spoken, marks, duration, procedure, seed):
    """Sentences may share a time, and both they and the chapters may outlast the recording."""
    actions = [said(text, start=10 * time) for time, text in sorted(spoken)]
    edges = pairwise([*sorted(marks, key=itemgetter(0)), (math.inf, None)])
    chapters = [Chapter(10 * start, 10 * end, title) for (start, title), (end, _) in edges if title]
    found = stretches(actions, chapters, duration, procedure, replying(seed))
    assert [0, *(each.end for each in found)] == [*(each.start for each in found), duration]
    assert all(each.start < each.end for each in found)
    for each in found:
        assert each.phase == next((one.title for one in chapters if one.start <= each.start < one.end), None)
        assert not any(each.start < edge < each.end for one in chapters for edge in (one.start, one.end))
        assert not (procedure and each.phase == "resection") or each.step in (*KNOWN, None)


def test_titles_merge_under_the_commonest():
    videos = [
        ["1. Placement of the trocars", "Gallbladder removal"],
        *[["Port placement", "Gallbladder extraction"]] * 2,
    ]
    merged = merge_titles(videos, Scripted(lambda *_: "same"))
    assert [merged[title] for title in videos[0]] == videos[1]
    assert merge_titles(videos, Scripted(lambda *_: None))["Gallbladder removal"] == "Gallbladder removal"


def test_no_model_can_merge_titles_that_differ():
    titles = ["Left ureter dissection", "Right ureter dissection", "Left urethra dissection", "Trocar 1", "Trocar 2"]
    videos = [*([title] for title in titles), ["Mesh placement", "Mesh positioning"]]
    assert all(title == shared for title, shared in merge_titles(videos, Scripted(lambda *_: "same")).items())
