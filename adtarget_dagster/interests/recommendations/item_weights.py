"""How much following one item says about following another: co-follows, and EASE (Steck, 2019)."""

from concurrent.futures import Executor
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from adtarget_dagster.interests import matrices as m
from adtarget_dagster.interests.follows import Follows
from adtarget_dagster.interests.matrices import NONE, Floats, Ints, Sparse
from adtarget_dagster.interests.recommendations.products import Product, strongest_per_row

EXACT_ITEMS = 4_000  # EASE inverts an items x items matrix; past this, it inverts blocks of related items
BLOCK_CORE, BLOCK_CONTEXT = 800, 800
WEIGHTS_KEPT, PAIRS_KEPT, SOURCES_KEPT = (128, 1000), 64, 128  # for each item
LOOKUPS = 64_000_000  # of weights, for all users together: with fewer follows, more weights are kept
MAX_FOLLOWS = 2_000  # a user's pairs grow with the square of their follows, so only the rarest count
FACTORS = 48
SMALL_MATRIX = 64
RIDGE = 30.0
CATEGORY_WEIGHT = 10.0


@dataclass(frozen=True)
class ItemWeights:
    """Items x items matrices, from the item followed to the item suggested, with only the largest weights of each."""

    together: Sparse  # co-follows, in which users who follow much count for less
    ease: Sparse  # with a ridge that grows with an item's popularity
    ease_with_categories: Sparse  # with a light ridge, and shared categories as further evidence
    factors: Floats  # a low-rank view, which restores what pruning loses

    @classmethod
    def fit(cls, follows: Follows, seed: int, pool: Executor) -> "ItemWeights":
        profiles = m.tfidf(follows.matrix)
        factors = pool.submit(m.column_factors, profiles, FACTORS, seed)
        held, items = rarest_follows(profiles), np.arange(len(follows.items))
        sizes, followers = m.row_sizes(held), m.column_sizes(held)
        categories = m.tfidf(follows.levels[1].of_item) if len(follows.levels) > 1 else None
        # In a long tail, most items have one follower. Unless they have a category too, they tell nothing of others.
        is_telling = (
            (followers > 1) | (len(items) <= EXACT_ITEMS) | (categories is not None and m.row_sizes(categories) > 0)
        )
        by_user = m.rescale(
            m.binary(m.rescale(held, columns=is_telling)), rows=m.damping(sizes / sizes[sizes > 0].mean(), 0.25)
        )
        by_item, telling = m.transposed(by_user), items[is_telling]
        together = _strongest_pairs(by_item, by_user, pool)
        kept = int(np.clip(LOOKUPS // max(held.nnz, 10 * len(telling)), *WEIGHTS_KEPT))

        def solve(core: Ints) -> tuple[Sparse, Sparse]:
            block = np.concatenate([core, _context(together, core)])
            gram = _gram(by_item[block])
            plain = _largest(ease(gram, RIDGE + 2.0 * followers[block])[: len(core)], kept, block, len(items))
            if categories is not None:
                gram += CATEGORY_WEIGHT * _gram(categories[block])
            return plain, _largest(ease(gram, RIDGE + 0.25 * followers[block])[: len(core)], kept, block, len(items))

        cores = [telling] if len(telling) <= EXACT_ITEMS else _related_groups(factors.result(), telling)
        order, solved = np.argsort(np.concatenate([*cores, items[~is_telling]])), pool.map(solve, cores)
        empty = Sparse((len(items) - len(telling), len(items)), dtype=np.float32)
        plain, enriched = (sparse.vstack([*rows, empty], format="csr")[order] for rows in zip(*solved, strict=True))
        return cls(together, plain, enriched, factors.result())

    def sources(self) -> Sparse:
        """A row for each item, with the follows that speak for it the most."""
        return strongest_per_row(m.transposed(self.ease), SOURCES_KEPT)


def rarest_follows(profiles: Sparse) -> Sparse:
    """The follows that are learned from, given their TF-IDF weights."""
    return m.binary(strongest_per_row(profiles, MAX_FOLLOWS))


def ease(gram: Floats, ridge: Floats | float) -> Floats:
    """The ridge regression of each item on all the others, in closed form."""
    weights = gram.copy()
    weights[np.diag_indices_from(gram)] += ridge
    _invert(weights)
    weights /= -weights.diagonal()
    np.fill_diagonal(weights, 0)
    return weights


def _invert(matrix: Floats) -> None:
    """A positive definite matrix, in place and by halves. SciPy would block the other threads, and NumPy is slow."""
    if len(matrix) <= SMALL_MATRIX:
        matrix[:] = np.linalg.inv(matrix)
        return
    half = len(matrix) // 2
    first, across, second = matrix[:half, :half], matrix[:half, half:], matrix[half:, half:]
    _invert(first)
    coefficients = first @ across
    second -= across.T @ coefficients
    _invert(second)
    np.negative(coefficients @ second, out=across)
    first -= across @ coefficients.T
    matrix[half:, :half] = across.T


def _gram(rows: Sparse) -> Floats:
    size = rows.shape[0]
    return Product(rows, m.transposed(rows)).at(np.broadcast_to(np.arange(size, dtype=np.int32), (size, size)))


def _strongest_pairs(by_item: Sparse, by_user: Sparse, pool: Executor) -> Sparse:
    """Each item's co-follows with the items nearest to it by cosine."""
    width, closeness = by_item.shape[0], m.damping(m.row_sizes(by_item), 0.5)
    scaled = m.rescale(by_user, columns=closeness)
    rows = pool.map(lambda items: m.spread(*Product(by_item[items], scaled).best(PAIRS_KEPT), width), m.batches(width))
    return m.rescale(sparse.vstack(list(rows), format="csr"), columns=1 / closeness)


def _related_groups(factors: Floats, items: Ints) -> list[Ints]:
    """Halve the items along their main direction of difference until the groups are small."""
    if len(items) <= BLOCK_CORE:
        return [items]
    directions = m.unit_vectors(factors[items])
    directions -= directions.mean(axis=0)
    main = np.linalg.eigh(directions.T @ directions).eigenvectors[:, -1]
    halves = np.array_split(items[np.argsort(directions @ main, kind="stable")], 2)
    return [group for half in halves for group in _related_groups(factors, half)]


def _context(together: Sparse, core: Ints) -> Ints:
    """The other items that are most followed along with those of `core`."""
    pull = m.unit_rows(together[core]).sum(axis=0)
    pull[core] = 0
    [items], _ = m.best(pull[None], BLOCK_CONTEXT)
    return np.asarray(items[items != NONE])


def _largest(weights: Floats, count: int, block: Ints, width: int) -> Sparse:
    places = np.vstack([m.best(np.abs(weights[rows]), count)[0] for rows in m.batches(len(weights))])
    return m.spread(np.append(block, NONE)[places], np.take_along_axis(weights, places, axis=1), width)
