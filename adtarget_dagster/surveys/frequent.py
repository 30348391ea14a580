"""The answers that go together often, with a support that suits the sample."""

import math

import pyarrow as pa

from adtarget_dagster.itemsets.found import Itemsets, TooManyItemsetsError
from adtarget_dagster.itemsets.mining import count_for, mine
from adtarget_dagster.settings.surveys import SurveyMining
from adtarget_dagster.surveys.responses import Responses

USUAL_ITEMSETS = 100_000
TRIAL_RESPONDENTS = 3000


def find_frequent(responses: Responses, survey: SurveyMining) -> tuple[Itemsets, int]:
    """The itemsets, and the least count that they were mined at."""
    support = survey.min_support or default_support(responses, survey)
    min_count = count_for(support, len(responses.respondents))
    return mine(responses.chosen, min_count, max_length=survey.max_length, miner=survey.miner).in_order, min_count


def default_support(responses: Responses, survey: SurveyMining) -> float:
    """10% of 100 people, 3% of 1,000 and 1% of 10,000 or more; higher if that gives too many itemsets to read."""
    people = len(responses.respondents)
    support = max(people**-0.5, 3 / people, 0.01)
    trial = responses.chosen[:: math.ceil(people / TRIAL_RESPONDENTS)]
    while support < 1:
        try:
            count = count_for(support, trial.shape[0])
            mine(trial, count, max_length=survey.max_length, max_itemsets=USUAL_ITEMSETS, miner=survey.miner)
        except TooManyItemsetsError:
            support *= 1.5
        else:
            return float(support)
    return 1.0


def itemset_table(responses: Responses, itemsets: Itemsets) -> pa.Table:
    """Shortest first, then most frequent."""
    schema = pa.schema({"items": pa.list_(pa.string()), "count": pa.int64(), "support": pa.float64()})
    parts = []
    for level in itemsets.levels:
        order = (-level.counts).argsort(kind="stable")
        counts = level.counts[order]
        parts.append(pa.table([responses.labels(level.items[order]), counts, counts / itemsets.baskets], schema.names))
    return pa.concat_tables(parts) if parts else schema.empty_table()
