import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.library import scripted, scripted_case, spans, store, untimed

from scrubin import ScrubinError, Words
from scrubin.library import corrections
from scrubin.library.exporting import export
from scrubin.library.lanes import corrected_lanes, name_at, names_by_second
from scrubin.library.notes import add_comment, add_mask, remove_comment
from scrubin.library.records import Correction, Run, Span
from scrubin.library.review import events, observations, open_case, phase_ribbons
from scrubin.library.searching import search
from scrubin.library.store import NotFound
from scrubin.library.trainees import trainee_progress, trainees

CALOT, CLIPPING = "calot_triangle_dissection", "clipping_cutting"


def lane(library, name):
    return spans(open_case(library, 1).lanes[name])


def test_lanes_are_runs(library):
    scripted_case(library, seconds=130, views={20: "gap", 21: "outside"})
    assert lane(library, "phase") == [(0, 10, CALOT), (10, 130, CLIPPING)]
    assert lane(library, "instrument") == [(0, 10, "hook"), (10, 20, "clipper"), (22, 130, "clipper")]
    assert lane(library, "view") == [(0, 20, "inside"), (20, 21, "gap"), (21, 22, "outside"), (22, 130, "inside")]
    assert [each.start for each in observations(library, 1, 58.5, 61)] == [58, 59, 60]


@pytest.mark.parametrize("later_boundary", [4, 13, 25])
def test_a_moved_boundary_survives_another_models(library, later_boundary):
    scripted_case(library)
    corrections.move_boundary(library, 1, "phase", 10, 12.5)
    assert untimed(events(library, 1)) == untimed(scripted())
    store(library, 1, scripted(boundary=later_boundary))
    assert lane(library, "phase") == spans(phase_ribbons(library, [1])[1]) == [(0, 12.5, CALOT), (12.5, 30, CLIPPING)]
    assert [each for each in lane(library, "step") if each[1] > 10] == [(12.5, 30, "clipping")]


def test_a_corrected_phase_restages_advice_and_takes_away_what_named_the_old_one(library, tmp_path):
    scripted_case(library)
    *before, summary = scripted(advice_at=(4,))
    named = {1: "We are in the dissection of Calot's triangle.", 3: "The hook works in Calot's triangle."}
    said = [Words(start=at, end=at + 1, text=text) for at, text in named.items()]
    store(library, 1, [*sorted([*before, *said], key=lambda event: event.start), summary])
    corrections.confirm(library, 1)
    made = corrections.relabel(library, 1, "phase", 2, 10, "preparation")
    assert [hit.start for hit in search("Calot", library, kind="words")] == [1]
    assert open_case(library, 1).advice[0].feedback.evidence.phase == "preparation"
    corrections.relabel(library, 1, "phase", 0, 2, None)
    export(1, library, subtitles=tmp_path / "a.srt")
    subtitles = (tmp_path / "a.srt").read_text()
    assert ("Calot" in subtitles, "The hook is dissecting." in subtitles) == (False, True)
    corrections.undo(library, 1, made.id)
    assert [hit.start for hit in search("Calot", library, kind="words")] == [3]


def test_renaming_takes_the_packs_spelling_and_can_be_undone(library):
    scripted_case(library)
    made = corrections.relabel(library, 1, "phase", 0, 10, "Clipping-Cutting")
    assert lane(library, "phase") == [(0, 30, CLIPPING)]
    corrections.relabel(library, 1, "step", 10, 99, "Ligature à l'endoloop")
    corrections.undo(library, 1, made.id)
    assert lane(library, "phase") == [(0, 10, CALOT), (10, 30, CLIPPING)]
    assert lane(library, "step") == [(10, 30, "Ligature à l'endoloop")]


def test_a_triplet_is_fixed_over_a_stretch(library):
    scripted_case(library)
    corrections.fix(library, 1, "triplet", 15, 20, "clipper/clip/cystic_artery", "Scissors / cut / cystic duct")
    artery = "clipper/clip/cystic_artery"
    assert lane(library, "triplet")[1:] == [(10, 15, artery), (15, 20, "scissors/cut/cystic_duct"), (20, 30, artery)]
    assert (15, 20, "scissors") in lane(library, "instrument")


@pytest.mark.parametrize(("later", "expected"), [((16, 28), [(16, "rejected"), (28, None)]), ((), [(14, "rejected")])])
def test_a_verdict_follows_its_advice(library, later, expected):
    scripted_case(library)
    corrections.judge_advice(library, 1, 14, "accepted")
    corrections.judge_advice(library, 1, 14, "rejected")
    store(library, 1, scripted(advice_at=later))
    assert [(each.feedback.start, each.verdict) for each in open_case(library, 1).advice] == expected


