"""What should the ad say?"""

from adtarget_dagster.build import Build, Column, Outcome, declared_in, table
from adtarget_dagster.settings.audience import Audience
from adtarget_dagster.settings.base import required
from adtarget_dagster.settings.language import ModelSource
from adtarget_dagster.settings.surveys import AdCopy, CopyEndpoint, SurveyFile, SurveyMining, SurveyTopics
from adtarget_dagster.surveys.ads import Advertiser, advertisers

_ANTECEDENT = Column("antecedent", "VARCHAR[]", "The rule's conditions, each with its question.")
_CONSEQUENT = Column("consequent", "VARCHAR", "The answer that the rule concludes, with its question.")
_MEASURES = [
    Column("support", "DOUBLE", "The share of respondents who gave all the rule's answers."),
    Column("confidence", "DOUBLE", "Of those who meet the conditions, the share who gave the consequent."),
    Column("lift", "DOUBLE", "Confidence over the consequent's share of all respondents; 1 is no link."),
]
_P_VALUE = Column("p_value", "DOUBLE", "Fisher's one-sided test, the weakest against any shorter rule. Uncorrected.")
_RELIABLE = Column("reliable", "BOOLEAN", "Whether the rule is a finding. If not, it is at best a guess to test.")
_CAMPAIGN = Column("campaign", "VARCHAR", "The campaign; NULL if the project has none.")
_SEGMENT = [
    _CAMPAIGN,
    Column("segment", "VARCHAR", "Its name."),
    Column("people", "BIGINT", "Its size."),
    Column("share", "DOUBLE", "Its share of everyone."),
    Column("who", "VARCHAR", "Who they are."),
    Column("sets_apart", "VARCHAR[]", "Up to three findings, each with its share among them and among the others."),
    Column("p_value", "DOUBLE", "Fisher's one-sided test of the first finding. Uncorrected."),
    Column("reliable", "BOOLEAN", "Whether that finding holds after correcting for all that were compared."),
    Column("cares_about", "VARCHAR[]", "The things that an ad for them could speak of, if you offer them."),
    Column("brief", "VARCHAR", "All this in a few sentences, for a copywriter."),
    Column("sensitive", "VARCHAR", "The sensitive topic that defines it, if any."),
]


@table(
    when=lambda s: s.survey,
    settings=lambda s: (required(s.survey).only(SurveyFile),),
    columns=[
        Column("respondent", "VARCHAR", "The respondent's number in the file, from 1. Their id is not kept."),
        Column("question", "VARCHAR", "The question, with a grid's row in square brackets."),
        Column("answer", "VARCHAR", "The option in its own wording, or a number's band."),
    ],
)
def survey_answers(build: Build, survey: SurveyFile) -> Outcome:
    """A row for each option that a respondent chose, read from the survey tool's own export."""
    from adtarget_dagster.surveys import steps

    return steps.store_answers(build, survey)


@table(
    when=lambda s: s.survey,
    inputs=["survey_answers"],
    columns=[
        Column("position", "INTEGER", "The column's place in the file, from 1."),
        Column("header", "VARCHAR", "Its header, from all the header rows."),
        Column("question", "VARCHAR", "Its question in `survey_answers`; NULL if it gives no answers."),
        Column(
            "read_as",
            "VARCHAR",
            "choice, choices, tick box, ranking, number, age, gender, or the reason to leave it out.",
        ),
        Column("reason", "VARCHAR", "Why it was read so."),
        Column("answered", "BIGINT", "Its cells that are not blank."),
        Column("options", "INTEGER", "The different answers that it gives."),
    ],
)
def survey_columns(build: Build) -> Outcome:
    """How each column of the survey was read. `read_as` under [survey] overrules it."""
    from adtarget_dagster.surveys import steps

    return steps.store_columns(build)


@table(
    when=lambda s: s.survey,
    inputs=["survey_answers", "survey_columns"],
    settings=lambda s: (required(s.survey).only(SurveyMining),),
    columns=[
        Column("items", "VARCHAR[]", "The answers, each with its question."),
        Column("count", "BIGINT", "The respondents who gave them all."),
        Column("support", "DOUBLE", "Their share of all respondents."),
    ],
)
def frequent_itemsets(build: Build, mining: SurveyMining) -> Outcome:
    """The sets of answers that many respondents gave together."""
    from adtarget_dagster.surveys import steps

    return steps.store_itemsets(build, mining)


