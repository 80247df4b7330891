from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from scrubin.corpus.labels import Case, Label
from scrubin.perception.instruments import InstrumentScaling
from scrubin.perception.phase import PhaseEvidence, PhaseFilter
from scrubin.procedure import Procedure
from scrubin.training.calibrate import HeldOut, dependable
from scrubin.training.workflow import STAGES, learn_workflow

PHASES = ["open", "dissect", "clip", "free", "close"]
PROCEDURE = Procedure(title="Test", phases={name: {} for name in PHASES}, instruments={"hook": {}, "clipper": {}})


def case(order=PHASES):
    frames = [Label("1", time, instruments={"hook": time == 310, "clipper": time == 610}) for time in (310, 610)]
    return Case("1", frames, [(second, order[second // 300]) for second in range(1500)])


WORKFLOW = learn_workflow([case()] * 10, PROCEDURE)
USAGE = np.array([[0.02, 0.02], [1, 0.02], [0.02, 1], [1, 0.02], [0.02, 0.02]])
NOTHING, HOOK, CLIPPER = np.array([0.01, 0.01]), np.array([0.99, 0.01]), np.array([0.01, 0.99])


def follow(*stretches, scene=(0, 0, 0, 0, 0), workflow=WORKFLOW):
    update = PhaseFilter(workflow, PhaseEvidence(USAGE, np.array([0.7, 2, 0.75]))).update
    seen = [instruments for instruments, seconds in stretches for _ in range(seconds)]
    return [PHASES[update(second, each, np.array(scene, float)).argmax()] for second, each in enumerate(seen)]


def test_the_workflow_is_a_markov_chain_with_the_timelines_durations():
    transitions = WORKFLOW.after(1, np.ones(2))
    assert transitions.sum(axis=1) == pytest.approx(1)
    assert (transitions >= 0).all()
    assert WORKFLOW.start.sum() == pytest.approx(1)
    assert (1 / (1 - np.diag(transitions)[:STAGES])).sum() == pytest.approx(300, rel=0.1)


def test_the_same_instrument_means_another_phase_later():
    phases = follow((NOTHING, 200), (HOOK, 300), (CLIPPER, 200), (HOOK, 100))
    assert [phases[second] for second in (190, 490, 690, 790)] == PHASES[:4]


def test_a_phase_is_not_passed_through_without_its_instrument():
    pause = (NOTHING, 100), (HOOK, 200), (NOTHING, 250), (HOOK, 60)
    assert set(follow(*pause)[-50:]) == {"dissect"}
    assert follow(*pause, workflow=replace(WORKFLOW, awaits=0 * WORKFLOW.awaits))[-1] == "free"


def test_where_a_phase_leads_depends_on_what_came_before_it():
    workflow = learn_workflow([case(), case(["open", "clip", "dissect", "free", "close"])] * 5, PROCEDURE)
    clipping = np.flatnonzero(workflow.phases[:, PHASES.index("clip")])[STAGES - 1 :: STAGES]
    assert {PHASES[(workflow.moves[state] @ workflow.phases).argmax()] for state in clipping} == {"dissect", "free"}


def test_a_recording_may_start_mid_operation():
    assert follow((CLIPPER, 2))[-1] == "clip"
    assert follow((HOOK, 3), scene=(0, 0, 0, 3, 0))[-1] == "free"


def test_one_wrong_second_changes_nothing():
    assert set(follow((NOTHING, 100), (HOOK, 100), (CLIPPER, 1), (HOOK, 100))[120:]) == {"dissect"}


def test_it_can_go_back():
    assert follow((HOOK, 100), (CLIPPER, 200), (HOOK, 300), (CLIPPER, 30))[-1] == "clip"


def test_a_slight_bias_does_not_add_up():
    assert set(follow((NOTHING, 200), (HOOK, 300), scene=(0, 0, 0, 0.5, 0))[220:]) == {"dissect"}


def test_phases_of_a_few_seconds_keep_their_length():
    brief = Case("1", [], [(second, PHASES[second // 10]) for second in range(50)])
    transitions = learn_workflow([brief] * 3, PROCEDURE).after(1, np.ones(2))
    assert (1 / (1 - np.diag(transitions)[:STAGES])).sum() == pytest.approx(10, rel=0.1)


@pytest.mark.parametrize(("cases", "awaited"), [(3, [0, 0]), (10, [1, 0])])
def test_a_phase_waits_only_for_an_instrument_that_the_heads_were_seen_to_find(cases, awaited):
    logits = np.array([[9.0, -9], [-9, 1]])  # The hook is plain to see, and the clipper doubtful.
    held = HeldOut(case(), SimpleNamespace(instruments=logits), None, None)
    assert dependable([held] * cases, InstrumentScaling(np.ones(1), np.zeros(2)), PROCEDURE).tolist() == awaited
