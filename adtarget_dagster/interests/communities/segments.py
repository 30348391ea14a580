"""Segments, discovered when no communities are given."""

import warnings
from itertools import accumulate

import numpy as np
from scipy import sparse
from scipy.cluster.vq import kmeans2, vq
from scipy.spatial.distance import cdist
from scipy.special import rel_entr, softmax

from adtarget_dagster.interests import matrices as m
from adtarget_dagster.interests.follows import Follows
from adtarget_dagster.interests.matrices import Floats, Ints, Sparse
from adtarget_dagster.interests.softmax import fit_linear
from adtarget_dagster.interests.taxonomy import SEPARATOR

MOST_SEGMENTS = 12
USERS_PER_SEGMENT = 5
FACTORS = 16
SAMPLE, SAMPLE_FOR_COUNT = 20_000, 1_500
K_MEANS_STEPS = 20
NAMING_INTERESTS = 3
NAME_LENGTH = 60
NAMING_LIFT = 1.2


def discover(follows: Follows, count: int | None, seed: int) -> tuple[list[str], Ints, Floats]:
    """Cluster users by taste. Returns the segments' names, the users who follow something, and their probabilities.

    Without `count`, the number of segments is that with the best silhouette.
    """
    random, users = np.random.default_rng(seed), np.flatnonzero(m.row_sizes(follows.matrix))
    vectors = _item_vectors(follows, max(FACTORS, count or 0), seed)
    sample = follows.matrix[random.permutation(users)[:SAMPLE]]
    centres = _centres(m.unit_vectors(sample @ vectors), count, random)

    def affinities(profiles: Sparse) -> Floats:
        cosines = m.unit_vectors(profiles @ vectors) @ centres.T
        return np.stack([cosines, cosines * np.log(m.row_sizes(profiles).clip(1))[:, None]], axis=-1)

    # Segments have no true members, so the probability is that a user's other follows point to the same one.
    half = sample.copy()
    half.data = random.integers(2, size=half.nnz).astype(np.float32)
    first, second = m.binary(half), m.binary(sample - half)
    both = (m.row_sizes(first) > 0) & (m.row_sizes(second) > 0)
    weights: Floats = np.ones(2)
    if both.any():
        weights = fit_linear(affinities(first[both]), affinities(second[both])[:, :, 0].argmax(axis=1))
    probabilities = softmax(affinities(follows.matrix[users]) @ (weights + 1e-3), axis=1)
    return _names(follows, users, probabilities.argmax(axis=1), len(centres)), users, probabilities


def _item_vectors(follows: Follows, rank: int, seed: int) -> Floats:
    views = [
        m.rescale(m.unit_rows(level.of_item), columns=m.rarity(profiles))
        for level, profiles in zip(follows.levels[:2], follows.profiles, strict=False)
    ]
    described = sparse.hstack(views, format="csr")
    return np.asarray(described @ m.column_factors(m.unit_rows(follows.matrix @ described), rank, seed))


def _centres(tastes: Floats, count: int | None, random: np.random.Generator) -> Floats:
    if count is None:
        some = tastes[:SAMPLE_FOR_COUNT]
        most = min(MOST_SEGMENTS, len(some) // USERS_PER_SEGMENT, _distinct(some))
        distances = cdist(some, some)
        count = max(range(2, most + 1), key=lambda k: silhouette(distances, _k_means(some, k, 2, random)[1]), default=1)
    centres, labels = _k_means(tastes, min(count, _distinct(tastes)), 4, random)
    sizes = np.bincount(labels)
    return m.unit_vectors(centres[np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]])


def _k_means(tastes: Floats, count: int, tries: int, random: np.random.Generator) -> tuple[Floats, Ints]:
    """The tightest of several clusterings. SciPy's, because importing scikit-learn takes longer than all of this."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "One of the clusters is empty")
        found = [kmeans2(tastes, count, K_MEANS_STEPS, minit="++", rng=random) for _ in range(tries)]
    return min(found, key=lambda each: np.square(vq(tastes, each[0])[1]).sum())


def silhouette(distances: Floats, labels: Ints) -> float:
    """How much nearer points are to their own cluster than to the next, on average (Rousseeuw, 1987)."""
    members = labels[:, None] == np.unique(labels)
    sums, sizes = distances @ members, members.sum(axis=0)
    fellows = members @ sizes - 1
    own, other = sums[members] / fellows.clip(1), np.where(members, np.inf, sums / sizes).min(axis=1)
    return float(np.mean((fellows > 0) * (other - own) / np.maximum(own, other).clip(1e-12)))


def _distinct(tastes: Floats) -> int:
    return len(np.unique(tastes.round(3), axis=0))


def _names(follows: Follows, users: Ints, segments: Ints, count: int) -> list[str]:
    """Name each segment by its most distinctive categories or, failing those, items."""
    grouped = m.incidence(segments, users, (count, len(follows.users)))
    words: list[list[str]] = [[] for _ in range(count)]
    for level in reversed(range(len(follows.levels[:2]))):
        inside = m.rescale(grouped @ follows.profiles[level], rows=m.damping(m.row_sizes(grouped), 1)).toarray()
        usual = m.column_sizes(follows.profiles[level]) / len(users)
        telling = rel_entr(inside, usual) * (inside >= NAMING_LIFT * usual) * follows.showable(level)
        for found, interests in zip(words, m.best(telling, NAMING_INTERESTS)[0], strict=True):
            names = follows.levels[level].names[interests[interests != m.NONE]]
            leaves = [name.rpartition(SEPARATOR)[2] for name in names]
            fitting = sum(length <= NAME_LENGTH for length in accumulate(map(len, leaves)))
            found += [] if found else leaves[: max(fitting, 1)]
    names = [" + ".join(found) for found in words]
    return [
        name if name and names.count(name) == 1 else f"{name} (segment {number})" if name else f"Segment {number}"
        for number, name in enumerate(names, start=1)
    ]
