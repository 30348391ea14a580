"""What should the ad say?"""

from dataclasses import asdict
from typing import TYPE_CHECKING

from adtarget_dagster.build import Build, Column, Outcome, declared_in, table
from adtarget_dagster.settings.audience import Audience

if TYPE_CHECKING:
    from adtarget_dagster.surveys.responses import Responses

_READING = {"responses", "layout", "header_rows", "read_as", "keep_flagged", "columns", "encoding"}
_MINING = {"min_support", "max_length", "miner"}
_WRITING = {"consequent", "variants", "product", "headlines", "bodies", "phrases", "countries"}

_ANTECEDENT = Column("antecedent", "VARCHAR[]", "The rule's conditions, each with its question.")
_CONSEQUENT = Column("consequent", "VARCHAR", "The answer that the rule concludes, with its question.")
_MEASURES = [
    Column("support", "DOUBLE", "The share of respondents who gave all the rule's answers."),
    Column("confidence", "DOUBLE", "Of those who meet the conditions, the share who gave the consequent."),
    Column("lift", "DOUBLE", "Confidence over the consequent's share of all respondents; 1 is no link."),
]
_P_VALUE = Column("p_value", "DOUBLE", "Fisher's one-sided test, the weakest against any shorter rule. Uncorrected.")
_RELIABLE = Column("reliable", "BOOLEAN", "Whether the rule is a finding. If not, it is at best a guess to test.")


def _responses(build: Build) -> "Responses":
    from adtarget_dagster.surveys.responses import Responses

    return Responses.load(build.folder_of("survey_answers"))


@table(
    group="surveys",
    when=lambda s: s.survey,
    settings=lambda s: s.survey.model_dump(include=_READING),
    columns=[
        Column("respondent", "VARCHAR", "The respondent's number in the file, from 1. Their id is not kept."),
        Column("question", "VARCHAR", "The question, with a grid's row in square brackets."),
        Column("answer", "VARCHAR", "The option in its own wording, or a number's band."),
    ],
)
def survey_answers(build: Build) -> Outcome:
    """A row for each option that a respondent chose, read from the survey tool's own export."""
    from adtarget_dagster.surveys import plots, summaries
    from adtarget_dagster.surveys.exports.reading import read_responses

    responses = read_responses(build.settings.survey, build.project.erased)
    responses.save(build.folder)
    build.store(responses.answers())
    return Outcome(
        summary=summaries.of_answers(responses),
        figures={
            "respondents": len(responses.respondents),
            "options": len(responses.items),
            "flagged": responses.flagged,
        },
        plots={"The commonest answers": plots.answer_frequencies(responses)},
    )


@table(
    group="surveys",
    when=lambda s: s.survey,
    inputs=["survey_answers"],
    columns=[
        Column("position", "INTEGER", "The column's place in the file, from 1."),
        Column("header", "VARCHAR", "Its header, from all the header rows."),
        Column("question", "VARCHAR", "Its question in `survey_answers`; NULL if it gives no answers."),
        Column("read_as", "VARCHAR", "choice, choices, tick box, number, age, gender, or the reason to leave it out."),
        Column("reason", "VARCHAR", "Why it was read so."),
        Column("answered", "BIGINT", "Its cells that are not blank."),
        Column("options", "INTEGER", "The different answers that it gives."),
    ],
)
def survey_columns(build: Build) -> Outcome:
    """How each column of the survey was read. `read_as` under [survey] overrules it."""
    import pyarrow as pa

    from adtarget_dagster.surveys import summaries

    columns = _responses(build).columns
    build.store(pa.Table.from_pylist(list(map(asdict, columns))))
    return Outcome(summary=summaries.of_columns(columns))


@table(
    group="surveys",
    when=lambda s: s.survey,
    inputs=["survey_answers", "survey_columns"],
    settings=lambda s: s.survey.model_dump(include=_MINING),
    columns=[
        Column("items", "VARCHAR[]", "The answers, each with its question."),
        Column("count", "BIGINT", "The respondents who gave them all."),
        Column("support", "DOUBLE", "Their share of all respondents."),
    ],
)
def frequent_itemsets(build: Build) -> Outcome:
    """The sets of answers that many respondents gave together."""
    from adtarget_dagster.surveys.frequent import find_frequent, itemset_table

    survey, responses = build.settings.survey, _responses(build)
    itemsets, min_count = find_frequent(responses, survey)
    itemsets.save(build.folder)
    rows, support = build.store(itemset_table(responses, itemsets)), min_count / itemsets.baskets
    return Outcome(
        summary=f"{rows:,} sets of up to {survey.max_length} answers were each given by at least {min_count:,} "
        f"respondents ({support:.1%}).",
        figures={"min_count": min_count, "min_support": support},
    )


