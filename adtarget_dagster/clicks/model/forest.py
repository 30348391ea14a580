"""LightGBM's trees, evaluated with NumPy.

LightGBM walks each row down each tree, and mispredicts a branch at most steps. Asking every split of a whole column
takes no branch, is several times as fast for trees this small, and spares scoring LightGBM's slow import.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

_CATEGORICAL, _DEFAULT_LEFT, _ZERO_IS_MISSING, _NAN_IS_MISSING = 1, 2, 4, 8  # the bits of `decision_type`


class _Split(NamedTuple):
    """Rows that pass the comparison go to `passed`. NaN never does. A child is a split's number, or ~ a leaf's."""

    feature: int
    compare: np.ufunc
    threshold: np.float32
    passed: int
    failed: int


class _Tree:
    def __init__(self, text: str) -> None:
        lines = {name: values.split() for name, _, values in (line.partition("=") for line in text.splitlines())}
        self.values = np.array(lines["leaf_value"], float)
        index = np.min_scalar_type(len(self.values)).type
        self._leaves = {~leaf: np.array([index(leaf)]) for leaf in range(len(self.values))}
        whole = (map(int, lines[name]) for name in ("split_feature", "decision_type", "left_child", "right_child"))
        self._splits = list(map(_split, *whole, map(float, lines["threshold"])))

    def leaves(self, features: Sequence[np.ndarray]) -> np.ndarray:
        reached = dict(self._leaves)  # for each node, the leaf that each row would reach from there
        for number in reversed(range(len(self._splits))):  # a child's number is above its parent's
            feature, compare, threshold, passed, failed = self._splits[number]
            passes, otherwise = compare(features[feature], threshold).view(np.uint8), reached.pop(failed)
            reached[number] = leaves = passes * (reached.pop(passed) - otherwise)  # far faster than np.where
            leaves += otherwise
        [leaves] = reached.values()
        return leaves


class Forest:
    """Trees with numeric splits, from LightGBM's text format."""

    def __init__(self, text: str) -> None:
        self._trees = [_Tree(tree) for tree in text.partition("end of trees")[0].split("\nTree=")[1:]]

    def predict(self, features: Sequence[np.ndarray]) -> np.ndarray:
        """The raw score, given a column for each feature. They are read in single precision, as in training."""
        scores = np.zeros(len(features[0]))
        for tree, leaves in zip(self._trees, self.leaves(features), strict=True):
            scores += tree.values.take(leaves)
        return scores

    def leaves(self, features: Sequence[np.ndarray]) -> Iterator[np.ndarray]:
        """For each tree, the number of each row's leaf. A tree without a split gives one number for all."""
        features = [np.ascontiguousarray(feature, np.float32) for feature in features]
        return (tree.leaves(features) for tree in self._trees)


def _split(feature: int, kind: int, left: int, right: int, threshold: float) -> _Split:
    assert not kind & (_CATEGORICAL | _ZERO_IS_MISSING)
    with np.errstate(over="ignore"):
        single = np.float32(threshold)
    if float(single) > threshold:  # rounded down, it divides single-precision values just as it did
        single = np.nextafter(single, np.float32(-np.inf))
    if kind & _DEFAULT_LEFT if kind & _NAN_IS_MISSING else threshold >= 0:  # a NaN that training never met counts as 0
        return _Split(feature, np.greater, single, right, left)
    return _Split(feature, np.less_equal, single, left, right)
