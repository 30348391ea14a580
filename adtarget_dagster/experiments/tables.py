"""Which text won?"""

from adtarget_dagster.build import Build, Column, Outcome, declared_in, table
from adtarget_dagster.settings.base import required
from adtarget_dagster.settings.experiments import AdResults


def _with_interval(name: str, stem: str, description: str) -> list[Column]:
    return [
        Column(name, "DOUBLE", description),
        Column(f"{stem}_low", "DOUBLE", "The low end of its 95% interval."),
        Column(f"{stem}_high", "DOUBLE", "The high end; NULL if there is none."),
    ]


@table(
    group="experiments",
    when=lambda s: s.ad_results,
    settings=lambda s: (required(s.ad_results), s.seed),
    columns=[
        Column("variant", "VARCHAR", "The ad's name, or else its ad set's or campaign's."),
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
        *_with_interval("rate", "rate", "Results per impression."),
        *_with_interval("cost_per_result", "cost", "Spend over results."),
        Column("results_change", "DOUBLE", "Against the control: 0.23 is 23% more."),
        Column("reach_change", "DOUBLE", "Against the control."),
        Column("impressions_change", "DOUBLE", "Against the control."),
        *_with_interval("rate_change", "rate_change", "Against the control."),
        *_with_interval("cost_change", "cost_change", "Against the control."),
        Column("p_value", "DOUBLE", "Behind `verdict`: two-sided, with Holm's correction."),
        Column("cost_p_value", "DOUBLE", "The same, behind `cost_verdict`."),
        Column("chance_cheapest", "DOUBLE", "The chance that its true cost per result is the lowest."),
        Column("budget_share", "DOUBLE", "Its suggested share of the next budget."),
        Column("impressions_needed", "BIGINT", "If unclear: how many more it and the control each need to decide."),
        Column("note", "VARCHAR", "Anything odd about its figures."),
    ],
    checks={"totals_agree": "Where the report has a total, its rows add up to it."},
    headline=True,
)
def variant_results(build: Build, section: AdResults, seed: int) -> Outcome:
    """Which ad won, on results per impression and on cost per result, from the ad platform's own report."""
    from adtarget_dagster.experiments.ads import build_results

    return build_results(build, section, seed)


TABLES = declared_in(__name__)
