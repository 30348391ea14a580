"""A logistic regression on fields, pairs of fields and curves over numbers."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, reduce

import numpy as np

from adtarget_dagster.clicks.model.keys import Keys, Lookup
from adtarget_dagster.clicks.model.rows import Rows

Numbers = Mapping[str, np.ndarray]


@dataclass(frozen=True)
class Term:
    """One or two columns or, with `knots`, a piecewise linear curve over an exposure or a numeric column."""

    sources: list[str]
    knots: list[float] = field(default_factory=list)

    @cached_property
    def name(self) -> str:
        return "*".join(self.sources) + (" curve" if self.knots else "")

    def keys(self, rows: Rows) -> Keys:
        return reduce(Keys.cross, map(rows.keys, self.sources))

    def heights(self, weights: Lookup) -> np.ndarray:
        """A curve's weight at each knot, and then that of a missing number."""
        return weights[Keys(np.arange(len(self.knots) + 1, dtype=np.uint64))][0]

    def curve(self, rows: Rows, numbers: Numbers, heights: np.ndarray) -> np.ndarray:
        found = np.interp(self.number(rows, numbers), self.knots, heights[:-1])
        found[np.isnan(found)] = heights[-1]
        return found

    def number(self, rows: Rows, numbers: Numbers) -> np.ndarray:
        [source] = self.sources
        return numbers[source] if source in numbers else rows.number(source)


@dataclass(frozen=True)
class Contributions:
    """For some rows: each term's part of the log odds, the evidence behind that part, and the log odds."""

    effects: dict[str, np.ndarray]
    evidence: dict[str, np.ndarray]
    log_odds: np.ndarray


@dataclass(frozen=True)
class Linear:
    """A fitted regression. `averages` holds each term's mean effect over the rows that it learned from."""

    intercept: float
    terms: list[Term] = field(default_factory=list)
    weights: list[Lookup] = field(default_factory=list)
    averages: list[float] = field(default_factory=list)

    def contributions(self, rows: Rows, numbers: Numbers) -> Contributions:
        """A term whose column or number is not given has its average effect."""
        effects, evidence, log_odds = {}, {}, np.full(len(rows), self.intercept)
        for term, weights, average in zip(self.terms, self.weights, self.averages, strict=True):
            if all(source in numbers or rows.has(source) for source in term.sources):
                if term.knots:
                    effects[term.name] = term.curve(rows, numbers, self._heights[term.name])
                else:
                    effects[term.name], evidence[term.name] = weights[term.keys(rows)]
            log_odds += effects.get(term.name, average)
        return Contributions(effects, evidence, log_odds)

    def of_pairs(self, users: Rows, numbers: Numbers, ads: Rows) -> np.ndarray:
        """The log odds of each user (a row) with each ad (a column). `numbers` describe the users.

        Only a term that joins the two sides needs working out for each pair.
        """
        of_ads = self.contributions(ads, {}).log_odds - self.intercept - sum(self.averages)
        log_odds = np.add.outer(self.contributions(users, numbers).log_odds, of_ads)
        for term, weights, average in zip(self.terms, self.weights, self.averages, strict=True):
            if any(map(users.has, term.sources)) and any(map(ads.has, term.sources)):
                [of_ad] = filter(ads.has, term.sources)
                _, firsts, alike = np.unique(ads.cells(of_ad), return_index=True, return_inverse=True)
                user, ad = np.divmod(np.arange(len(users) * len(firsts)), len(firsts))
                keys = (
                    ads.keys(each).take(firsts[ad]) if each == of_ad else users.keys(each).take(user)
                    for each in term.sources
                )
                effects = weights[reduce(Keys.cross, keys)][0].reshape(len(users), len(firsts))
                log_odds += (effects.astype(float) - average).take(alike, axis=1)
        return log_odds

    @cached_property
    def _heights(self) -> dict[str, np.ndarray]:
        return {
            term.name: term.heights(each) for term, each in zip(self.terms, self.weights, strict=True) if term.knots
        }


def numbers_between(numbers: Numbers, start: int, stop: int) -> Numbers:
    return {name: values[start:stop] for name, values in numbers.items()}
