"""The answers that a group of respondents gives more often than the others do.

Each difference is a rule from the group to an answer, and passes the same tests as the association rules.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from adtarget_dagster.itemsets.counting import BasketCounter
from adtarget_dagster.itemsets.rules import Rules
from adtarget_dagster.stats.significance import ALPHA
from adtarget_dagster.surveys.ads.segment import SegmentFinding
from adtarget_dagster.surveys.reliability import RuleTests
from adtarget_dagster.surveys.responses import Responses

LEAST_PEOPLE = 10  # who show a difference
LEAST_SHARE = 0.05  # of the respondents, in a group
LEAST_GAP = 0.08  # between the group's share of an answer and the others'

Group = tuple[int, ...]  # the answers that define it


class AnswerGap(NamedTuple):
    group: Group
    people: int  # in the group
    answer: int
    size: float  # the group's share of the answer, less the others'
    finding: SegmentFinding


def find_differences(responses: Responses, groups: Sequence[Group], answers: Sequence[int]) -> Iterator[AnswerGap]:
    """Compare groups that are each defined by as many answers. Those of one share half of the error rate, and so on."""
    if not (groups and answers):
        return
    used, items = np.union1d(groups, answers), responses.items
    if not len(rules := _large_enough(responses, groups, answers, used)):
        return
    tests = RuleTests(responses, used, len(answers))
    (own, others), p_values = tests.shares(rules), tests.p_values(rules)
    reliable = p_values * len(groups) * len(answers) * 2 ** len(groups[0]) <= ALPHA
    # Baskets have no questions, so all their items seem to be of one.
    dull = tests.restates(rules) | (tests.within_question(rules) & bool(items[0].question))
    support, confidence, lift = rules.support, rules.confidence, rules.lift
    for row in np.flatnonzero(~dull & (own - others >= LEAST_GAP) & (p_values <= ALPHA)):
        group, answer = tuple(rules.antecedent[row].tolist()), int(rules.consequent[row])
        words = f"{own[row]:.0%} answered “{items[answer].label}”, against {others[row]:.0%} of the others"
        finding = SegmentFinding(
            antecedent=tuple(items[n].label for n in group),
            consequent=items[answer].label,
            support=float(support[row]),
            confidence=float(confidence[row]),
            lift=float(lift[row]),
            p_value=float(p_values[row]),
            reliable=bool(reliable[row]),
            in_words=words if reliable[row] else f"{words} (this may be chance)",
        )
        yield AnswerGap(group, int(rules.antecedent_count[row]), answer, float(own[row] - others[row]), finding)


def _large_enough(responses: Responses, groups: Sequence[Group], answers: Sequence[int], used: np.ndarray) -> Rules:
    counter, total = BasketCounter(responses.chosen[:, used]), len(responses.respondents)
    conditions = np.array(groups, np.int32).repeat(len(answers), axis=0)
    consequents = np.tile(np.array(answers, np.int32), len(groups))
    sizes = counter.count(np.searchsorted(used, groups)).repeat(len(answers))
    counts = counter.count(np.searchsorted(used, np.column_stack([conditions, consequents])))
    kept = (counts >= LEAST_PEOPLE) & (sizes >= LEAST_SHARE * total)
    overall = responses.counts[consequents[kept]].astype(np.int64)
    return Rules(conditions[kept], consequents[kept], counts[kept], sizes[kept], overall, total)
