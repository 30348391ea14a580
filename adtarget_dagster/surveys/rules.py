"""A survey's association rules, with the paper's measures and a verdict on each."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from adtarget_dagster.errors import UserError, did_you_mean
from adtarget_dagster.inputs.headers import normalise
from adtarget_dagster.itemsets.found import Itemsets
from adtarget_dagster.itemsets.rules import Rules, find_rules
from adtarget_dagster.stats.significance import ALPHA
from adtarget_dagster.surveys.reliability import MAY_BE_CHANCE, RESTATES, WITHIN_QUESTION, RuleTests
from adtarget_dagster.surveys.responses import Responses

MAX_RULES = 2_000_000


def association_rules(
    responses: Responses, itemsets: Itemsets, min_confidence: float = 0.5, consequent: str | None = None
) -> pa.Table:
    """Every rule that passes the thresholds: the reliable ones first, then by the strength of their evidence."""
    wanted = find_consequents(responses, consequent) if consequent else None
    found = find_rules(itemsets, min_confidence, wanted)
    if (count := sum(map(len, found))) > MAX_RULES:
        raise UserError(
            f"The thresholds let {count:,} rules through, over the limit of {MAX_RULES:,}. "
            "Under [survey], raise min_support or min_confidence, or lower max_length."
        )
    frequent = itemsets.levels[0].items[:, 0] if itemsets.levels else np.empty(0, np.int32)
    tests = RuleTests(responses, frequent, len(responses.items if wanted is None else wanted))
    none, zero = np.empty(0, np.int32), np.empty(0, np.int64)  # no rules still make a table with its columns
    levels = found or [Rules(none.reshape(0, 1), none, zero, zero, zero, itemsets.baskets)]
    table = pa.concat_tables(_judge(responses, rules, tests) for rules in levels)
    keys = {"reliable": "descending", "adjusted_p_value": "ascending", "p_value": "ascending", "lift": "descending"}
    return table.sort_by(list(keys.items()))


def find_consequents(responses: Responses, wanted: str) -> NDArray[np.intp]:
    """The items that `wanted` names in full, by question or by answer; else those of the one question that has it."""
    key = _key(wanted)
    for name in ("label", "question", "group", "answer"):
        if found := [n for n, item in enumerate(responses.items) if _key(getattr(item, name)) == key]:
            return np.array(found)
    questions = list(dict.fromkeys(item.question for item in responses.items))
    holding = [question for question in questions if key in _key(question)]
    if len(holding) == 1:
        return np.flatnonzero([item.question == holding[0] for item in responses.items])
    remedy = did_you_mean(holding[0] if holding else wanted, questions, "Copy one from survey_answers.")
    raise UserError(f"consequent = '{wanted}' under [survey] names no single question or answer. {remedy}")


def _key(text: str) -> str:
    return normalise(text).replace(":", "").replace("?", "")


def _judge(responses: Responses, rules: Rules, tests: RuleTests) -> pa.Table:
    p_values = tests.p_values(rules)
    adjusted = tests.adjust(p_values, rules.antecedent.shape[1])
    doubts = {
        WITHIN_QUESTION: tests.within_question(rules),
        RESTATES: tests.restates(rules),
        MAY_BE_CHANCE: adjusted > ALPHA,
    }
    doubt = np.select(list(doubts.values()), list(range(len(doubts))), default=-1)
    return pa.table(
        {
            "antecedent": responses.labels(rules.antecedent),
            "consequent": responses.labels(rules.consequent),
            "count": rules.count,
            "support": rules.support,
            "confidence": rules.confidence,
            "lift": rules.lift,
            "conviction": rules.conviction,
            "p_value": p_values,
            "adjusted_p_value": adjusted,
            "reliable": doubt < 0,
            "doubt": pa.array(list(doubts)).take(pa.array(doubt, mask=doubt < 0)),
        }
    )
