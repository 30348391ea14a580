"""Ways to score users for each community, from its known members. Calibration comes afterwards."""

import warnings
from typing import Protocol

import numpy as np
from scipy import sparse
from scipy.special import log_softmax

from adtarget_dagster.interests import matrices as m
from adtarget_dagster.interests.communities.study import contrasts
from adtarget_dagster.interests.follows import Follows
from adtarget_dagster.interests.matrices import Flags, Floats, Ints, Sparse
from adtarget_dagster.settings.interests import Mining

MAX_WEIGHTS = 400_000  # features x communities in a logistic regression; the rarest features go first
CATEGORY_WEIGHT = 0.5
FACTORS = 64
ITEMSETS_KEPT = 200  # for each community, level and length


class Classifier(Protocol):
    def scores(self, members: Ints, labels: Ints, count: int, users: Ints) -> tuple[Floats, Flags]:
        """Learn `count` communities, and score `users` as (users, communities, opinions). Flags those with evidence."""


class Regression:
    """Logistic regression on the follows alone: the baseline."""

    def __init__(self, follows: Follows) -> None:
        self._features = m.unit_rows(follows.matrix)

    def scores(self, members: Ints, labels: Ints, count: int, users: Ints) -> tuple[Floats, Flags]:
        known, unknown = self._features[members], self._features[users]
        return _regress(known, labels, count, unknown)[:, :, None], _overlaps(known, unknown)


class Ensemble:
    """The default: several opinions on what a user follows, its categories, and who follows the user."""

    def __init__(self, follows: Follows, seed: int) -> None:
        views = [m.tfidf(follows.matrix + follows.own_account if follows.is_network else follows.matrix)]
        views += [CATEGORY_WEIGHT * m.tfidf(profiles) for profiles in follows.profiles[1:3]]
        if follows.is_network:
            # With themselves among their followers, users resemble those whom they follow.
            themselves = sparse.diags_array(m.row_sizes(follows.followers) > 0, dtype=np.float32, format="csr")
            views.append(m.tfidf(follows.followers + themselves))
        self._features = m.unit_rows(sparse.hstack(views, format="csr"))
        # Users of no known community shape these factors too, which helps when the known are few.
        self._factors = m.unit_vectors(self._features @ m.column_factors(self._features, FACTORS, seed))
        self._links = follows.followed_users + follows.followers
        self._baseline = Regression(follows)

    def scores(self, members: Ints, labels: Ints, count: int, users: Ints) -> tuple[Floats, Flags]:
        known, unknown = self._features[members], self._features[users]
        grouped = m.incidence(labels, members, (count, self._features.shape[0]))
        votes = (self._links[users] @ m.transposed(grouped)).toarray() * m.damping(m.row_sizes(grouped), 0.5)
        opinions = [
            _regress(known, labels, count, unknown),
            self._baseline.scores(members, labels, count, users)[0][:, :, 0],
            (unknown @ m.transposed(m.unit_rows(grouped @ self._features))).toarray(),
            self._factors[users] @ m.unit_vectors(grouped @ self._factors).T,
            votes / (votes.sum(axis=1, keepdims=True) + 0.5),
        ]
        return np.stack(opinions, axis=-1, dtype=np.float32), _overlaps(known, unknown)


class ItemsetClassifier:
    """The paper's: a user scores by the community's frequent itemsets that they hold, with an opinion a level.

    An itemset weighs as much as it is more common among the community's members than among all known members.
    """

    def __init__(self, follows: Follows, mining: Mining) -> None:
        self._profiles, self._mining = follows.profiles, mining

    def scores(self, members: Ints, labels: Ints, count: int, users: Ints) -> tuple[Floats, Flags]:
        opinions = np.zeros((len(users), count, len(self._profiles)), np.float32)
        for level, profiles in enumerate(self._profiles):
            known, unknown = profiles[members].tocsc(), profiles[users].tocsc()
            for label in np.unique(labels):
                own, total = members[labels == label], 1e-9
                for found in contrasts(known, profiles[own], self._mining):
                    excess = (found.inside / len(own) - found.overall / len(members)) * (found.gain > 1)
                    kept = np.argsort(-excess, kind="stable")[: min(ITEMSETS_KEPT, (excess > 0).sum())]
                    opinions[:, label, level] += _held(unknown, found.interests[kept]) @ excess[kept]
                    total += excess[kept].sum()
                opinions[:, label, level] /= total
        return np.sqrt(opinions), opinions.sum(axis=(1, 2)) > 0


def _held(profiles: sparse.csc_array, itemsets: Ints) -> sparse.csc_array:
    """Users x itemsets: who holds all of which."""
    held = profiles[:, itemsets[:, 0]]
    for interests in itemsets.T[1:]:
        held = held.multiply(profiles[:, interests])
    return held


def _overlaps(known: Sparse, unknown: Sparse) -> Flags:
    return np.asarray(unknown @ (m.column_sizes(known) > 0) > 0)


def _regress(known: Sparse, labels: Ints, count: int, unknown: Sparse) -> Floats:
    """Log-probabilities, with the communities weighted equally."""
    from sklearn.exceptions import ConvergenceWarning  # slow to import, and segments do without it
    from sklearn.linear_model import LogisticRegression

    sizes, logits = m.column_sizes(known), np.full((unknown.shape[0], count), -10, np.float32)
    used = np.sort(np.argsort(-sizes, kind="stable")[: min(np.count_nonzero(sizes), MAX_WEIGHTS // count)])
    if len(used) and len(np.unique(labels)) > 1:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)  # a fit that stops early is calibrated like any other
            warnings.filterwarnings("ignore", "The number of unique classes")  # small communities are no mistake
            warnings.filterwarnings("ignore", ".*line search")  # it stopped at the limit of single precision
            model = LogisticRegression(C=10, class_weight="balanced", solver="newton-cg").fit(known[:, used], labels)
        margins = model.decision_function(unknown[:, used])
        logits[:, model.classes_] = margins if margins.ndim == 2 else np.column_stack([-margins, margins]) / 2
    return np.asarray(log_softmax(logits, axis=1))
