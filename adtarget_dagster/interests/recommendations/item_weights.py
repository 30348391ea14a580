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
        held = m.binary(strongest_per_row(profiles, MAX_FOLLOWS))
        sizes, followers, items = m.row_sizes(held), m.column_sizes(held), np.arange(held.shape[1])
        by_user = m.rescale(held, rows=m.damping(sizes / sizes[sizes > 0].mean(), 0.25))
        by_item = m.transposed(by_user)
        categories = m.tfidf(follows.levels[1].of_item) if len(follows.levels) > 1 else None
        together = _strongest_pairs(by_item, by_user, pool)
        kept = int(np.clip(LOOKUPS // max(held.nnz, 10 * len(items)), *WEIGHTS_KEPT))

        def solve(core: Ints) -> tuple[Sparse, Sparse]:
            block = np.concatenate([core, _context(together, core)])
            gram = _gram(by_item[block])
            plain = _largest(ease(gram, RIDGE + 2.0 * followers[block])[: len(core)], kept, block, len(items))
            if categories is not None:
                gram += CATEGORY_WEIGHT * _gram(categories[block])
            return plain, _largest(ease(gram, RIDGE + 0.25 * followers[block])[: len(core)], kept, block, len(items))

        cores = [items] if len(items) <= EXACT_ITEMS else _related_groups(factors.result(), items)
        order, solved = np.argsort(np.concatenate(cores)), pool.map(solve, cores)
        plain, enriched = (sparse.vstack(rows, format="csr")[order] for rows in zip(*solved, strict=True))
        return cls(together, plain, enriched, factors.result())

    def sources(self) -> Sparse:
        """A row for each item, with the follows that speak for it the most."""
        return strongest_per_row(m.transposed(self.ease), SOURCES_KEPT)


def ease(gram: Floats, ridge: Floats | float) -> Floats:
    """The ridge regression of each item on all the others, in closed form."""
    penalised = gram.copy()
    penalised[np.diag_indices_from(gram)] += ridge
    weights = _inverse(penalised)
    weights /= -weights.diagonal()
    np.fill_diagonal(weights, 0)
    return weights


def _inverse(matrix: Floats) -> Floats:
    """Of a positive definite matrix, by halves. SciPy's holds the interpreter's lock, and NumPy's is much slower."""
    if len(matrix) <= SMALL_MATRIX:
        return np.linalg.inv(matrix)
    half = len(matrix) // 2
    first, between = _inverse(matrix[:half, :half]), matrix[:half, half:]
    slopes = first @ between
    second = _inverse(matrix[half:, half:] - between.T @ slopes)
    across = -slopes @ second
    return np.block([[first - across @ slopes.T, across], [across.T, second]])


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
