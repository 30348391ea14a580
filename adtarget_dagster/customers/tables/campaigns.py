"""The campaigns that are drawn from the orders."""

from pathlib import Path

from adtarget_dagster.build import Build, Column, Outcome, required, table
from adtarget_dagster.customers import RANKER_INPUTS
from adtarget_dagster.customers.tables.items import ITEM_COLUMNS, SENSITIVE
from adtarget_dagster.settings import Settings
from adtarget_dagster.settings.campaigns import Campaign
from adtarget_dagster.settings.language import ModelSource

_RANKING_KEYS = {"name", "items", "text", "file", "seed_users", "prospects", "k", "allow_sensitive"}


def drawn_from_orders(settings: Settings) -> list[Campaign]:
    return [each for each in settings.campaigns if settings.orders and each.uses_orders(bool(settings.social))]


def _wishes(settings: Settings) -> list[tuple[str, list[str] | str | Path]]:
    campaigns = drawn_from_orders(settings)
    return [(each.name, wish) for each in campaigns if (wish := each.items or each.text or each.file)]


@table(
    when=_wishes,
    inputs=["items"],
    settings=lambda s: (_wishes(s), s.language.source),
    columns=[
        Column("campaign", "VARCHAR", "The campaign's name."),
        *ITEM_COLUMNS,
        Column("match", "DOUBLE", "1 if the campaign names it, else how close its name is to the brief."),
        SENSITIVE,
    ],
)
def campaign_items(build: Build, wishes: list[tuple[str, list[str] | str | Path]], model: ModelSource) -> Outcome:
    """The items that each campaign's `items` or brief stands for."""
    from adtarget_dagster.customers.items import store_campaign_items

    return store_campaign_items(build, wishes, model)


@table(
    when=lambda s: s.orders,
    inputs=[*RANKER_INPUTS, "customer_windows", "contacts", "identities"],
    settings=lambda s: (
        [Campaign.model_construct(**each.model_dump(include=_RANKING_KEYS)) for each in drawn_from_orders(s)],
        required(s.orders).horizon_days,
    ),
    columns=[
        Column("campaign", "VARCHAR", "The campaign, or NULL for the forecasts of all customers."),
        Column("measure", "VARCHAR", "What is counted: buyers, new buyers, spend, orders or hidden seed users."),
        Column("method", "VARCHAR", "The model or its forecast, BG/NBD, or a simple sort."),
        Column("serves", "BOOLEAN", "Whether this method is the one in use."),
        Column("customers", "BIGINT", "The customers who were ranked. Of a large shop, a sample."),
        Column("listed", "BIGINT", "The top of the ranking: a tenth, or the share that the campaign's k is."),
        Column("found", "DOUBLE", "The measure among them."),
        Column("total", "DOUBLE", "The measure among all who were ranked."),
        Column("lift", "DOUBLE", "How many times more that is than a random list's."),
        Column("predicted", "DOUBLE", "The total that the method expected, if it gives chances."),
        Column("log_loss", "DOUBLE", "The log loss of those chances. Lower is better."),
        Column("enough_evidence", "BOOLEAN", "False if under 30 people count, so that differences are mostly chance."),
        Column("first_day", "DATE", "The period's first day. The methods knew nothing from then on."),
        Column("last_day", "DATE", "Its last day."),
    ],
)
def customer_quality(build: Build, campaigns: list[Campaign], horizon: int) -> Outcome:
    """How the forecasts and each campaign's ranking did in the latest horizon, beside BG/NBD and simple sorts."""
    from adtarget_dagster.customers.quality import store_quality

    return store_quality(build, campaigns, horizon)
