import numpy as np
import pytest

from adtarget_dagster.clicks.model import metrics
from adtarget_dagster.clicks.model.rows import Rows
from adtarget_dagster.clicks.model.training import TrainingSample
from tests.clicks.generated import FIELDS, make_log, stored


def test_the_metrics_match_a_worked_example():
    found = metrics.measure(np.array([1, 0, 1, 0]), np.array([0.8, 0.6, 0.4, 0.4]))
    loss = -np.log([0.8, 0.4, 0.4, 0.6]).mean()
    expected = {"auc": 0.625, "log_loss": loss, "normalized_entropy": loss / np.log(2), "calibration": 1.1}
    assert found == pytest.approx(expected | {"impressions": 4, "clicks": 2})


def test_drift_names_the_field_that_moved_and_ignores_chance():
    week, day = TrainingSample(Rows(stored(make_log()), FIELDS)), make_log(days=1, rows=60, seed=1)
    assert metrics.check_drift(week, Rows(stored(day), FIELDS)).passed
    check = metrics.check_drift(week, Rows(stored(day.assign(os="ios")), FIELDS))
    assert not check.passed
    assert "os (" in check.detail
    assert "age (" not in check.detail


@pytest.mark.parametrize(("rows", "clicks", "passed"), [(10_000, 1100, True), (10_000, 1300, False), (40, 8, True)])
def test_calibration_fails_only_on_a_large_gap_that_is_no_chance(rows, clicks, passed):
    assert metrics.check_calibration(np.arange(rows) < clicks, np.full(rows, 0.1)).passed == passed