def test_confirmed_phases_and_comments_outlast_the_model(library):
    scripted_case(library)
    corrections.confirm(library, 1)
    comment = add_comment(library, 1, 3, "<b>Good</b>\nexposure", "Ada")
    store(library, 1, scripted(boundary=5))
    assert (lane(library, "phase")[0], lane(library, "step")) == ((0, 10, CALOT), [(10, 30, "clipping")])
    assert open_case(library, 1).comments == [comment]
    scripted_case(library, "other")
    with pytest.raises(NotFound):
        remove_comment(library, "other", comment.id)


@pytest.mark.parametrize(
    ("change", "arguments", "cause"),
    [
        (corrections.relabel, ("phase", 5, 5, "a"), "end after"),
        (corrections.relabel, ("phase", 40, 50, "a"), "not within"),
        (corrections.relabel, ("phase", math.nan, 5, "a"), "end after"),
        (corrections.relabel, ("phase", 0, 5, " ?"), "no name"),
        (corrections.relabel, ("phase", 0, 5, "a" * 201), "200"),
        (corrections.relabel, ("view", 0, 5, "blue"), "inside or outside"),
        (corrections.move_boundary, ("phase", 5, 6), "no phase starts"),
        (corrections.move_boundary, ("phase", 10, 31), "can move"),
        (corrections.fix, ("triplet", 0, 5, None, "hook"), "instrument/action"),
        (corrections.judge_advice, (3, "accepted"), "no advice"),
        (add_comment, (3, " "), "text"),
        (add_comment, (300, "late"), "ends before"),
        (add_mask, (0, None, (0.5, 0, 0.2, 1)), "an area"),
    ],
)
def test_a_bad_change_names_its_cause_and_changes_nothing(library, change, arguments, cause):
    scripted_case(library)
    before = open_case(library, 1)
    with pytest.raises(ScrubinError, match=cause):
        change(library, 1, *arguments)
    assert open_case(library, 1) == before


@given(st.lists(st.tuples(st.integers(0, 20), st.integers(1, 10), st.sampled_from(["a", "b", None])), max_size=8))
def test_the_latest_correction_wins_at_each_second(strokes):
    made = [Span(lane="phase", start=start, end=start + length, name=name) for start, length, name in strokes]
    runs = corrected_lanes({}, [Correction(what="", spans=made)])["phase"]
    painted = {second: name for start, length, name in strokes for second in range(start, start + length)}
    assert [name_at(runs, second) for second in range(30)] == [painted.get(second) for second in range(30)]


@given(st.lists(st.tuples(st.integers(0, 20), st.integers(1, 10), st.sampled_from("ab"), st.booleans()), max_size=8))
def test_an_instrument_is_corrected_apart_from_the_others(strokes):
    made = [Span(lane="instrument", start=at, end=at + n, name=name, holds=holds) for at, n, name, holds in strokes]
    runs = corrected_lanes({"instrument": [Run(start=5, end=15, name="a")]}, [Correction(what="", spans=made)])
    painted = {
        (at + n, name): holds for at, length, name, holds in [(5, 10, "a", True), *strokes] for n in range(length)
    }
    held = [(second, name) for second, names in names_by_second(runs["instrument"]).items() for name in names]
    assert sorted(held) == sorted(key for key, holds in painted.items() if holds)


def test_a_trainees_figures_follow_the_corrections(library):
    scripted_case(library, "late", details={"trainee": "Ada", "date": "2026-05-01"}, advice_at=(14, 28))
    scripted_case(library, "early", details={"trainee": "ada", "date": "2026-01-01"}, boundary=20)
    scripted_case(library, "other", details={"trainee": "Bo"})
    corrections.move_boundary(library, "late", "phase", 10, 8)
    corrections.judge_advice(library, "late", 28, "rejected")
    progress = trainee_progress(library, "ADA")
    times = [(each.case.name, [p.seconds for p in each.phases if p.seconds]) for each in progress.cases]
    assert times == [("early", [20, 10]), ("late", [8, 22])]
    assert [(each.text, each.cases) for each in progress.recurring] == [("Check the clips.", {1: 1, 2: 1})]
    assert [name.lower() for name in trainees(library)] == ["ada", "bo"]
