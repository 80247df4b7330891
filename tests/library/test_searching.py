import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from support.library import scripted, scripted_case, store

from scrubin import ScrubinError, Words
from scrubin.library import corrections
from scrubin.library.notes import add_comment
from scrubin.library.searching import search, unmatched_words
from scrubin.library.store import Library


@pytest.fixture(scope="module")
def three(tmp_path_factory):
    library = Library(tmp_path_factory.mktemp("three"), create=True)
    for name, boundary in (("a", 5), ("b", 10), ("c", 15)):
        scripted_case(library, name, boundary=boundary, details={"trainee": name.upper(), "tags": [f"tag {name}"]})
    return library


def found(*arguments, **options):
    return [(hit.case, hit.start, hit.kind) for hit in search(*arguments, **options)]


def test_words_and_triplets_are_found_at_their_moments(three):
    expected = [(case, at, kind) for case, at in (("c", 15), ("b", 10), ("a", 5)) for kind in ("words", "triplet")]
    assert found("clipper cystic artery", three) == expected
    assert found("Artery, CLIPPERS: cystic_artery", three.folder, limit=2, offset=1) == expected[1:3]
    assert found("clipper cystic duct", three) == []


@pytest.mark.parametrize(
    ("query", "options", "expected"),
    [
        ("Calot triangle", {"trainee": "b"}, [("b", 0, "phase")]),
        ("Calot\u2019s triangle", {"case": "a"}, [("a", 0, "phase")]),
        ("clipping", {"kind": "step", "tag": "TAG A"}, [("a", 5, "step")]),
        ("check", {"case": "c"}, [("c", 14, "advice")]),
        ("hook", {"per_case": 1}, [(case, 0, "words") for case in "cba"]),
        ("hook", {"procedure": "Hernia"}, []),
    ],
)
def test_a_search_can_be_narrowed(three, query, options, expected):
    assert found(query, three, **options) == expected


def test_function_words_count_only_alone_and_the_words_that_match_nothing_are_told(three):
    assert found("when the hook dissects", three) == found("hook dissects", three) != []
    assert found("the", three) != []
    assert unmatched_words("when the hook disects gall bladder", three) == ["disects", "gall", "bladder"]
    assert unmatched_words("hook clipper", three) == []


@pytest.mark.parametrize("query", ["hook OR clipper", "hook NOT x", "text:hook", "ho*", "", '"', "'; DROP TABLE cases"])
def test_a_query_has_no_operators(three, query):
    assert found(query, three) == []


@given(st.text(st.characters(), max_size=20))
@example("a\u19b0b")  # A letter to Python, and a break between words to SQLite.
@example("\ud800\0")
def test_no_text_breaks_a_search(three, text):
    assert set(found(f"hook {text}", three)) <= set(found("hook", three))


def test_corrections_and_comments_are_searched(library):
    scripted_case(library)
    corrections.relabel(library, 1, "step", 10, 30, "Ligature à l'endoloop")
    corrections.judge_advice(library, 1, 14, "rejected")
    add_comment(library, 1, 7, "Très bien: 胆囊 पित्ताशय")
    assert [(hit.start, hit.corrected) for hit in search("endoloop", library)] == [(10, True)]
    assert found("clipping", library, kind="step") == found("check", library) == []
    for query in ("tres", "胆囊", "पित्ताशय"):
        assert found(query, library) == [("first", 7, "comment")]


def test_limits_and_a_missing_library_are_refused(three, tmp_path):
    with pytest.raises(ScrubinError, match="1000 characters"):
        search("a " * 501, three)
    with pytest.raises(ScrubinError, match="no library here"):
        search("hook", tmp_path / "mistyped")
    assert not (tmp_path / "mistyped").exists()


def test_a_sentence_that_was_said_over_several_seconds_is_found_whole(library):
    *seen, summary = scripted()
    parts = [Words(start=20 + at, end=21 + at, text=text) for at, text in enumerate(["mind the bile", "duct.", "Stop"])]
    store(library, scripted_case(library), [*seen, *parts, summary])
    assert (found("bile duct", library), found("duct stop", library)) == ([("first", 20, "words")], [])
