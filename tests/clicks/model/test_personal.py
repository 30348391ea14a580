from types import SimpleNamespace

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from adtarget_dagster.clicks.model import metrics, storage
from adtarget_dagster.clicks.model.personal import PersonalGain, replay
from adtarget_dagster.clicks.model.rows import Rows
from tests.clicks.generated import FIELDS, stored, trained

USERS, ADS = 300, 240
RANDOM = np.random.default_rng(0)
AD_EFFECTS = 0.3 * RANDOM.normal(size=ADS)
TASTES = {
    "none": np.zeros((USERS, ADS)),
    "for tags": RANDOM.normal(size=(USERS, 12))[:, np.arange(ADS) % 12],
    "latent": RANDOM.normal(size=(USERS, 2)) @ RANDOM.normal(size=(2, ADS)),
}


def log_with(log_odds, rows, seed=0, favoured=0.0):
    """Six days. With `favoured`, a table like `log_odds`, users are mostly shown the ads that it rates highly."""
    random = np.random.default_rng(seed)
    user = random.integers(USERS, size=rows)
    one, other = random.integers(ADS, size=(2, rows))
    favoured = np.broadcast_to(favoured, log_odds.shape)
    ad = np.where(favoured[user, one] + random.logistic(size=rows) / 3 > favoured[user, other], one, other)
    seconds = pd.to_timedelta(np.sort(random.integers(6 * 86_400, size=rows)), unit="s")
    fields = pd.DataFrame({"device": user, "age": user % 3, "os": 0, "ad": ad, "tags": ad % 12}).astype(str)
    click = random.random(rows) < expit(log_odds[user, ad])
    return fields.assign(timestamp=pd.Timestamp("2026-03-01") + seconds, click=click.astype(int))


def believing(log_odds):
    def predict(rows):
        return expit(log_odds[tuple(rows[each].cast(pa.int64()).to_numpy() for each in ("user_id", "field_3"))])

    return SimpleNamespace(predict_what_if=predict)


def replayed(model, log):
    rows = Rows(stored(log), FIELDS)
    return replay(model, rows, metrics.number_people(rows), seed=0)


def best_ads(model):
    pairs = pd.MultiIndex.from_product([range(USERS), range(10)], names=["user_id", "field_3"]).to_frame()
    probabilities = model.predict_what_if(pa.table(pairs.assign(field_4=pairs.field_3).astype(str).to_dict("list")))
    users, ads = (list(map(str, range(count))) for count in (USERS, 10))
    sides = (Rows(pa.table(side), FIELDS) for side in ({"user_id": users}, {"field_3": ads, "field_4": ads}))
    np.testing.assert_allclose(model.predict_pairs(*sides).ravel(), probabilities, atol=1e-6)
    return probabilities.reshape(USERS, 10).argmax(axis=1)


@pytest.mark.parametrize("taste", TASTES)
def test_choices_are_personal_and_said_to_be_just_where_tastes_were_planted(taste, tmp_path):
    truth = -1 + AD_EFFECTS + TASTES[taste]
    log = log_with(truth, 30_000)
    storage.save(trained(log[:25_000]).model, tmp_path)
    model = storage.load(tmp_path)
    wins, _ = replayed(model, log[25_000:]).verdict()
    assert (wins is True, model.tastes is not None) == (taste != "none", taste == "latent")
    rates = expit(truth[:, :10])
    chosen, one_for_all = rates[np.arange(USERS), best_ads(model)].mean(), rates.mean(axis=0).max()
    assert chosen > (0.9 if taste == "none" else 1.25) * one_for_all


def test_repeats_within_a_visit_are_not_trusted_as_taste():
    log = log_with(-1 + 3 * AD_EFFECTS + TASTES["none"], 6000)
    model = trained(log.loc[log.index.repeat(3)].reset_index(drop=True)).model
    assert model.tastes is None
    effects = model.linear.contributions(Rows(stored(log), FIELDS), {}).effects
    assert effects["field_4*user_id"].std() < 0.4  # the repeats alone suggest 1.6


def test_the_replay_measures_the_true_gain():
    truth = -1 + AD_EFFECTS + TASTES["latent"]
    rates, common = expit(truth), truth.mean(axis=0)
    personal = np.maximum(rates[:, :, None], rates[:, None, :]).mean()
    for_all = np.where(common[:, None] > common, rates[:, :, None], rates[:, None, :]).mean()
    found = replayed(believing(truth), log_with(truth, 10_000))
    assert found.personal_gain == pytest.approx(personal - for_all, rel=0.15)


@pytest.mark.parametrize("targeted", [False, True])
def test_imagined_tastes_win_no_more_often_than_chance(targeted):
    """All ads are equal, so no rule can gain. The model is too low, and may have chosen the ads that were shown."""
    truth, belief = -1 + TASTES["none"], 0.3 * TASTES["latent"]
    logs = (log_with(truth, 1600, seed, favoured=belief * targeted) for seed in range(40))
    scores = np.array([gain / error for gain, error, _ in (replayed(believing(belief - 2), log) for log in logs)])
    assert abs(scores.mean()) < 0.5
    assert scores.std() == pytest.approx(1, abs=0.35)  # three standard errors


def test_thin_evidence_gives_no_verdict():
    truth = -1 + TASTES["latent"]
    for rows in (0, 20, 70):
        wins, words = replayed(believing(truth), log_with(truth, rows)).verdict()
        assert wins is None
        assert "no verdict" in words


@pytest.mark.parametrize(
    ("gain", "wins", "said"),
    [(0.003, True, "beats one ad"), (0.002, None, "-0.58 to +4.58"), (-0.003, False, "does worse")],
)
def test_the_verdict_needs_a_99_percent_interval_clear_of_zero(gain, wins, said):
    found, words = PersonalGain(gain, 0.001, 0.2).verdict()
    assert found is wins
    assert said in words


def test_per_user_auc_is_the_weighted_mean_of_each_known_users_auc():
    log = log_with(TASTES["none"], 900).assign(p=np.random.default_rng(1).integers(5, size=900))
    log.loc[:9, "device"] = None
    users = [rows for _, rows in log.groupby("device") if rows.click.nunique() == 2]
    expected = np.average([roc_auc_score(rows.click, rows.p) for rows in users], weights=list(map(len, users)))
    people = metrics.number_people(Rows(stored(log), FIELDS))
    assert metrics.per_user_auc(log.click.to_numpy(), log.p.to_numpy(), people) == pytest.approx(expected)
    assert metrics.per_user_auc(log.click.to_numpy(), log.p.to_numpy(), np.arange(900)) is None
