"""Where should the next budget go?"""

from adtarget_dagster.build import Build, Column, Outcome, table
from adtarget_dagster.settings.base import required
from adtarget_dagster.settings.experiments import Budget


@table(
    when=lambda s: s.budget,
    inputs=["experiment_results", "variant_results", "campaign_plans"],
    settings=lambda s: (
        required(s.budget),
        {each.name: each.cost_per_click for each in s.campaigns},
        [each.name for each in s.experiments if each.cost],
    ),
    columns=[
        Column("campaign", "VARCHAR", "A campaign or experiment of the project, or the ad report's campaign."),
        Column("test", "VARCHAR", "For an ad, its test in `variant_results`."),
        Column("variant", "VARCHAR", "The ad, or an experiment's arm. NULL for a whole campaign."),
        Column("amount", "DOUBLE", "The money to give it."),
        Column("usual_spend", "DOUBLE", "What it would get at its pace so far."),
        Column("basis", "VARCHAR", "measured lift, reported results, predicted clicks or none."),
        Column("result_type", "VARCHAR", "What is expected, such as added buyer, purchase or click."),
        Column("expected_results", "DOUBLE", "How many of those the amount should bring."),
        Column("expected_low", "DOUBLE", "The low end of their 95% range."),
        Column("expected_high", "DOUBLE", "The high end."),
        Column("reason", "VARCHAR", "Why it gets this amount."),
    ],
    headline=True,
)
def budget_plan(build: Build, budget: Budget, costs_per_click: dict[str, float | None], costed: list[str]) -> Outcome:
    """Money for each campaign and ad, with the results to expect."""
    from adtarget_dagster.experiments.budget.outcomes import build_plan

    return build_plan(build, budget, costs_per_click, costed)
