"""Building each survey table, and its findings in sentences for a reader who is no statistician."""

from collections import Counter
from collections.abc import Sequence

import pyarrow as pa

from adtarget_dagster.build import Build, Outcome
from adtarget_dagster.itemsets.found import Itemsets
from adtarget_dagster.language.plurals import counted
from adtarget_dagster.settings.surveys import SurveyFile, SurveyMining
from adtarget_dagster.surveys import plots
from adtarget_dagster.surveys.exports.reading import read_responses
from adtarget_dagster.surveys.frequent import find_frequent, itemset_table
from adtarget_dagster.surveys.responses import Responses, SurveyItem
from adtarget_dagster.surveys.rules import association_rules


def store_answers(build: Build, survey: SurveyFile) -> Outcome:
    responses = read_responses(survey, build.project.erased)
    responses.save(build.folder)
    answers, people = build.store(responses.answers()), len(responses.respondents)
    questions = counted(len({item.question for item in responses.items}), "question")
    summary = f"{counted(people, 'respondent')} gave {counted(answers, 'answer')} to {questions}."
    if responses.flagged:
        summary += f" Left out as a preview, test or spam: {counted(responses.flagged, 'row')}."
    figures = {"respondents": people, "options": len(responses.items), "flagged": responses.flagged}
    return Outcome(summary, figures, plots={"The commonest answers": plots.answer_frequencies(responses)})


def store_columns(build: Build) -> Outcome:
    columns = _responses(build).columns
    build.store_rows(map(vars, columns))
    unused = Counter(column.read_as for column in columns if not column.options)
    reasons = ", ".join(f"{kind} ({count})" for kind, count in unused.items())
    used = f"{len(columns) - unused.total()} of {counted(len(columns), 'column')} hold answers."
    return Outcome(f"{used} Left out: {reasons}." if unused else used)


def store_itemsets(build: Build, mining: SurveyMining) -> Outcome:
    responses = _responses(build)
    itemsets, min_count = find_frequent(responses, mining)
    itemsets.save(build.folder)
    rows, support = build.store(itemset_table(responses, itemsets)), min_count / itemsets.baskets
    given = f"were each given by at least {min_count:,} respondents ({support:.1%})"
    figures = {"min_count": min_count, "min_support": support}
    return Outcome(f"{rows:,} sets of up to {mining.max_length} answers {given}.", figures)


def store_rules(build: Build, min_confidence: float, consequent: str | None) -> Outcome:
    responses, itemsets = _responses(build), Itemsets.load(build.folder_of("frequent_itemsets"))
    build.store(rules := association_rules(responses, itemsets, min_confidence, consequent))
    reliable = int(rules["reliable"].to_numpy().sum())
    return Outcome(
        summary=_summarise_rules(rules, reliable, responses.items),
        figures={"rules": len(rules), "reliable": reliable},
        plots={"Rules by support and lift": plots.rules_by_support_and_lift(rules)} if len(rules) else {},
    )


def _responses(build: Build) -> Responses:
    return Responses.load(build.folder_of("survey_answers"))


def _summarise_rules(rules: pa.Table, reliable: int, items: Sequence[SurveyItem]) -> str:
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
