"""Which rules are findings, and which are chance or an artefact of the questionnaire.

A rule must beat each rule that lacks one of its conditions, by Fisher's test, at a level shared out among all the
rules that could have been found. Each test counts only the people who answered all of the rule's
questions, so skip logic and people who give up halfway link nothing.
"""

import math
from collections import Counter

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from adtarget_dagster.itemsets.counting import BasketCounter
from adtarget_dagster.itemsets.rules import Rules
from adtarget_dagster.language.folding import essence
from adtarget_dagster.stats.fisher import Numbers, fisher_p
from adtarget_dagster.surveys.answers import is_vague, thing_named
from adtarget_dagster.surveys.responses import Responses, SurveyItem

NEARLY_ALWAYS = 0.95

MAY_BE_CHANCE, WITHIN_QUESTION, RESTATES = "may be chance", "within one question", "restates another answer"

Flags = NDArray[np.bool_]
Indices = NDArray[np.integer]


class RuleTests:
    """Tests rules among the frequent `items` of one survey."""

    def __init__(self, responses: Responses, items: Indices, consequents: int) -> None:
        described = [responses.items[item] for item in items]
        self._place = np.full(len(responses.items), -1)
        self._place[items] = np.arange(len(items))
        self._groups = _codes([item.group for item in described])
        self._wordings = _codes([item.answer for item in described])
        self._things, self._subjects = _things_named(described)
        self._possible_items, self._consequents = len(responses.items), consequents
        questions = _codes([item.question for item in responses.items])
        self._questions = questions[items]
        membership = sparse.csc_array((np.ones(len(questions), bool), (np.arange(len(questions)), questions)))
        answered = responses.chosen @ membership
        # The counter's columns are the items, then for each question those who answered it.
        self._counter = BasketCounter(sparse.hstack([responses.chosen[:, items], answered], format="csc"))
        self._asked = len(items) + self._questions
        self._one_choice = (responses.counts @ membership.astype(int)) == answered.sum(axis=0)
        self._restating: dict[tuple[int, int], bool] = {}

    def p_values(self, rules: Rules) -> Numbers:
        """The weakest of each rule's tests: against no condition at all, and against each shorter rule."""
        conditions, consequent = self._place[rules.antecedent], self._place[rules.consequent]
        covered = self._count(conditions, self._asked[consequent])
        widenings = [self._asked[conditions]]
        for place in range(conditions.shape[1] if conditions.shape[1] > 1 else 0):
            widenings.append(conditions.copy())
            widenings[-1][:, place] = self._asked[conditions[:, place]]
        tests = [
            fisher_p(rules.count, covered, self._count(wider, consequent), self._count(wider, self._asked[consequent]))
            for wider in widenings
        ]
        weakest: Numbers = np.max(tests, axis=0)
        return weakest

    def shares(self, rules: Rules) -> tuple[Numbers, Numbers]:
        """The consequent's share among those who meet the conditions, and among the others who were asked."""
        conditions, consequent = self._place[rules.antecedent], self._place[rules.consequent]
        covered = self._count(conditions, self._asked[consequent])
        others = self._count(self._asked[conditions], self._asked[consequent]) - covered
        agreeing = self._count(self._asked[conditions], consequent) - rules.count
        return rules.count / covered, np.where(others > 0, agreeing / others.clip(1), 1.0)

    def adjust(self, p_values: Numbers, conditions: int) -> Numbers:
        """Rules with one condition share half of the error rate, those with two a quarter, and so on."""
        possible = self._consequents * math.comb(self._possible_items - 1, conditions)
        return np.minimum(p_values * float(min(possible * 2**conditions, 10**300)), 1)

    def within_question(self, rules: Rules) -> Flags:
        """Is a condition from the consequent's own question or grid?"""
        groups = self._groups[self._place[rules.antecedent]]
        return np.asarray((groups == self._groups[self._place[rules.consequent], None]).any(axis=1))

    def restates(self, rules: Rules) -> Flags:
        """Does a condition say what the consequent says?"""
        size = len(self._groups)
        pairs = self._place[rules.antecedent] * size + self._place[rules.consequent, None]
        distinct, inverse = np.unique(pairs, return_inverse=True)
        return np.asarray(self._say_the_same(*np.divmod(distinct, size))[inverse].reshape(pairs.shape).any(axis=1))

    def _say_the_same(self, first: Indices, second: Indices) -> Flags:
        both, total = self._count(first, second), self._count(self._asked[first], self._asked[second])
        left, right = self._count(first, self._asked[second]), self._count(second, self._asked[first])
        spread = np.sqrt(left * (total - left).astype(float) * right * (total - right))
        alike = (both * total - left * right >= NEARLY_ALWAYS * spread) & (spread > 0)
        implied = (both >= NEARLY_ALWAYS * np.minimum(left, right)) & (np.maximum(left, right) < NEARLY_ALWAYS * total)
        # "Which have you tried?" and "Which is your favourite?" offer the same options.
        carried = implied & (self._wordings[first] == self._wordings[second]) & ~self._one_choice_pair(first, second)
        # Those who brew espresso like espresso, and those who rate a film highly have seen it.
        pairs = ((first, second), (second, first))
        echoes = np.any([(self._things[a, None] == self._subjects[b]).any(axis=1) for a, b in pairs], axis=0)
        nested = np.zeros(len(first), dtype=bool)
        for place in np.flatnonzero(implied & self._one_choice_pair(first, second)):
            nested[place] = self._nested(*sorted(self._questions[[first[place], second[place]]]))
        same: Flags = (alike | carried | nested | echoes) & (self._questions[first] != self._questions[second])
        return same

    def _one_choice_pair(self, first: Indices, second: Indices) -> Flags:
        both: Flags = self._one_choice[self._questions[first]] & self._one_choice[self._questions[second]]
        return both

    def _nested(self, first: int, second: int) -> bool:
        """Does one question's answer settle the other's, as a city does its country? By Goodman and Kruskal's λ."""
        if (first, second) not in self._restating:
            rows, columns = np.meshgrid(*(np.flatnonzero(self._questions == each) for each in (first, second)))
            table = self._count(rows.ravel(), columns.ravel()).reshape(rows.shape)
            errors = [(t.sum() - t.max(axis=1).sum(), t.sum() - t.sum(axis=0).max()) for t in (table, table.T)]
            self._restating[first, second] = any(told < (1 - NEARLY_ALWAYS) * blind for told, blind in errors)
        return self._restating[first, second]

    def _count(self, *columns: Indices) -> NDArray[np.int64]:
        """Many rules ask for the same count, which is made once."""
        rows = np.sort(np.column_stack(columns), axis=1)
        inverse = np.zeros(len(rows), dtype=np.int64)
        for column in rows.T:
            inverse = _codes(inverse * (column.max(initial=0) + 1) + column)
        distinct = np.empty((inverse.max(initial=-1) + 1, rows.shape[1]), dtype=rows.dtype)
        distinct[inverse] = rows
        return self._counter.count(distinct)[inverse]


def _things_named(items: list[SurveyItem]) -> tuple[Indices, Indices]:
    """Codes for the thing that each answer names, or -1, and for its answer, row and grid."""
    texts = [essence(thing_named(text) or text) for item in items for text in (item.answer, item.row, item.group)]
    subjects = _codes(texts).reshape(-1, 3)
    questions = Counter(item.answer for item in items)
    # In any language, an answer that many questions share is a point on a scale.
    vague = [
        not item.question or bool(item.row) or is_vague(item.answer) or questions[item.answer] > 3 for item in items
    ]
    return np.where(vague, -1, subjects[:, 0]), subjects


def _codes(values: list[str] | Indices) -> NDArray[np.intp]:
    codes: NDArray[np.intp] = pd.factorize(np.array(values, dtype=object) if isinstance(values, list) else values)[0]
    return codes
