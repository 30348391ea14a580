import numpy as np
import pandas as pd
import pytest

from adtarget_dagster.clicks.model import paper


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
