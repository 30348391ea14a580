import lightgbm as lgb
import numpy as np
import pytest

from adtarget_dagster.clicks.model.forest import Forest


@pytest.mark.parametrize(("leaves", "least"), [(2, 2), (31, 2), (400, 2), (31, 5000)])
def test_the_scores_are_lightgbms(leaves, least):
    random = np.random.default_rng(leaves)
    features = random.normal(size=(3000, 5)).astype(np.float32)
    features[:, 3] = features[:, 3].round()
    features[random.random(3000) < 0.3, 0] = np.nan
    label = np.isnan(features[:, 0]) + np.nansum(np.sin(3 * features), axis=1)
    options = {"num_leaves": leaves, "min_data_in_leaf": least, "verbose": -1, "num_threads": 1}
    booster = lgb.train(options, lgb.Dataset(features, label), 6)

    splits = booster.trees_to_dataframe().threshold.dropna().to_numpy(float).clip(-9, 9)
    splits = splits[abs(splits) > 1e-30]  # LightGBM reads what is this small as 0
    on_the_edge = random.choice(np.r_[splits, 0, np.nan, np.nan], (3000, 5)).astype(np.float32)
    asked = np.r_[features, on_the_edge, np.where(random.random((3000, 5)) < 0.2, np.nan, features)]
    expected = booster.predict(asked, raw_score=True, num_threads=1)
    assert Forest(booster.model_to_string()).predict(list(asked.T)) == pytest.approx(expected, abs=1e-12)
