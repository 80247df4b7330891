"""Labels, folds and scores, on made-up clips in which only motion tells a mistake."""

from dataclasses import replace

import numpy as np
import pytest

from scrubin.arrays import softmax
from scrubin.coaching.learned.adviser import HEAD_NAMES, NOTHING, best_advice
from scrubin.coaching.learned.clips import Clips
from scrubin.errors import ScrubinError
from scrubin.events import Advice
from scrubin.mining.remarks import Mined, Remark
from scrubin.procedure import Procedure
from scrubin.teaching.footage import Footage
from scrubin.teaching.lessons import Lesson, agrees, with_instruments
from scrubin.teaching.scores import HeadScores
from scrubin.teaching.teacher import Method, Teacher, candidates_of, classes_of, numbered
from scrubin.teaching.validation import by_fold, score

PULL = Mined(action="pull", target="flap", polarity="dont", criticality="high")
HOLD = Mined(action="hold", target="flap", polarity="do")


def remark(start, *triplets):
    return Remark(text="words", start=start, end=start + 2, triplets=list(triplets))


def lesson(number, advice=(PULL, HOLD, PULL, HOLD)):
    rng = np.random.default_rng(number)
    starts, motion = 20 + 25 * np.arange(4) + rng.integers(0, 9, 4), rng.normal(0, 0.1, (120, 2))
    for start, each in zip(starts, advice, strict=True):
        motion[start - 2 : start + 3, int(each == HOLD)] += 1
    # The picture drifts slowly and differs by case, so that shuffled rows would give the labels away.
    video = rng.normal(size=(120, 8)).cumsum(0)
    footage = Footage(f"case{number}", np.arange(120), lambda: Clips.of(video=video, motion=motion))
    return Lesson(f"case{number}", footage, list(map(remark, starts.tolist(), advice)))


LESSONS = [lesson(number) for number in range(9)]


def cross_validate(lessons, **method):
    return by_fold(Teacher(lessons, Method(**method)))


def test_clips_are_advised_silent_or_left_out():
    taught = replace(LESSONS[0], remarks=[remark(50.2, PULL, HOLD), remark(500, PULL)])
    rows, advice = taught.labelled
    assert [(row, each) for row, each in zip(rows, advice, strict=True) if each] == [
        (row, each) for row in (49, 50) for each in (PULL, HOLD)
    ]
    assert set(range(120)) - set(rows) == {46, 47, 48, 51, 52, 53, 54}
    assert len(taught.seen) == 1


def test_motion_is_what_tells_and_every_head_scores_every_clip():
    scores = cross_validate(LESSONS, folds=3, precision=0.8)
    blind = cross_validate(LESSONS, inputs=["video"], folds=3)
    assert classes_of(LESSONS)["action"] == [NOTHING, "hold", "pull"]
    assert classes_of(LESSONS)["instrument"] == [NOTHING, None]
    assert (tuple(scores.heads), scores.clips) == (HEAD_NAMES, sum(len(each.labelled.rows) for each in LESSONS))
    assert min(scores.heads["action"].auc, scores.gate.precision, scores.gate.coverage) > 0.9
    assert max(head.ece for head in scores.heads.values()) < 0.05
    assert blind.heads["action"].auc < 0.7
    assert blind.gate.said == 0


def test_nothing_in_a_folds_heads_comes_from_that_fold():
    first = Teacher(LESSONS, Method(folds=3))
    swapped = [
        lesson(int(each.case[4:]), (HOLD, HOLD, PULL, PULL)) if each.case in first.folds[0] else each
        for each in LESSONS
    ]
    ours, theirs = first.heads(without=0), Teacher(swapped, Method(folds=3)).heads(without=0)
    assert ours.learned == theirs.learned
    assert all(np.array_equal(each, theirs.tensors[name]) for name, each in ours.tensors.items())
    with pytest.raises(ScrubinError, match="case1 is on both sides"):
        score(ours, LESSONS[:2])
    unheard = score(ours, [lesson(20, (PULL, HOLD, PULL, Mined(action="cut", polarity="do")))])
    assert "cut" in unheard.heads["action"].left_out


def test_the_recordings_of_one_case_stay_in_one_fold():
    teacher = Teacher([replace(each, case=f"case{number // 2}") for number, each in enumerate(LESSONS)], Method())
    assert sorted(len(teacher.within(fold)) for fold in range(5)) == [1, 2, 2, 2, 2]


def test_remarks_that_no_clip_shows_do_not_count_as_cases():
    with pytest.raises(ScrubinError, match=r"too few cases: 0 .* times"):
        Teacher([replace(each, remarks=[remark(900, PULL)]) for each in LESSONS], Method())


def test_one_piece_of_advice_at_every_moment_is_a_single_class():
    lessons = [replace(each, remarks=[remark(start, PULL) for start in range(0, 120, 5)]) for each in LESSONS]
    with pytest.raises(ScrubinError, match="only one class"):
        cross_validate(lessons)


def test_advice_heard_in_one_case_is_never_given():
    misheard = lesson(30, [PULL.model_copy(update={"polarity": "do"})] * 4)
    assert candidates_of([*LESSONS, misheard]) == [PULL.advice, HOLD.advice]


def test_a_rarer_vague_form_gives_way_to_the_fuller_one():
    vague = [lesson(number, [HOLD.model_copy(update={"action": None})] * 4) for number in (30, 31)]
    assert candidates_of([*LESSONS, *vague]) == [PULL.advice, HOLD.advice]
    assert [each.action for each in candidates_of([*LESSONS[:2], *vague])] == ["pull", "hold", None]


def test_advice_must_hold_for_two_seconds_in_a_row():
    classes, guessed = classes_of(LESSONS), [HOLD, PULL, PULL, PULL]
    chances = {slot: np.eye(len(classes[slot]))[numbered(guessed, classes)[slot]] for slot in HEAD_NAMES}
    best, strengths = best_advice(chances, classes, [PULL, HOLD], np.array([5, 6, 7, 20]))
    assert (best.tolist(), strengths.tolist()) == ([1, 0, 0, 0], [0, 0, 1, 0])


def test_agreement_needs_the_polarity_and_each_named_slot():
    ours = Advice(instrument="grasper", action="pull", target="flap", polarity="dont")
    assert agrees(ours, PULL)
    for other in ({"polarity": "do"}, {"target": "fat"}, {"action": None, "target": None}):
        assert not agrees(ours, PULL.model_copy(update=other))


def test_an_instrument_is_filled_in_only_where_one_alone_can_do_it():
    procedure = Procedure(
        title="Two",
        phases={"all": {}},
        instruments={"grasper": {"does": {"pull": ["flap"]}}, "driver": {"does": {"pull": ["thread"]}}},
        actions={"pull": {"says": [["pull", "pulls", "pulling"]]}},
        targets={"flap": {}, "thread": {}},
    )
    said = remark(0, PULL, Mined(action="pull", polarity="do"), Mined(target="flap", polarity="dont"))
    assert [each.instrument for each in with_instruments(said, procedure).triplets] == ["grasper", None, None]


def test_an_absent_class_is_left_out_of_the_auc():
    labels = np.repeat([0, 2], 6)
    scores = HeadScores.of(labels, softmax(9 * np.eye(3)[labels]), [NOTHING, "cut", "pull"])
    assert (scores.auc, scores.auc_advised, scores.left_out) == (1, None, ["cut"])
