"""Which ad won, and among whom?"""

from adtarget_dagster.build import Build, Column, Outcome, table
from adtarget_dagster.experiments.tables.columns import with_interval
from adtarget_dagster.settings.base import required
from adtarget_dagster.settings.experiments import AdResults

_TEST = Column("test", "VARCHAR", "Only variants of one test are compared: by default, an ad set over the same days.")
_VARIANT = Column("variant", "VARCHAR", "The ad's name, or else its keyword's, ad set's or campaign's.")


@table(
    when=lambda s: s.ad_results,
    settings=lambda s: (required(s.ad_results), s.seed),
    columns=[
        _TEST,
        _VARIANT,
        Column("level", "VARCHAR", "What a variant is in this report: ad, keyword, ad_set or campaign."),
        Column("result_type", "VARCHAR", "What counts as a result. Different kinds are never compared."),
        Column("counted_by", "VARCHAR", "The attribution window, objective or format. Nor are these mixed."),
        Column("currency", "VARCHAR", "Nor are different currencies."),
        Column("ad_id", "VARCHAR", "The platform's id for it, where the report has one."),
        Column("ad_set", "VARCHAR", "Its ad set or ad group, likewise."),
        Column("campaign", "VARCHAR", "Its campaign, likewise."),
        Column("control", "VARCHAR", "The variant that this one is compared with."),
        Column("impressions", "BIGINT", "Summed over the variant's rows."),
        Column("results", "DOUBLE", "Likewise. Google credits parts of a conversion."),
        Column("spend", "DOUBLE", "Likewise; NULL if the report has none."),
        Column("reach", "BIGINT", "NULL for a variant with several rows, since reach does not add up."),
        Column("verdict", "VARCHAR", "On results per impression: control, better, worse or unclear."),
        Column("cost_verdict", "VARCHAR", "The same on cost per result, where better is cheaper."),
        *with_interval("rate", "rate_", "Results per impression."),
        *with_interval("cost_per_result", "cost_", "Spend over results."),
        Column("results_change", "DOUBLE", "Against the control: 0.23 is 23% more."),
        Column("reach_change", "DOUBLE", "Against the control."),
        Column("impressions_change", "DOUBLE", "Against the control."),
        *with_interval("rate_change", "rate_change_", "Against the control."),
        *with_interval("cost_change", "cost_change_", "Against the control."),
        Column(
            "p_value",
            "DOUBLE",
            "Behind `verdict`: two-sided, corrected for daily reading and for the test's other ads.",
        ),
        Column("cost_p_value", "DOUBLE", "The same, behind `cost_verdict`."),
        Column("chance_cheapest", "DOUBLE", "The chance that its true cost per result is the lowest."),
        Column("budget_share", "DOUBLE", "Its suggested share of the next budget. With `within`, of its test's."),
        Column("action", "VARCHAR", "scale, keep testing or pause. If it is not running: run again or leave off."),
        Column("reason", "VARCHAR", "Why, in a sentence."),
        Column("caveat", "VARCHAR", "What the report cannot show about the fairness of its test."),
        Column("spend_on_minors", "DOUBLE", "The part of its spend that went to people under 18, where that is shown."),
        Column("adult_results", "DOUBLE", "Its results without theirs. Verdicts, actions and budgets rest on these."),
        Column("revenue", "DOUBLE", "The value that the platform credits to it; NULL if the report has none."),
        Column("return_on_spend", "DOUBLE", "That revenue over its spend."),
        Column("elasticity", "DOUBLE", "How its results grow with spend: at 0.7, 10% more money gives 7% more."),
        Column("days", "BIGINT", "How many days the report covers, if it says."),
        Column("impressions_needed", "BIGINT", "If unclear: how many more it and the control each need to decide."),
        Column("note", "VARCHAR", "Anything odd about its figures."),
    ],
    checks={"totals_agree": "Where the report has a total, its rows add up to it."},
    headline=True,
)
def variant_results(build: Build, section: AdResults, seed: int) -> Outcome:
    """Which ad won, on results per impression and on cost per result, from the ad platform's own report."""
    from adtarget_dagster.experiments.ads.outcomes import build_results

    return build_results(build, section, seed)


@table(
    when=lambda s: s.ad_results,
    settings=lambda s: (required(s.ad_results),),
    columns=[
        _TEST,
        _VARIANT,
        Column("result_type", "VARCHAR", "What counts as a result."),
        Column("breakdown", "VARCHAR", "The report's column, such as Age, Gender, Placement or Text."),
        Column("value", "VARCHAR", "One of its values."),
        Column("control", "VARCHAR", "The control in the same segment. For a text, the ad's most shown text."),
        Column("impressions", "BIGINT", "The variant's, in this segment."),
        Column("results", "DOUBLE", "Likewise."),
        Column("spend", "DOUBLE", "Likewise."),
        Column("rate", "DOUBLE", "Results per impression."),
        Column("cost_per_result", "DOUBLE", "Spend over results."),
        *with_interval("rate_change", "rate_change_", "Against the control."),
        Column("verdict", "VARCHAR", "On results per impression: control, better, worse or unclear."),
        Column("cost_verdict", "VARCHAR", "The same on cost per result, where better is cheaper."),
        Column("p_value", "DOUBLE", "Behind `verdict`: corrected for daily reading and for all the test's segments."),
        Column("cost_p_value", "DOUBLE", "The same, behind `cost_verdict`."),
    ],
)
def variant_segments(build: Build, section: AdResults) -> Outcome:
    """Which ad wins in each age, gender and placement, and which text wins in each ad."""
    from adtarget_dagster.experiments.ads.outcomes import build_segments

    return build_segments(build, section)
