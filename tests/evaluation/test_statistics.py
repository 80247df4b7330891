import csv
import json
import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scrubin import ScrubinError
from scrubin.evaluation.bootstrap import bootstrap, mean_over_cases, mean_over_rows
from scrubin.evaluation.report import Estimate
from scrubin.evaluation.statistics import delong, holm, mann_whitney, stouffer, van_elteren


def oracle(folder, table):
    with (folder / table).open() as file:
        return list(csv.DictReader(file)), json.loads((folder / "expected.json").read_text())


def test_delong_reproduces_proc(data):
    rows, expected = oracle(data / "oracles" / "delong", "aSAH.csv")
    truth = [row["outcome"] == expected["positive"] for row in rows]
    scores = {name: [float(row[name]) for row in rows] for name in expected["auc"]}
    for pair in expected["paired_two_sided"]:
        found = delong(truth, scores[pair["a"]], scores[pair["b"]])
        assert [found.z, found.p, found.low, found.high, found.auc_a, found.auc_b] == pytest.approx(
            [pair["z"], pair["p"], *pair["ci95"], expected["auc"][pair["a"]], expected["auc"][pair["b"]]], abs=1e-14
        )
    same = delong(truth, scores["wfns"], scores["wfns"])
    assert {"z": same.z, "p": same.p} == expected["identical_curves"]


def test_delong_by_hand():
    # The second scorer misorders one of four pairs. On each side the placements differ by 0.5 and 0: variance 1/16.
    found = delong([1, 1, 0, 0], [4, 3, 2, 1], [4, 2, 3, 1])
    assert (found.auc_a, found.auc_b, found.z) == pytest.approx((1, 0.75, 0.25 / math.sqrt(1 / 8)))


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=6, max_size=30))
def test_delong_counts_ties_as_comparing_every_pair_does(rows):
    truth, (a, b) = np.arange(len(rows)) % 2, np.array(rows).T
    wins = [np.sign(scores[truth == 1, None] - scores[truth == 0]) / 2 for scores in (a, b)]
    gains = wins[0] - wins[1]
    variance = sum(gains.mean(axis).var(ddof=1) / gains.shape[1 - axis] for axis in (0, 1))
    if variance > 1e-12:
        assert delong(truth, a, b).z == pytest.approx(gains.mean() / math.sqrt(variance), abs=1e-9)


def test_van_elteren_reproduces_the_arthritis_trial(data):
    rows, expected = oracle(data / "oracles" / "van-elteren", "arthritis.csv")
    groups = [[row for row in rows if row["Treatment"] == name] for name in ("Treated", "Placebo")]
    found = van_elteren(
        *([float(row["score"]) for row in group] for group in groups),
        *([row["Sex"] for row in group] for group in groups),
    )
    assert {"z": found.z, "chi2": found.z**2, "p": found.p} == pytest.approx(
        expected["arthritis"]["recomputed"], rel=1e-13, abs=0
    )
    tiny = expected["tiny"]
    strata = [number for number, (first, _) in enumerate(tiny["strata"]) for _ in first]
    found = van_elteren(*([x for pair in tiny["strata"] for x in pair[side]] for side in (0, 1)), strata, strata)
    assert (found.z**2, found.p) == pytest.approx((float(Fraction(tiny["chi2"])), tiny["p"]), rel=1e-13, abs=0)


def test_van_elteren_by_hand_ignores_a_stratum_with_one_group():
    # Rank sum 3 against an expected 5, with variance 2 * 2 * 5 / 12.
    assert van_elteren([1, 2, 9], [3, 4], "xxy", "xx").z == pytest.approx(-2 / math.sqrt(5 / 3))


def test_stouffer_holm_and_effect_sizes_by_hand():
    assert stouffer([1, 2], [3, 4]).z == pytest.approx(11 / 5)
    assert stouffer([40, -40], [1, 1]).p == 1
    assert holm([0.04, 0.01, 0.03]) == pytest.approx([0.06, 0.03, 0.06])
    effect = mann_whitney([1, 2, 3], [2, 4])
    assert (effect.u, effect.a12, effect.cliffs_delta) == (1.5, 0.25, -0.5)
    assert mann_whitney([4, 5, 6], [1, 2, 3]).p == pytest.approx(2 / 20)


@pytest.mark.parametrize(
    ("test", "arguments", "message"),
    [
        (delong, ([0, 1, 0, 1], [1, 2, 3, 4], [1, 2, 3]), "lengths differ: 4 labels, 4 first scores, 3 second"),
        (delong, ([1, 1], [1, 2], [2, 1]), "single class"),
        (delong, ([0, 1, 2], [1, 2, 3], [1, 2, 3]), "label 2 is unknown"),
        (delong, (["good", "poor"], [1, 2], [1, 2]), "the labels: .*'good'"),
        (delong, ([], [], []), "there are none"),
        (delong, ([0, 1], [1, None], [1, 2]), "number 2 is missing"),
        (delong, ([0, 0, 1, 1], [1, 2, 3, 4], [0, 0, 0, 0]), "no variance"),
        (van_elteren, ([1, 2], [3], "x", "x"), "lengths differ"),
        (van_elteren, ([1, 2], [3], "xx", "y"), "no stratum has both"),
        (van_elteren, ([1, 1], [1], "xx", "x"), "single score"),
        (mann_whitney, ([1, 1], [1]), "single score"),
        (stouffer, ([1, 2], [0, 0]), "weights"),
        (holm, ([0.5, 2],), "between 0 and 1"),
        (bootstrap, ([], len), "no rows"),
        (bootstrap, ("ab", lambda rows: math.nan), "undefined"),
    ],
)
def test_what_cannot_be_tested_is_a_message(test, arguments, message):
    with pytest.raises(ScrubinError, match=message):
        test(*arguments)


def test_whole_cases_are_drawn_so_more_rows_do_not_narrow_the_interval():
    right = np.repeat([0.0, 1.0], 500)
    assert bootstrap(right, lambda rows: right[rows].mean(), samples=200) == Estimate(0.5, 0, 1)
    assert bootstrap(["one"] * 1000, lambda rows: right[rows].mean()) == Estimate(0.5)


def test_the_mean_over_cases_is_the_same_bootstrap_and_follows_the_seed():
    values = np.random.default_rng(0).random(12)
    fast, slow = mean_over_cases(values, seed=3), bootstrap(range(12), lambda rows: values[rows].mean(), seed=3)
    assert (fast.low, fast.high) == pytest.approx((slow.low, slow.high))
    assert fast != mean_over_cases(values, seed=4)
    assert mean_over_cases([[1, math.nan], [0, 1]]).value == 0.75
    assert mean_over_cases([math.nan]) is None


def test_the_mean_over_rows_is_the_same_bootstrap_without_what_is_missing():
    values, cases = np.random.default_rng(0).random(30), np.arange(30) % 7
    fast = mean_over_rows([*cases, 9], np.append(values, math.nan), seed=3)
    slow = bootstrap(cases, lambda rows: values[rows].mean(), seed=3)
    assert (fast.value, fast.low, fast.high) == pytest.approx((slow.value, slow.low, slow.high))