@table(
    when=lambda s: s.survey,
    inputs=["survey_answers", "frequent_itemsets"],
    settings=lambda s: (required(s.survey).min_confidence, required(s.survey).consequent),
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
def association_rules(build: Build, min_confidence: float, consequent: str | None) -> Outcome:
    """Every rule that passes the thresholds. `reliable` marks those that neither chance nor the form explains."""
    from adtarget_dagster.surveys import steps

    return steps.store_rules(build, min_confidence, consequent)


@table(
    when=lambda s: s.survey,
    inputs=["survey_answers", "briefs"],
    settings=lambda s: (
        required(s.survey).only(SurveyTopics),
        advertisers(s),
        (s.audience or Audience()).sensitive,
        (s.audience or Audience()).minimum_age,
        s.language.source,
    ),
    columns=_SEGMENT,
    headline=True,
)
def survey_segments(
    build: Build,
    survey: SurveyTopics,
    campaigns: list[Advertiser],
    sensitive: list[str],
    adult: int,
    model: ModelSource,
) -> Outcome:
    """For each campaign, a few groups of respondents that are worth addressing, and what sets them apart."""
    from adtarget_dagster.surveys.ads import steps

    return steps.store_survey_segments(build, survey, campaigns, sensitive, adult, model)


@table(
    when=lambda s: s.orders and not s.survey,
    inputs=["customers", "order_lines", "items", "campaign_items", "briefs"],
    settings=lambda s: (advertisers(s), (s.audience or Audience()).minimum_age),
    columns=_SEGMENT,
)
def customer_segments(build: Build, campaigns: list[Advertiser], adult: int) -> Outcome:
    """Where there is no survey: for each campaign, the customers' segments and what each buys most."""
    from adtarget_dagster.surveys.ads import steps

    return steps.store_customer_segments(build, campaigns, adult)


@table(
    when=lambda s: s.survey or s.orders,
    inputs=["survey_answers", "survey_segments", "customer_segments", "briefs"],
    settings=lambda s: (
        s.survey.only(AdCopy) if s.survey else AdCopy(),
        advertisers(s),
        (s.audience or Audience()).sensitive,
        s.copy_endpoint,
        s.screening_model,
    ),
    columns=[
        _CAMPAIGN,
        Column("variant", "VARCHAR", "The ad's name on the platform: Survey ad 1 or Customer ad 1, and so on."),
        Column("rank", "INTEGER", "1 is the campaign's strongest."),
        Column("headline", "VARCHAR", "At most 30 characters."),
        Column("body", "VARCHAR", "At most 90 characters."),
        Column("audience", "VARCHAR", "Whom to show it to, in words."),
        Column("gender", "VARCHAR", "female, male, or NULL for all."),
        Column("age_min", "INTEGER", "Never below 18, or `audience.minimum_age`."),
        Column("age_max", "INTEGER", "NULL for no limit."),
        Column("share", "DOUBLE", "The audience's share of the respondents, or of the customers."),
        Column("rule", "VARCHAR", "The rule behind the ad."),
        _ANTECEDENT,
        _CONSEQUENT,
        *_MEASURES,
        _P_VALUE,
        _RELIABLE,
        Column("meta_targeting", "VARCHAR", "The audience as a Meta targeting spec, in JSON."),
        Column("sensitive", "VARCHAR", "The sensitive topic that its topic, text or product touches on, if any."),
        Column("exported", "BOOLEAN", "False if it is sensitive, unless its campaign has `allow_sensitive`."),
        Column("segment", "VARCHAR", "The segment that it is written for."),
        Column("customer_segment", "VARCHAR", "That segment as `customers` names it. NULL for a survey's."),
        Column("headlines", "VARCHAR[]", "The headlines of a responsive search ad, `headline` first."),
        Column("descriptions", "VARCHAR[]", "Its descriptions, `body` first."),
        Column("link", "VARCHAR", "Where it leads."),
        Column("written_by", "VARCHAR", "`template`, or `model:` and the language model's name."),
    ],
    checks={"endpoint_answered": "The [copy] endpoint, if there is one, gave drafts."},
    headline=True,
    delete_when_stale=True,
)
def ad_variants(
    build: Build,
    copy: AdCopy,
    campaigns: list[Advertiser],
    sensitive: list[str],
    endpoint: CopyEndpoint | None,
    model: ModelSource | None,
) -> Outcome:
    """Ads to test, which join what a segment cares about to the brief and claims. Also saved as sheets in exports/."""
    from adtarget_dagster.surveys.ads import steps

    return steps.store_variants(build, copy, campaigns, sensitive, endpoint, model)


TABLES = declared_in(__name__)
