"""The findings, in sentences for a reader who is no statistician."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import pyarrow as pa

from adtarget_dagster.language.plurals import counted
from adtarget_dagster.surveys.responses import ColumnReading, Item, Responses


def of_answers(responses: Responses) -> str:
    people, questions = len(responses.respondents), len({item.question for item in responses.items})
    gave = f"{counted(people, 'respondent')} gave {counted(responses.chosen.nnz, 'answer')}"
    flagged = f" Left out as a preview, test or spam: {counted(responses.flagged, 'row')}." * bool(responses.flagged)
    return f"{gave} to {counted(questions, 'question')}.{flagged}"


def of_columns(columns: Sequence[ColumnReading]) -> str:
    unused = Counter(column.read_as for column in columns if not column.options)
    reasons = ", ".join(f"{kind} ({count})" for kind, count in unused.items())
    used = f"{len(columns) - unused.total()} of {counted(len(columns), 'column')} hold answers."
    return f"{used} Left out: {reasons}." if unused else used


def of_rules(rules: pa.Table, reliable: int, items: Sequence[Item]) -> str:
    if not len(rules):
        return "No rule passes the thresholds. Lower min_support or min_confidence under [survey]."
    if not reliable:
        return f"No rule is reliable: of {len(rules):,} that pass the thresholds, the best are only guesses to test."
    # A rule and its reverse are equally clear. The one that leads from people to their taste is of more use.
    people = {item.label for item in items if item.role}
    best = min(rules.slice(0, min(reliable, 2)).to_pylist(), key=lambda rule: rule["consequent"] in people)
    conditions = " and ".join(f"“{label}”" for label in best["antecedent"])
    return (
        f"{reliable:,} of {counted(len(rules), 'survey rule')} {'is' if reliable == 1 else 'are'} reliable. "
        f"The clearest: of those who answered {conditions}, {best['confidence']:.0%} answered “{best['consequent']}”, "
        f"against {best['confidence'] / best['lift']:.0%} of everyone."
    )


def of_variants(variants: Sequence[dict[str, Any]], *, had_ideas: bool, bare: bool) -> str:
    withheld = [variant for variant in variants if not variant["exported"]]
    exported = [variant for variant in variants if variant["exported"]]
    if not withheld:
        return _of_exported(exported, had_ideas=had_ideas, bare=bare)
    topics = ", ".join(sorted({variant["sensitive"].partition(" (")[0] for variant in withheld}))
    left_out = f"Left out of the sheet as sensitive ({topics}): {counted(len({v['rule'] for v in withheld}), 'ad')}."
    return f"{_of_exported(exported, had_ideas=True, bare=bare)} {left_out}" if exported else left_out


def _of_exported(variants: Sequence[dict[str, Any]], *, had_ideas: bool, bare: bool) -> str:
    if not variants:
        if had_ideas:
            return "No ad was written: no template fits 30 and 90 characters. Shorten the templates or the phrases."
        return "No ad was written: no rule names a thing that an ad could mention. Word some under [survey.phrases]."
    first, count = variants[0], counted(max(variant["rank"] for variant in variants), "new ad")
    basis = "from reliable rules" if first["reliable"] else "as guesses to test, since no reliable rule gives ad text"
    advice = " Templates are built in for English only: give yours as headlines and bodies under [survey]." * bare
    return f"{count} {basis}. The first: “{first['headline']}”, for {first['audience'].lower()}.{advice}"
