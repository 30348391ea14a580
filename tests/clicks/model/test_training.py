from concurrent.futures import ThreadPoolExecutor

import lightgbm as lgb
import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from adtarget_dagster.clicks.model import boosting, linear, regression, selection, storage, training
from adtarget_dagster.clicks.model.boosting import ResidualTrees
from adtarget_dagster.clicks.model.keys import Keys
from adtarget_dagster.clicks.model.rows import Rows
from adtarget_dagster.clicks.model.training import train
from adtarget_dagster.clicks.model.window import draw_judged, read_window, shares_to_keep
from tests.clicks.generated import FIELDS, encoded, make_log, stored, trained

LOG = make_log(days=4, rows=1500)
PAST, NEXT = LOG[:4500], LOG[4500:]


@pytest.fixture(scope="module")
def model():
    return trained(PAST).model


def window_of(log, max_rows, threads=1):
    days = {day: encoded(rows) for day, rows in log.groupby(log.timestamp.dt.date)}
    with ThreadPoolExecutor(threads) as pool:
        return read_window(days, FIELDS, max_rows=max_rows, seed=0, pool=pool)


def test_finds_a_planted_interaction(model):
    probabilities = model.predict(stored(NEXT))
    assert roc_auc_score(NEXT.click, probabilities) > roc_auc_score(NEXT.click, NEXT.truth) - 0.02
    assert np.abs(probabilities - NEXT.truth).mean() < 0.04


def test_a_prediction_depends_on_no_later_row_and_not_on_the_order(model):
    whole = model.predict(stored(NEXT))
    np.testing.assert_array_equal(model.predict(stored(NEXT[:700])), whole[:700])
    np.testing.assert_array_equal(model.predict(stored(NEXT[::-1]), threads=2), whole[::-1])


def test_unseen_values_get_about_the_mean(model):
    strangers = NEXT[:50].assign(device="new", age="?", os="?", ad="?", tags="")
    assert model.predict_what_if(stored(strangers)) == pytest.approx(PAST.click.mean(), abs=0.08)
    assert np.isfinite(model.predict(stored(strangers))).all()


def test_a_saved_model_predicts_the_same_and_holds_no_id(model, tmp_path):
    storage.save(model, tmp_path)
    np.testing.assert_array_equal(storage.load(tmp_path).predict(stored(NEXT)), model.predict(stored(NEXT)))
    assert not any(b"device-" in file.read_bytes() for file in tmp_path.iterdir())


def test_learns_from_one_day_and_without_a_user():
    probabilities = trained(LOG[:1500], FIELDS[1:]).model.predict(stored(NEXT))
    assert roc_auc_score(NEXT.click, probabilities) > roc_auc_score(NEXT.click, NEXT.truth) - 0.04


@pytest.mark.parametrize("log", [LOG[:0], LOG[:5], LOG[:500].assign(click=0), LOG[:500].assign(click=1)])
def test_the_mean_serves_when_there_is_nothing_to_learn(log):
    found = trained(log).model
    assert found.kind == "mean"
    assert found.predict(stored(NEXT[:3])) == pytest.approx((log.click.sum() + 0.5) / (len(log) + 1))


@pytest.mark.parametrize("clicked", [0, 999])
def test_a_single_click_is_enough_to_train(clicked):
    log = LOG[:1000].assign(click=np.arange(1000) == clicked).astype({"click": int})
    assert trained(log).model.predict(stored(NEXT)).max() < 0.02


def test_noise_does_no_harm():
    assert trained(make_log(signal=0)).model.predict(stored(NEXT)).std() < 0.03


@pytest.mark.parametrize(
    ("of_linear", "of_boosted", "winner"),
    [(-1, -1, "mean"), (0.5, 1, "boosted"), (1, 0.3, "linear"), (1, 0.95, "boosted")],
)
def test_the_lowest_loss_wins_but_trees_lose_only_by_more_than_chance(of_linear, of_boosted, winner):
    """Three rows in four go the way of their sign, so log 3 = 1.1 times it is the best prediction."""
    sign = np.repeat([1, -1], 200)
    clicked = (sign * np.tile([1, 1, 1, -1], 100) > 0).astype(float)
    candidates = {"mean": 0, "linear": of_linear * sign, "boosted": of_boosted * sign}
    found, losses = selection.ModelSelector(clicked, np.ones(400)).select(candidates)
    assert (found, losses["mean"]) == (winner, pytest.approx(np.log(2)))


def test_the_gate_judges_as_many_trees_as_are_refitted():
    random = np.random.default_rng(0)
    features, clicked = random.normal(size=(2400, 3)), random.integers(2, size=2400)
    trees = ResidualTrees(features, clicked, np.zeros(2400), stop=2000, seed=0)
    assert lgb.Booster(model_str=trees.final()).num_trees() == trees.count >= 30
    early = lgb.train(trees._options, trees._dataset(slice(2000)), trees.count)
    np.testing.assert_allclose(trees.held_out_log_odds(), early.predict(features[2000:], raw_score=True), atol=1e-6)


