import numpy as np
import pytest

from scrubin.arrays import softmax
from scrubin.coaching.learned.gate import Gate, Scaling, Trial, operating
from scrubin.metrics import calibration_error


def trial(seed, count=3000):
    """Moments far apart, whose strength is the square root of their true chance."""
    rng = np.random.default_rng(seed)
    chances = rng.uniform(0, 1, count)
    is_right = rng.uniform(0, 1, count) < chances
    answers = np.where(is_right, is_right.cumsum() - 1, -1)
    return Trial(20 * np.arange(count), np.zeros(count, int), np.sqrt(chances), answers, is_right.sum())


def test_scaling_undoes_overconfidence_and_subsampled_silence():
    rng = np.random.default_rng(0)
    logits = rng.normal(0, 1, (4000, 3)) + np.array([1.5, 0, 0])
    truth = (logits + rng.gumbel(size=logits.shape)).argmax(1)
    raw = softmax(2 * logits - np.array([3, 0, 0]))
    scaled = Scaling.fit(raw[:2000], truth[:2000])(raw[2000:])
    assert calibration_error(raw.max(1), raw.argmax(1) == truth) > 0.15
    assert calibration_error(scaled.max(1), scaled.argmax(1) == truth[2000:]) < 0.03


def test_the_precision_asked_for_holds_on_new_cases_and_costs_coverage():
    new, coverages = trial(1), []
    for precision in (0.7, 0.9):
        gate = Gate.fit([trial(0)], precision)
        found = operating([gate.calibrated(new)], gate.threshold)
        assert found.right / found.said == pytest.approx(precision, abs=0.04)
        coverages.append(found.covered / found.remarks)
    assert coverages[0] > coverages[1] + 0.3


def test_a_long_hit_counts_once_and_so_does_a_brief_false_alarm():
    seconds, answers = np.array([0, 1, 2, 3, 4, 30]), np.array([0, 0, 0, 0, 0, -1])
    found = operating([Trial(seconds, np.zeros(6, int), np.ones(6), answers, 4)], 0.5)
    assert found == (2, 1, 1, 4)


def test_two_right_out_of_two_do_not_open_the_gate():
    gate = Gate.fit([Trial(np.array([0, 50]), np.zeros(2, int), np.ones(2), np.arange(2), 2)], 0.9)
    assert gate.threshold is None
    assert not gate.passes(np.ones(1)).any()
