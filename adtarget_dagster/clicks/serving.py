"""Finding the click model that serves a project."""

from typing import TYPE_CHECKING

from adtarget_dagster.build.plan import Plan
from adtarget_dagster.clicks.logs.layout import LogLayout
from adtarget_dagster.clicks.model.schedule import serving_day
from adtarget_dagster.errors import UserError
from adtarget_dagster.warehouse.manifest import Partition

if TYPE_CHECKING:
    from adtarget_dagster.clicks.model.scoring import ClickScorer

_REMEDY = "Run `adtarget run ctr_model` first."


def serving_partition(plan: Plan) -> Partition:
    """The pinned day's model, or else the latest. While a run trains the next one, the one before still serves."""
    clicks = plan.settings.clicks
    if clicks is None:
        raise UserError(
            f"{plan.project.folder / 'adtarget.toml'} has no [clicks] section. Add one that names your logs."
        )
    stored = [
        partition for partition in plan.project.warehouse.manifests("ctr_model") if partition.day in plan.log_days()
    ]
    if not stored:
        raise UserError(f"No click model has been trained yet. {_REMEDY}")
    partition = (
        Partition("ctr_model", serving_day(clicks.model.pin, plan.log_days())) if clicks.model.pin else max(stored)
    )
    if partition not in stored:
        raise UserError(f"The pinned model of {partition.day} has not been trained yet. {_REMEDY}")
    return partition


def open_scorer(plan: Plan, *, what_if: bool = False, cost_per_click: float | str | None = None) -> "ClickScorer":
    partition, project = serving_partition(plan), plan.project

    from adtarget_dagster.clicks.model import rows, scoring, storage
    from adtarget_dagster.inputs.fields import ReadOptions

    settings, clicks, manifest = plan.settings, plan.settings.clicks, plan.manifest(partition)
    assert clicks and manifest
    model = storage.load(project.warehouse.folder(partition, manifest))
    if model.fields != rows.fields_of(LogLayout.of(clicks)):
        raise UserError(f"The fields in adtarget.toml have changed since the click model was trained. {_REMEDY}")
    options = ReadOptions(
        columns=clicks.columns,
        encoding=clicks.encoding,
        time_format=clicks.time_format,
        timezone=settings.timezone,
        max_set_aside=settings.reading.max_set_aside,
    )
    cost = clicks.model.cost_per_click if cost_per_click is None else cost_per_click
    return scoring.ClickScorer(model, LogLayout.of(clicks), options, settings.compute, cost, what_if)
