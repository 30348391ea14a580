"""What the app tells of an audience that is being tried."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from adtarget_dagster import charts
from adtarget_dagster.app.choices import Attribute, Kind, read_attributes, read_traits
from adtarget_dagster.audiences.barring import REASONS
from adtarget_dagster.customers.money import currency_of
from adtarget_dagster.preview import DryRun, Preview
from adtarget_dagster.warehouse.engine import DuckDBEngine
from adtarget_dagster.warehouse.manifest import Partition
from adtarget_dagster.warehouse.sql import query

_SAMPLES, _TRAITS, _TRAITS_A_COLUMN, _POINTS = 6, 6, 2, 40
_MIN_EFFECT, _MIN_Z = 0.2, 3  # a smaller difference is dull, or may be chance
_CHECKED = ("briefs", "members", "member_clicks")  # their checks are about the campaign itself
_FORECASTS = ("p_purchase", "expected_orders", "expected_spend")  # the members are chosen by these


class Trait(NamedTuple):
    label: str
    members: float
    everyone: float
    style: str  # rate, money or about
    effect: float  # Cohen's h or d


class Curve(NamedTuple):
    """What is expected of the first so many members."""

    measure: str
    points: list[tuple[float, float]]

    def svg(self, other: "Curve | None" = None) -> str:
        """With another's of the same measure, so that two plots side by side have one scale."""
        series = [charts.Series("", self.points)]
        if other and other.measure == self.measure:
            series.append(charts.Series("The other audience", other.points, charts.MUTED, "dashes"))
        people = charts.Axis("People, the best first, with any hold-out", unit=1)
        return charts.curves(series, people, charts.Axis(self.measure))


@dataclass(frozen=True)
class Insights:
    preview: Preview
    barred: Mapping[str, int]  # how many may not be advertised to, by the reason in words
    traits: Sequence[Trait]
    curves: Mapping[str, Curve]  # by title
    warnings: Sequence[str]
    currency: str | None = None  # of the orders

    @property
    def plan(self) -> dict[str, Any]:
        return self.preview.plan

    @property
    def samples(self) -> list[dict[str, Any]]:
        """From the first to the last. They have no id, since an id may be an address or a number."""
        members = self.preview.members
        places = np.linspace(0, len(members) - 1, min(len(members), _SAMPLES)).round().astype(int)
        return members.iloc[places][["rank", "reason"]].to_dict("records")

    def shared_with(self, other: "Insights") -> int:
        return len(set(self.preview.members.user_id).intersection(other.preview.members.user_id))


def insights_of(dry_run: DryRun) -> Insights:
    preview, name = dry_run.preview(), dry_run.campaign.name
    manifests = dry_run.plan.manifests(
        Partition(table) for table in ("eligibility", *_CHECKED) if table in dry_run.plan.tables
    )
    figures = manifests.pop(Partition("eligibility")).figures
    barred = {words: figures[reason] for reason, words in REASONS.items() if figures.get(reason)}
    warnings = [check.detail for manifest in manifests.values() for check in manifest.checks if not check.passed]
    if preview.members.empty:
        return Insights(preview, barred, [], {}, warnings)
    dry_run.has("people")
    attributes = read_attributes(dry_run.plan)
    kinds = {
        column: each.kind for column, each in attributes.items() if each.kind != "date" and column not in _FORECASTS
    }
    columns = [*kinds, *{"p_purchase"} & attributes.keys()]
    DuckDBEngine(dry_run.db).stage("members_known", query("app/members_known", campaign=name, columns=columns))
    traits = sorted(_traits(dry_run, attributes, kinds, len(preview.members)), key=lambda trait: -trait.effect)
    currency = (dry_run.has("order_lines") and currency_of(dry_run.db)) or dry_run.plan.settings.currency
    return Insights(preview, barred, traits[:_TRAITS], dict(_curves(dry_run, preview)), warnings, currency)


def _traits(
    dry_run: DryRun, attributes: Mapping[str, Attribute], kinds: Mapping[str, Kind], members: int
) -> Iterator[Trait]:
    found: dict[str, list[Trait]] = {column: [] for column in kinds}
    for column, value, mean, _ in read_traits(dry_run.db, "members_known", kinds):
        attribute = attributes[column]
        if value in attribute.shares:
            usual = attribute.shares[value]
            effect = 2 * (math.asin(math.sqrt(mean)) - math.asin(math.sqrt(usual)))
            found[column].append(Trait(f"{attribute.label}: {value}", mean, usual, "rate", effect))
        elif attribute.spread and attribute.mean is not None:
            effect = abs(mean - attribute.mean) / attribute.spread
            style = "money" if column == "spend" else "about"
            found[column].append(Trait(f"{attribute.label}, on average", mean, attribute.mean, style, effect))
    least = max(_MIN_EFFECT, _MIN_Z / math.sqrt(members))
    for traits in found.values():
        yield from sorted((each for each in traits if each.effect >= least), key=lambda each: -each.effect)[
            :_TRAITS_A_COLUMN
        ]


def _curves(dry_run: DryRun, preview: Preview) -> Iterator[tuple[str, Curve]]:
    members, campaign, settings = preview.members, dry_run.campaign, dry_run.plan.settings
    if settings.orders and preview.plan["expected_buyers"] is not None:
        days = f"in {settings.orders.horizon_days} days, without ads"
        if campaign.is_about_items and campaign.uses_orders(bool(settings.social)):
            yield "Expected buyers", _curve(members.score.to_numpy(), f"Buyers of these items {days}")
        else:
            chances = dry_run.db.sql(query("app/buying_chances", campaign=campaign.name).text).fetchnumpy()["chance"]
            yield "Expected buyers", _curve(chances, f"Buyers of anything {days}")
    if (usual := preview.plan["predicted_ctr"]) is not None:  # it stands in for those whom the logs do not know
        yield (
            "Expected clicks",
            _curve(members.predicted_ctr.fillna(usual).to_numpy(), "Clicks, if each sees the ad once"),
        )


def _curve(chances: np.ndarray, measure: str) -> Curve:
    sizes = np.unique(np.linspace(0, len(chances), _POINTS).round().astype(int))
    totals = np.r_[0, chances.cumsum()][sizes]
    return Curve(measure, list(zip(sizes.tolist(), totals.tolist(), strict=True)))
