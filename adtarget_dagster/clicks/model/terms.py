"""Which terms a log gets: its fields, curves over exposures, and the pairs of fields that interact."""

from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import expit

from adtarget_dagster.clicks.model.keys import combine
from adtarget_dagster.clicks.model.linear import Numbers, Term
from adtarget_dagster.clicks.model.rows import DAYPART, USER, ModelField, Rows

FEW_VALUES = 200

_KNOTS = {
    "hour": 9,
    "user.gap": 6,
    "user.in_hour": 3,
    "user.at_once": 3,
    "user.rate": 3,
    "user.age": 3,
    "user.context": 3,
    "user.company": 2,
    "ad.age": 3,
    "ad.trend": 2,
    "ad.context": 3,
    "ad.company": 2,
    "pair.gap": 4,
    "pair.rate": 3,
    "source.at_once": 3,
    "source.rate": 3,
}
_MAX_CROSSES, _MAX_USER_CROSSES, _MAX_SEARCHED_FIELDS = 12, 4, 24
_SEARCHED_ROWS = 150_000
_SMALL_Z, _MIN_Z = 2.0, 3.5
_NUMERIC_KNOTS = 5
_PLACEHOLDER_SHARE, _PLACEHOLDER_USERS = 0.02, 50  # of all rows, and as many rows as this many usual users have


class FieldProfile:
    """How many values each field has, and what follows from that."""

    def __init__(self, fields: Sequence[ModelField], vocabulary: Mapping[str, np.ndarray]) -> None:
        self._fields, self.sizes = fields, {column: len(keys) for column, keys in vocabulary.items()}
        self.varying = sorted((column for column, size in self.sizes.items() if size > 1), key=self.sizes.__getitem__)

    def of_role(self, *roles: str) -> list[str]:
        """Varying columns, those with the fewest values first."""
        wanted = {field.column for field in self._fields if field.role in roles}
        return [column for column in self.varying if column in wanted]

    def subjects(self) -> dict[str, list[str]]:
        """Whose exposures are followed. The ad is the ad field with the most values.

        The source, such as an address or a site, stands in for the user where the log names none.
        """
        ad = self.of_role("ad")[-1:]
        user = [USER] if USER in self.varying else []
        others = [column for column in self.of_role("user", "context") if column != USER]
        source = [column for column in others[-1:] if self.sizes[column] > FEW_VALUES]
        viewer = user or source
        found = {"user": viewer, "ad": ad, "pair": viewer and ad and viewer + ad, "source": user and source}
        return {name: columns for name, columns in found.items() if columns}

    def surroundings(self) -> dict[str, dict[str, list[str]]]:
        """The fields that describe what a subject was shown with: the context, and the other party.

        A subject's own fields would not do, since their effects hold the label of the very row being described.
        """
        context = [column for column in self.of_role("context") if self.sizes[column] <= FEW_VALUES]
        return {
            "user": {"context": context, "company": self.of_role("ad")},
            "ad": {"context": context, "company": self.of_role("user")},
        }

    def main_terms(self, rows: Rows, numbers: Numbers) -> list[Term]:
        """Coarse terms come first, so that the fine ones are left with only what is their own."""
        curves = []
        for name, values in numbers.items():
            count, known = _KNOTS.get(name), values[~np.isnan(values)]
            if count and len(known):
                low, high = np.quantile(known, [0.001, 0.999])
                curves += [Term([name], np.linspace(low, high, count).tolist())] if low < high else []
        for column in self.varying:
            if column != USER and self.sizes[column] > 2 * _NUMERIC_KNOTS:
                curves += _numeric_curve(column, rows.number(column))
        return [*curves, *(Term([column]) for column in self.varying)]

    def cross_terms(self, rows: Rows, log_odds: np.ndarray) -> list[Term]:
        """The user's tastes in ads, and the pairs that explain what `log_odds` leaves of the first rows' clicks."""
        kinds = [column for column in self.of_role("ad") if self.sizes[column] <= FEW_VALUES]
        tastes = [(column, USER) for column in kinds[-_MAX_USER_CROSSES:] if USER in self.varying]
        several = {field.column for field in self._fields if field.separator}
        searched = slice(max(len(log_odds) - _SEARCHED_ROWS, 0), len(log_odds))
        probability = expit(log_odds[searched])
        error, curvature = rows.clicked[searched] - probability, probability * (1 - probability)
        columns = self.varying[-_MAX_SEARCHED_FIELDS:]
        cells = {DAYPART: rows.keys(DAYPART).values[searched]} | {each: rows.cells(each)[searched] for each in columns}
        codes = {column: pd.factorize(keys)[0] for column, keys in cells.items()}
        pull = {column: curvature / (np.bincount(each, curvature)[each] + 5) for column, each in codes.items()}
        half = np.arange(len(error)) * 6 // len(error) % 2
        strengths = {}
        for first, second in combinations(cells, 2):
            if (first, second) in tastes or several.issuperset((first, second)):
                continue
            crossed, distinct = pd.factorize(combine(cells[first], cells[second]))
            if len(distinct) > 1.02 * (max(codes[first].max(), codes[second].max()) + 1):  # else one implies the other
                sums = (
                    np.bincount(2 * crossed + half, values, 2 * len(distinct)).reshape(-1, 2)
                    for values in (error, curvature, pull[first] + pull[second])
                )
                small = max(codes[first].max(), codes[second].max()) < FEW_VALUES
                strengths[first, second] = _agreement(*sums) - (_SMALL_Z if small else _MIN_Z)
        best = sorted(strengths, key=strengths.__getitem__, reverse=True)[:_MAX_CROSSES]
        return [Term(list(pair)) for pair in [*(pair for pair in best if strengths[pair] > 0), *tastes]]


def placeholder_ids(rows: Rows) -> np.ndarray:
    """The keys of ids, the blank one among them, that have so many rows that they must stand for unknown users."""
    if not rows.has_users:
        return np.zeros(0, np.uint64)
    counts = pd.Series(rows.cells(USER)).value_counts()
    return np.sort(counts.index[counts > max(_PLACEHOLDER_SHARE * len(rows), _PLACEHOLDER_USERS * counts.median())])


def _numeric_curve(column: str, values: np.ndarray) -> list[Term]:
    """Where a field holds numbers, such as ages or prices, neighbouring values can learn from each other."""
    known = values[~np.isnan(values)]
    if len(known) < 0.95 * len(values):
        return []
    knots = np.unique(np.quantile(known, np.linspace(0.01, 0.99, _NUMERIC_KNOTS)))
    return [Term([column], knots.tolist())] if len(knots) > 1 else []


def _agreement(errors: np.ndarray, evidence: np.ndarray, pull: np.ndarray) -> float:
    """A z-score for how well each key's errors in alternate stretches of time predict those in the others.

    Fitting the two fields has pulled one stretch's errors against the other's, by `pull`, and that is given back.
    """
    guess = (errors / (evidence + 10))[:, ::-1]
    given_back = (evidence / (evidence + 10))[:, ::-1] * pull
    return float((guess * errors + given_back).sum() / np.sqrt(2 * (guess**2 * evidence).sum() + 1))