def test_ample_rows_are_learned_from_as_well_with_fewer_terms_on_any_number_of_threads(model, monkeypatch):
    for module in (boosting, training):
        monkeypatch.setattr(module, "AMPLE_ROWS", 1000)
    quick, threaded = (train(window_of(PAST, 10_000), threads=threads).model for threads in (1, 3))
    np.testing.assert_array_equal(probabilities := quick.predict(stored(NEXT)), threaded.predict(stored(NEXT)))
    assert np.abs(probabilities - NEXT.truth).mean() < 0.045
    assert len(quick.linear.terms) < len(model.linear.terms) - 5


def test_encoded_rows_are_predicted_as_their_text_is(model):
    rows = NEXT.assign(device=NEXT.device.where(NEXT.index % 7 > 0))
    np.testing.assert_array_equal(model.predict(encoded(rows)), model.predict(stored(rows)))


def test_abnormal_users_are_neither_learned_from_nor_exposures():
    sample = window_of(PAST.assign(abnormal=PAST.age == "old"), 1000)
    assert set(sample.rows.table["field_1"].to_pylist()) == {"young"}
    assert train(sample).model.exposures.histories["user"].impressions == (PAST.age == "young").sum()


def test_which_rows_of_a_large_day_are_judged_depends_on_no_label_or_key():
    """The keys come from a digest of the day, labels included."""
    days = NEXT, NEXT.rename(index=lambda key: key + 12_345).assign(click=0)
    first, second = (draw_judged(Rows(encoded(day), FIELDS), 100, seed=0) for day in days)
    assert list(first) == list(second)
    assert first.sum() == 100
    assert 35 < first[:750].sum() < 65


def test_a_rows_record_comes_from_the_other_folds():
    """With 24 rows, every eighth is in the same fold."""
    values, lift = np.arange(24) % 3, np.random.default_rng(0).normal(size=24)
    rates, seen = boosting._out_of_fold(Keys(values).one_hot()[1], lift)
    others = (values[:, None] == values) & (np.arange(24)[:, None] % 8 != np.arange(24) % 8)
    assert rates == pytest.approx(others @ lift / (7 + 5), abs=1e-6)
    assert seen == pytest.approx(8)


@pytest.mark.parametrize("placeholder", [None, "a99f214a"])
def test_unknown_users_are_not_taken_for_one_busy_user(placeholder):
    log = LOG.assign(device=LOG.device.where(LOG.index % 3 == 0, placeholder))
    with ThreadPoolExecutor(1) as pool:
        found = trained(log[:1500]).model.exposures.of_day(Rows(stored(log[1500:3000]), FIELDS), 1500, pool)
    assert list(np.isnan(found["user.today"])) == list(np.isnan(found["pair.rate"])) == [False, True, True] * 500


def test_a_down_sampled_window_is_recalibrated_whatever_the_threads():
    log = make_log(days=4, rows=5000, base=-3.2)
    samples = [window_of(log[:15_000], 3000, threads) for threads in (1, 3)]
    assert samples[0].rows.table.equals(samples[1].rows.table)
    assert len(samples[0].rows) == pytest.approx(3000, rel=0.1)
    assert samples[0].rows.clicked.sum() == log.click[:15_000].sum()
    found = train(samples[0]).model
    assert found.exposures.histories["user"].impressions == 15_000
    assert found.predict(stored(log[15_000:])).mean() == pytest.approx(log.truth[15_000:].mean(), rel=0.15)


def test_days_before_the_last_week_are_read_only_while_they_fit():
    log = make_log(days=12, rows=100)
    assert [len(window_of(log, room).rows.by_day()) for room in (500, 950, 5000)] == [7, 9, 12]


def test_a_sample_keeps_every_click_until_they_fill_half_of_it():
    assert shares_to_keep(10, 90, 100) == (1, 1)
    assert shares_to_keep(10, 900, 100) == (1, 0.1)
    assert shares_to_keep(500, 1000, 100) == (0.1, 0.05)
    assert shares_to_keep(900, 10, 100) == (0.1, 1)


def test_the_regression_reaches_scikit_learns_optimum():
    rows = Rows(stored(PAST), FIELDS)
    fitter = regression.LinearFitter(rows, {}, [linear.Term(["user_id"])], ThreadPoolExecutor(1))
    fitter.fit(len(rows), sweeps=20)
    one_hot = pd.get_dummies(PAST.device)
    penalty = regression._FIELD_PENALTY * regression._DECAY
    expected = LogisticRegression(C=1 / penalty, tol=1e-10).fit(one_hot, PAST.click)
    np.testing.assert_allclose(
        fitter.model().contributions(rows, {}).log_odds, expected.decision_function(one_hot), atol=1e-4
    )
