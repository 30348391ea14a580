"""Like-minded users: the cosine between TF-IDF profiles, without comparing every pair."""

import numpy as np

from adtarget_dagster.interests.matrices import Floats, Ints, Sparse, tfidf, transposed
from adtarget_dagster.interests.recommendations.products import Product, strongest_per_row

LOOKUPS = 400_000_000  # for all users together
LISTED_FOLLOWERS = 80, 500


class Neighbours:
    """An inverted index in which an item lists only the followers in whose profiles it weighs the most.

    It is exact for items with few followers, and those say the most about likeness.
    """

    def __init__(self, profiles: Sparse) -> None:
        self.profiles = tfidf(profiles)
        listed = int(np.clip(LOOKUPS // max(profiles.nnz, 1), *LISTED_FOLLOWERS))
        self._followers = strongest_per_row(transposed(self.profiles), listed)

    def nearest(self, users: Ints, count: int) -> tuple[Ints, Floats]:
        """Each user's `count` nearest others, and a lower bound on the cosine with each."""
        found, cosines = Product(self.profiles[users], self._followers).best(count + 1)
        others = np.argsort(found == users[:, None], axis=1, kind="stable")[:, :count]
        return np.take_along_axis(found, others, axis=1), np.take_along_axis(cosines, others, axis=1)
