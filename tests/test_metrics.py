import numpy as np
import pytest

from scrubin.metrics import calibration_error, macro_auc


def test_calibration_error_by_hand():
    assert calibration_error([0.95, 0.95, 0.25, 0.25], [True, False, False, False]) == pytest.approx((0.9 + 0.5) / 4)


def test_macro_auc_leaves_out_classes_with_too_few_rows():
    truth = np.eye(3, dtype=bool)[[0, 0, 1]]
    chances = np.array([[0.9, 0.1, 0], [0.2, 0.3, 0.5], [0.4, 0.6, 0]])
    assert [macro_auc(truth, chances, fewest) for fewest in (1, 2, 3)] == [0.75, 0.5, None]
