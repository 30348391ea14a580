"""How well each way of recommending finds a follow that was hidden from it."""

import numpy as np
import pandas as pd

from adtarget_dagster.build import Build, Outcome
from adtarget_dagster.interests import matrices as m
from adtarget_dagster.interests.communities.assignment import find_communities
from adtarget_dagster.interests.follows import Follows, read_frame
from adtarget_dagster.interests.matrices import NONE, Floats, Ints
from adtarget_dagster.interests.plots import quality_by_level
from adtarget_dagster.interests.recommendations.products import Product
from adtarget_dagster.interests.recommendations.recommender import Recommender
from adtarget_dagster.interests.recommendations.signals import NEIGHBOURS
from adtarget_dagster.settings.interests import Grouping, RecommendationOptions

CUTOFF = 10
TESTED_USERS = 10_000


def store_recommendation_quality(build: Build, settings: Grouping, seed: int) -> Outcome:
    known = read_frame(build.db, "from known_members")
    quality = leave_one_out(Follows.load(build.db), known, settings, seed, build.compute.threads)
    if not build.store(quality) or quality["level"].min():
        return Outcome("Recommendations cannot be tested, because no user follows two items.")
    items = quality[quality["level"] == 0].set_index("method")
    summary = (
        "A hidden follow is among the top 10 for {default:.0%} of users, against {rules:.0%} by the paper's rules "
        "and {popularity:.0%} by popularity."
    ).format(**items["hit_rate"])
    figures = {f"{method}_ndcg": round(ndcg, 4) for method, ndcg in items["ndcg"].items()}
    return Outcome(summary, figures, plots={"Recommendation quality by level": quality_by_level(quality)})


def leave_one_out(
    follows: Follows, known: pd.DataFrame, settings: Grouping, seed: int, threads: int | None = None
) -> pd.DataFrame:
    """Hide a follow of each user, learn everything again, communities too, and look for it in the top ten.

    Above level 0 the question is a category that the hidden item would add to the user's profile.
    """
    rest, users, hidden = follows.hide_one(TESTED_USERS, np.random.default_rng([seed, 1]))
    columns = ["level", "method", "users", "hit_rate", "ndcg"]
    if len(users) == 0:
        return pd.DataFrame(columns=columns)
    anchors = [(name, account) for name, accounts in settings.anchors.items() for account in accounts]
    given_away = pd.DataFrame({"user_id": follows.users[users], "item": follows.items[hidden]}).merge(
        pd.DataFrame(anchors, columns=["community", "item"], dtype=str)
    )
    marked = known.merge(given_away.drop_duplicates(["user_id", "community"]), how="left", on=["user_id", "community"])
    found = find_communities(rest, known[marked["item"].isna().to_numpy()], settings, seed)
    model = Recommender(
        rest, found, RecommendationOptions(category_level=len(follows.levels)), settings.mining, seed, threads
    )
    assert model.ranker
    gains = []
    for batch in m.batches(len(users)):
        some = users[batch]
        probabilities = model.ranker.items(some, model.neighbours.nearest(some, NEIGHBOURS), model.levels[0])
        for number, level in enumerate(model.levels):
            wanted = m.binary(level.level.of_item[hidden[batch]] - level.owned[some])
            asked = m.row_sizes(wanted) > 0
            methods = {
                "popularity": level.favourites[np.full(len(some), NONE)],
                "rules": level.by_rules(some),
                "default": model.ranker.categories(some, probabilities, level) if number else probabilities,
            }
            for method, scores in methods.items():
                hits = Product.of(wanted).at(level.best_new(some, scores, CUTOFF)[0])[asked] > 0
                ndcg = _ndcg(hits, m.row_sizes(wanted)[asked])
                gains.append(pd.DataFrame({"level": number, "method": method, "hit": hits.any(axis=1), "ndcg": ndcg}))
    summary = {"users": ("hit", "size"), "hit_rate": ("hit", "mean"), "ndcg": ("ndcg", "mean")}
    return pd.concat(gains).groupby(["level", "method"]).agg(**summary).reset_index()


def _ndcg(hits: np.ndarray, wanted: Ints) -> Floats:
    discounts = 1 / np.log2(np.arange(CUTOFF) + 2)
    return np.asarray(hits @ discounts / discounts.cumsum()[wanted.clip(max=CUTOFF) - 1])
