import pytest
from support.sample import PROCEDURE, observation

from scrubin import Observation, State, Words
from scrubin.corpus.labels import Case, Label
from scrubin.evaluation.scores import Run, appearances, narration_scores, perception_scores
from scrubin.procedure import Activity

CALOT = "calot_triangle_dissection"


def label(second, *present, **more):
    return Label("1", second, instruments={name: name in present for name in ("hook", "clipper")}, **more)


def test_a_withheld_frame_is_a_miss_and_an_absent_class_is_left_out():
    labels = [label(0, "hook", phase=CALOT), label(1, phase=CALOT), label(2, "hook", phase=CALOT)]
    events = [observation(0, "hook"), observation(1, "hook"), Observation(start=2, end=3, view="unfamiliar")]
    scores = perception_scores([Run(Case("1", labels, []), events)], PROCEDURE)
    assert scores["phase_accuracy"] == scores["inside"] == pytest.approx(2 / 3)
    assert scores["instrument_map"] == pytest.approx(0.5 * 1 / 2 + 0.5 * 2 / 3)


def test_triplet_auc_is_by_slot():
    targets = ["cystic_duct"] * 10 + ["cystic_artery"] * 10
    labels = [
        label(second, "clipper", activities=(Activity("clipper", "clip", each),)) for second, each in enumerate(targets)
    ]
    events = [observation(second, f"clipper clip {targets[0] if second < 15 else targets[-1]}") for second in range(20)]
    scores = perception_scores([Run(Case("1", labels, []), events)], PROCEDURE)
    assert scores["target_auc"] == 0.75
    assert "instrument_auc" not in scores


def test_appearances_bridge_a_missing_label_but_not_an_absence():
    labels = [label(0, "hook"), label(2, "hook"), label(3), label(4, "hook"), label(5, "hook"), label(9, "hook")]
    assert list(appearances(labels, "hook")) == [range(3)]


def test_words_are_scored_against_their_own_second():
    labels = [label(second, "hook" if second < 3 else "clipper") for second in range(6)]
    events = [Words(start=1, end=2, text="The hook and the clipper are in view.")]
    scores = narration_scores([Run(Case("1", labels, []), events)], PROCEDURE)
    assert (scores["named_precision"], scores["appearances_named"]) == (0.5, 0.5)


def test_a_state_counts_though_its_own_second_has_no_label():
    state = State(start=1, end=2, phase="preparation", step=None, confidence=1)
    case = Case("1", [Label("1", time, phase="preparation") for time in (0, 5)], [])
    assert narration_scores([Run(case, [state])], PROCEDURE)["state_accuracy"] == 0.5
