import numpy as np
import pytest
from sklearn.metrics import average_precision_score

from scrubin.metrics import average_precision, calibration_error, macro_auc


def test_calibration_error_by_hand():
    assert calibration_error([0.95, 0.95, 0.25, 0.25], [True, False, False, False]) == pytest.approx((0.9 + 0.5) / 4)


def test_macro_auc_leaves_out_classes_with_too_few_rows():
    truth = np.eye(3, dtype=bool)[[0, 0, 1]]
    chances = np.array([[0.9, 0.1, 0], [0.2, 0.3, 0.5], [0.4, 0.6, 0]])
    assert [macro_auc(truth, chances, fewest) for fewest in (1, 2, 3)] == [0.75, 0.5, None]


@pytest.mark.parametrize("digits", [0, 1, 9])
@pytest.mark.parametrize("share", [0.02, 0.5, 1])
def test_average_precision_is_scikit_learns_with_any_ties(digits, share):
    rng = np.random.default_rng(0)
    truth = np.arange(200) < 200 * share
    chances = (rng.random(200) * (1 + truth) / 2).round(digits)
    assert average_precision(truth, chances) == pytest.approx(average_precision_score(truth, chances), abs=1e-12)