@table(
    group="surveys",
    when=lambda s: s.survey,
    inputs=["survey_answers", "frequent_itemsets"],
    settings=lambda s: (s.survey.min_confidence, s.survey.consequent),
    columns=[
        _ANTECEDENT,
        _CONSEQUENT,
        Column("count", "BIGINT", "The respondents who gave all the rule's answers."),
        *_MEASURES,
        Column("conviction", "DOUBLE", "Exceptions expected by chance over those seen; infinite if there are none."),
        _P_VALUE,
        Column("adjusted_p_value", "DOUBLE", "Corrected for every rule that could have been found."),
        _RELIABLE,
        Column("doubt", "VARCHAR", "Why not: may be chance, within one question, or restates another answer."),
    ],
    headline=True,
)
def association_rules(build: Build) -> Outcome:
    """Every rule that passes the thresholds. `reliable` marks those that neither chance nor the form explains."""
    from adtarget_dagster.itemsets.found import Itemsets
    from adtarget_dagster.surveys import plots, rules, summaries

    survey, itemsets = build.settings.survey, Itemsets.load(build.folder_of("frequent_itemsets"))
    responses = _responses(build)
    found = rules.association_rules(responses, itemsets, survey.min_confidence, survey.consequent)
    build.store(found)
    reliable = int(found["reliable"].to_numpy().sum())
    return Outcome(
        summary=summaries.of_rules(found, reliable, responses.items),
        figures={"rules": len(found), "reliable": reliable},
        plots={"Rules by support and lift": plots.rules_by_support_and_lift(found)} if len(found) else {},
    )


@table(
    group="surveys",
    when=lambda s: s.survey,
    inputs=["survey_answers", "association_rules"],
    settings=lambda s: (
        s.survey.model_dump(include=_WRITING),
        (s.audience or Audience()).model_dump(include={"sensitive", "minimum_age"}),
        [(c.name, c.product, c.allow_sensitive) for c in s.campaigns],
    ),
    columns=[
        Column("campaign", "VARCHAR", "The campaign; NULL if the project has none."),
        Column("variant", "VARCHAR", "A name to give the ad on the platform: Survey ad 1, and so on."),
        Column("rank", "INTEGER", "1 is the campaign's strongest."),
        Column("headline", "VARCHAR", "At most 30 characters."),
        Column("body", "VARCHAR", "At most 90 characters."),
        Column("audience", "VARCHAR", "Whom to show it to, in words."),
        Column("gender", "VARCHAR", "female, male, or NULL for all."),
        Column("age_min", "INTEGER", "Never below 18, or `audience.minimum_age`."),
        Column("age_max", "INTEGER", "NULL for no limit."),
        Column("share", "DOUBLE", "The audience's share of the respondents."),
        Column("rule", "VARCHAR", "The rule behind the ad."),
        _ANTECEDENT,
        _CONSEQUENT,
        *_MEASURES,
        _P_VALUE,
        _RELIABLE,
        Column("meta_targeting", "VARCHAR", "The audience as a Meta targeting spec, in JSON."),
        Column("sensitive", "VARCHAR", "The sensitive topic that its rule touches on, if any."),
        Column("exported", "BOOLEAN", "False if it is sensitive, unless its campaign has `allow_sensitive`."),
    ],
    headline=True,
    delete_when_stale=True,
)
def ad_variants(build: Build) -> Outcome:
    """Ads to test, written from the strongest rules that differ. Also saved as exports/ad_variants.csv."""
    import pyarrow as pa

    from adtarget_dagster.language.sensitive import Screen
    from adtarget_dagster.surveys import summaries
    from adtarget_dagster.surveys.ads import topics, variants

    survey, audience, responses = build.settings.survey, build.settings.audience or Audience(), _responses(build)
    rules, screen = build.db.table("association_rules").to_arrow_table(), Screen(audience.sensitive)
    ideas = variants.find_ideas(responses, rules, survey, screen.topic_of_answer, audience.minimum_age)
    ads = variants.for_campaigns(responses, ideas, survey, build.settings.campaigns)
    build.store(pa.table({name: [ad[name] for ad in ads] for name in build.schema}))
    sheet = build.project.folder / "exports" / "ad_variants.csv"
    variants.write_variants(sheet, ads)
    bare = not (survey.bodies or topics.is_english(responses.items))
    return Outcome(summary=summaries.of_variants(ads, had_ideas=bool(ideas), bare=bare), files=[sheet])


TABLES = declared_in(__name__)
