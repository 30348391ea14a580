"""How well each classifier recognises known members that it was not shown."""

import numpy as np
import pandas as pd
from duckdb import DuckDBPyConnection
from threadpoolctl import threadpool_limits

from adtarget_dagster.interests.communities.assignment import learn_from
from adtarget_dagster.interests.communities.calibration import Calibration, KnownMembers, macro_f1
from adtarget_dagster.interests.communities.classifiers import Classifier, Ensemble, ItemsetClassifier, Regression
from adtarget_dagster.interests.follows import Follows, read_frame
from adtarget_dagster.interests.matrices import NONE
from adtarget_dagster.settings.interests import Grouping

CALIBRATION_BINS = 10


def classifier_quality(db: DuckDBPyConnection, settings: Grouping, seed: int) -> pd.DataFrame:
    return cross_validate(Follows.load(db), read_frame(db, "from known_members"), settings, seed)


@threadpool_limits.wrap(1)
def cross_validate(follows: Follows, known: pd.DataFrame, settings: Grouping, seed: int) -> pd.DataFrame:
    """Five-fold quality of each classifier on the known members. No verdict counts as a wrong one."""
    follows = follows.without_anchors(settings.anchors)
    names, examples = learn_from(follows, known, settings, seed)
    columns = ["method", "members", "macro_f1", "accuracy", "calibration_error"]
    if len(examples.sizes) < 2:
        return pd.DataFrame(columns=columns)
    classifiers: dict[str, Classifier] = {
        "default": Ensemble(follows, seed),
        "itemsets": ItemsetClassifier(follows, settings.mining),
        "logistic_regression": Regression(follows),
    }
    exhaustive = len(names) == len(examples.sizes)
    rows = [(name, *_quality(each, examples, exhaustive, seed)) for name, each in classifiers.items()]
    return pd.DataFrame(rows, columns=columns)


def _quality(classifier: Classifier, examples: KnownMembers, exhaustive: bool, seed: int) -> tuple[float, ...]:
    (scores, evidence), folds, labels = examples.cross_validate(classifier, seed), examples.folds(seed), examples.labels
    probabilities = np.zeros(scores.shape[:2])
    for fold in np.unique(folds):
        rest = evidence & (folds != fold)
        calibration = Calibration.fit(scores[rest], labels[rest], examples.sizes, exhaustive=exhaustive)
        probabilities[folds == fold] = calibration.probabilities(scores[folds == fold])
    likeliest = (probabilities if exhaustive else probabilities / examples.sizes).argmax(axis=1)
    verdicts = np.where(evidence, likeliest, NONE if exhaustive else len(examples.sizes) - 1)
    # Large communities were sampled, so their members count for more.
    weights, claimed = (examples.sizes / np.bincount(labels))[labels], probabilities[np.arange(len(labels)), likeliest]
    bins = (claimed * CALIBRATION_BINS).astype(int).clip(max=CALIBRATION_BINS - 1)
    gaps = np.bincount(bins, weights * evidence * (claimed - (likeliest == labels)))
    error = np.abs(gaps).sum() / max(weights @ evidence, 1)
    return len(labels), macro_f1(labels, verdicts), float(np.average(verdicts == labels, weights=weights)), float(error)
