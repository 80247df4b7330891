import numpy as np
import pytest

from scrubin.perception.phase import PhaseEvidence, PhaseFilter
from scrubin.perception.workflow import Workflow

PHASES = ["open", "dissect", "clip", "free", "close"]
WORKFLOW = Workflow.learn([[(second, PHASES[second // 300]) for second in range(1500)]] * 10, PHASES)
USAGE = np.array([[0.02, 0.02], [1, 0.02], [0.02, 1], [1, 0.02], [0.02, 0.02]])
NOTHING, HOOK, CLIPPER = np.array([0.01, 0.01]), np.array([0.99, 0.01]), np.array([0.01, 0.99])


def follow(*stretches, scene=(0, 0, 0, 0, 0)):
    update = PhaseFilter(WORKFLOW, PhaseEvidence(USAGE, np.array([0.7, 2, 0.75]))).update
    seen = [instruments for instruments, seconds in stretches for _ in range(seconds)]
    return [PHASES[update(second, each, np.array(scene, float)).argmax()] for second, each in enumerate(seen)]


def test_the_workflow_is_a_markov_chain_with_the_timelines_durations():
    assert WORKFLOW.transitions.sum(axis=1) == pytest.approx(1)
    assert (WORKFLOW.transitions >= 0).all()
    assert WORKFLOW.start.sum() == pytest.approx(1)
    assert (1 / (1 - np.diag(WORKFLOW.transitions)[:3])).sum() == pytest.approx(300, rel=0.1)


def test_the_same_instrument_means_another_phase_later():
    phases = follow((NOTHING, 200), (HOOK, 300), (CLIPPER, 200), (HOOK, 100))
    assert [phases[second] for second in (190, 490, 690, 790)] == PHASES[:4]


def test_a_recording_may_start_mid_operation():
    assert follow((CLIPPER, 2))[-1] == "clip"
    assert follow((HOOK, 3), scene=(0, 0, 0, 3, 0))[-1] == "free"


def test_one_wrong_second_changes_nothing():
    assert set(follow((NOTHING, 100), (HOOK, 100), (CLIPPER, 1), (HOOK, 100))[120:]) == {"dissect"}


def test_it_can_go_back():
    assert follow((HOOK, 100), (CLIPPER, 200), (HOOK, 300), (CLIPPER, 30))[-1] == "clip"


def test_a_slight_bias_does_not_add_up():
    assert set(follow((NOTHING, 200), (HOOK, 300), scene=(0, 0, 0, 0.5, 0))[220:]) == {"dissect"}
