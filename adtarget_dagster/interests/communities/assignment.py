"""Which communities each user belongs to."""

import numpy as np
import pandas as pd
from duckdb import DuckDBPyConnection
from threadpoolctl import threadpool_limits

from adtarget_dagster.errors import UserError
from adtarget_dagster.interests import matrices as m
from adtarget_dagster.interests.communities.calibration import Calibration, KnownMembers
from adtarget_dagster.interests.communities.classifiers import Classifier, Ensemble, ItemsetClassifier
from adtarget_dagster.interests.communities.segments import discover
from adtarget_dagster.interests.follows import Follows, numbers, read_frame
from adtarget_dagster.interests.matrices import Floats, Ints
from adtarget_dagster.settings.interests import Grouping

MAX_COMMUNITIES = 300
MAX_EXAMPLES = 20_000
MAX_ROWS_PER_USER = 10
MIN_PROBABILITY = 0.001


def place_users(db: DuckDBPyConnection, settings: Grouping, seed: int) -> pd.DataFrame:
    return find_communities(Follows.load(db), read_frame(db, "from known_members"), settings, seed)


@threadpool_limits.wrap(1)  # the products are too small to share out, and waiting threads spin
def find_communities(follows: Follows, known: pd.DataFrame, settings: Grouping, seed: int) -> pd.DataFrame:
    """The `user_communities` table, from `known` (user_id, community, basis) or, if that is empty, from segments."""
    if known.empty:
        return _rows(follows, *discover(follows, settings.segments, seed), "segment")
    follows = follows.without_anchors(settings.anchors)
    names, examples = learn_from(follows, known, settings, seed)
    certain = known.sort_values(["user_id", "community"]).assign(probability=1.0)
    certain["rank"] = certain.groupby("user_id").cumcount() + 1
    users = np.setdiff1d(np.arange(len(follows.users)), numbers(known["user_id"], follows.users))
    if len(users) == 0 or len(examples.sizes) < 2:
        return certain
    by_itemsets, exhaustive = settings.classifier == "itemsets", len(names) == len(examples.sizes)
    classifier: Classifier = ItemsetClassifier(follows, settings.mining) if by_itemsets else Ensemble(follows, seed)
    scores, evidence = examples.cross_validate(classifier, seed)
    calibration = Calibration.fit(scores[evidence], examples.labels[evidence], examples.sizes, exhaustive=exhaustive)
    scores, evidence = classifier.scores(examples.users, examples.labels, len(examples.sizes), users)
    probabilities = calibration.probabilities(scores[evidence])
    if not exhaustive:
        # Only a community that the user resembles more than they do the users who are in none.
        lift = probabilities / examples.sizes
        probabilities = (probabilities * (lift > lift[:, -1:]))[:, :-1]
    predicted = _rows(follows, names, users[evidence], probabilities, "predicted")
    return pd.concat([certain, predicted], ignore_index=True)


def learn_from(follows: Follows, known: pd.DataFrame, settings: Grouping, seed: int) -> tuple[list[str], KnownMembers]:
    """The communities that have members with follows or followers, and a sample of these.

    If the communities are not exhaustive, all other users make up a last one that has no name.
    """
    if (count := known["community"].nunique()) > MAX_COMMUNITIES:
        raise UserError(f"There are {count:,} communities, and at most {MAX_COMMUNITIES} can be learned. Merge some.")
    active = m.row_sizes(follows.matrix) + m.row_sizes(follows.followers) > 0
    users = numbers(known["user_id"], follows.users)
    labels, names = pd.factorize(known["community"][active[users]], sort=True)
    groups = [np.sort(users[active[users]][labels == label]) for label in range(len(names))]
    others = np.setdiff1d(np.flatnonzero(active), users)
    exhaustive = not settings.anchors if settings.exhaustive is None else settings.exhaustive
    if groups and len(others) and (len(groups) == 1 or not exhaustive):
        groups.append(others)
    random, sizes = np.random.default_rng(seed), np.array([len(group) for group in groups], dtype=int)
    sampled = [random.permutation(group)[: MAX_EXAMPLES // len(groups)] for group in groups]
    labels = np.repeat(np.arange(len(groups)), [len(group) for group in sampled])
    return list(names), KnownMembers(np.concatenate([users[:0], *sampled]), labels, sizes)


def _rows(follows: Follows, names: list[str], users: Ints, probabilities: Floats, basis: str) -> pd.DataFrame:
    communities, likeliest = m.best(probabilities, min(MAX_ROWS_PER_USER, len(names)))
    rows, places = np.nonzero(likeliest >= MIN_PROBABILITY)
    return pd.DataFrame(
        {
            "user_id": follows.users[users[rows]],
            "community": pd.Index(names)[communities[rows, places]],
            "probability": likeliest[rows, places],
            "rank": places + 1,
            "basis": basis,
        }
    )
