"""Choosing k users, given everyone's scores."""

import heapq

import numpy as np
import scipy.sparse as sp

from adtarget_dagster.stats.ranking import top

KEPT_RELEVANCE = 0.8
"""Under `reach`, the chosen users' mean relevance is at least this share of the best possible."""
LEAST_RELEVANCE = 0.05  # about that of the average user
_PRICES = (0.5, 1, 2, 4, 8, 32)


def best(scores: np.ndarray, eligible: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """The eligible users with the highest scores, and those scores. Nobody is chosen on a score of 0."""
    candidates = np.flatnonzero(eligible & (scores > 0))
    chosen = candidates[top(scores[candidates], k)]
    return chosen, scores[chosen]


def widest(relevance: np.ndarray, friends: sp.csr_array, eligible: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Relevant users who, with their friends, cover the most relevance; and how much each adds, in order.

    Coverage alone would pick hubs who care little themselves. So a user's own relevance earns a bonus,
    which is raised until the chosen keep KEPT_RELEVANCE.
    """
    chosen = most_relevant = best(relevance, eligible, k)[0]
    circles = (friends + sp.eye_array(len(relevance), dtype=friends.dtype)).tocsr()
    candidates = np.union1d(np.flatnonzero(eligible & (relevance > LEAST_RELEVANCE)), most_relevant)
    if len(most_relevant):
        usual_gain = relevance[np.unique(circles[most_relevant].indices)].sum() / len(most_relevant)
        for price in _PRICES:
            covering = greedy_cover(circles, relevance, candidates, price * usual_gain * relevance, k)
            if relevance[covering].mean() >= KEPT_RELEVANCE * relevance[most_relevant].mean():
                chosen = covering
                break
    ordered = greedy_cover(circles, relevance, chosen, np.zeros_like(relevance), k)
    return ordered, _gains(circles, relevance, ordered)


def greedy_cover(
    circles: sp.csr_array, worth: np.ndarray, candidates: np.ndarray, bonus: np.ndarray, k: int
) -> np.ndarray:
    """Take, k times, the candidate with the greatest bonus plus uncovered worth in their circle.

    A gain can only shrink, so only the leader's is ever computed again (lazy greedy, Minoux 1978).
    """
    uncovered = worth.astype(float)
    chosen: list[int] = []
    bounds = (circles @ uncovered + bonus)[candidates] + 1e-9
    queue = list(zip((-bounds).tolist(), candidates.tolist(), strict=True))
    heapq.heapify(queue)
    while queue and len(chosen) < k:
        _, user = heapq.heappop(queue)
        circle = circles.indices[circles.indptr[user] : circles.indptr[user + 1]]
        entry = (-float(uncovered[circle].sum() + bonus[user]), user)
        if queue and entry > queue[0]:
            heapq.heappush(queue, entry)
        else:
            chosen.append(user)
            uncovered[circle] = 0
    return np.array(chosen, int)


def _gains(circles: sp.csr_array, worth: np.ndarray, ordered: np.ndarray) -> np.ndarray:
    """The worth that each user is the first to cover."""
    covered = circles[ordered].tocoo()
    people, first = np.unique(covered.col, return_index=True)
    return np.bincount(covered.row[first], worth[people], len(ordered))
