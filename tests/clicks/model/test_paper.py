import numpy as np
import pandas as pd
import pytest

from adtarget_dagster.clicks.model import metrics, paper
from adtarget_dagster.clicks.model.rows import Rows
from adtarget_dagster.clicks.model.training import TrainingSample
from tests.clicks.generated import FIELDS, make_log, stored


def test_an_unseen_value_gets_the_prior():
    assert paper.smoothed(np.array([0, 30]), np.array([0, 80]), prior=0.1, smoothing=20) == pytest.approx([0.1, 0.32])


@pytest.mark.parametrize(("threshold", "kept"), [(0.3, "a"), (0.8, "ab"), (0.9, "ab"), (1, "abc")])
def test_selection_keeps_features_up_to_the_threshold_and_never_none(threshold, kept):
    assert paper.select(pd.Series([0.5, 0.3, 0.2, 0], list("abcd")), threshold) == list(kept)


def test_importance_finds_the_feature_that_matters():
    random = np.random.default_rng(0)
    table = random.random((2000, 4))
    features = paper.Features(1.0 * (random.random(2000) < table[:, 2]), [], dict(zip("abcd", table.T, strict=True)))
    shares = paper.importances(features, seed=0)
    assert shares.index[0] == "c"
    assert shares["c"] > 0.8
    assert shares.sum() == pytest.approx(1)


def test_metrics_by_hand():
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
def test_calibration_alarm(rows, clicks, passed):
    assert metrics.check_calibration(np.arange(rows) < clicks, np.full(rows, 0.1)).passed == passed
