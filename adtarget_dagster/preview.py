"""Trying a campaign: the code of a run, on tables that are thrown away. No list, arm or removal changes."""

import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from adtarget_dagster.build.plan import Plan
from adtarget_dagster.build.refresh import Refresher, Watcher
from adtarget_dagster.errors import UserError
from adtarget_dagster.project import Project
from adtarget_dagster.settings import Settings, validate_settings
from adtarget_dagster.settings.campaigns import SOURCES, Campaign, choosing_order, chosen_before
from adtarget_dagster.warehouse.engine import DuckDBEngine, connect
from adtarget_dagster.warehouse.manifest import Manifest, Partition
from adtarget_dagster.warehouse.sql import query, quote_value
from adtarget_dagster.warehouse.store import Warehouse

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Preview:
    """What a run would choose."""

    plan: dict[str, Any]
    """The campaign's row of `campaign_plans`."""
    members: "pd.DataFrame"
    """Its rows of `audiences`."""
    items: list[str]
    """The items that it stands for, the closest first."""
    overlap: dict[str, int]
    """How many of the members are in each audience that the last run stored."""


def try_campaign(plan: Plan, name: str, changes: Mapping[str, Any], watcher: Watcher | None = None) -> Preview:
    """Try a campaign with some keys changed, or a new one. A value of None removes a key."""
    settings = _with_campaign(plan, name, changes)
    with _scratch_project(plan.project) as project, connect() as db:
        trial = Plan(project, settings, plan.declared.values())
        if "campaign_plans" not in trial.tables:
            raise UserError(f"'{name}' has nobody to choose from. Add an [orders] or a [social] section.")
        Refresher(trial, watcher).refresh("campaign_plans")  # never entered, so nothing is published

        def attach(source: Project, table: str, view: str) -> bool:
            manifest = source.warehouse.manifest(Partition(table))
            if manifest:
                DuckDBEngine(db).attach(view, source.warehouse.parquet(Partition(table), manifest), manifest.schema)
            return bool(manifest)

        def rows(table: str) -> Any:
            attach(project, table, table)
            return db.table(table).filter(f"campaign = {quote_value(name)}")

        items = rows("campaign_items").select("item").fetchall() if "campaign_items" in trial.tables else []
        members, overlap = rows("audiences").df(), []
        if attach(plan.project, "audiences", "stored_audiences"):
            overlap = db.execute(query("audiences/preview_overlap", campaign=name).text).fetchall()
        [row] = rows("campaign_plans").to_arrow_table().to_pylist()
        return Preview(row, members, [item for (item,) in items], dict(overlap))


def _with_campaign(plan: Plan, name: str, changes: Mapping[str, Any]) -> Settings:
    """The settings with only this campaign, and those that must choose before it."""
    campaigns: dict[str, Campaign | dict[str, Any]] = {each.name: each for each in plan.settings.campaigns}
    current = next((each for each in plan.settings.campaigns if each.name == name), None)
    if not current and not changes:
        known = ", ".join(campaigns) or "none"
        raise UserError(f"There is no campaign '{name}'. Give settings to try a new one, or name one of: {known}.")
    keys = {key: getattr(current, key) for key in current.model_fields_set} if current else {}
    if any(changes.get(source) is not None for source in SOURCES):
        keys = {key: value for key, value in keys.items() if key not in SOURCES}
    campaigns[name] = {key: value for key, value in {**keys, **changes, "name": name}.items() if value is not None}
    given = {Settings.model_fields[key].alias or key: value for key, value in plan.settings}
    settings = validate_settings(given | {"campaigns": list(campaigns.values())}, plan.project.folder)
    needed = {name}
    for each in reversed(choosing_order(settings.campaigns)):
        if each.name in needed:
            needed.update(chosen_before(each, settings.campaigns))
    kept = [each for each in settings.campaigns if each.name in needed]
    return settings.model_copy(update={"campaigns": kept, "copy_endpoint": None})  # a trial asks no language model


class _Overlay(Warehouse):
    """Reads another warehouse's tables until it has built its own."""

    def __init__(self, folder: Path, base: Warehouse) -> None:
        super().__init__(folder)
        self._base = base

    def manifest(self, partition: Partition) -> Manifest | None:
        base = self._base.manifest(partition)  # its files in the project must outlive a rebuild here
        return super().manifest(partition) or (replace(base, files=[]) if base else None)

    def folder(self, partition: Partition, manifest: Manifest) -> Path:
        own = super().folder(partition, manifest)
        return own if own.exists() else self._base.folder(partition, manifest)

    def _retire(self, partition: Partition, manifest: Manifest | None) -> None:
        """What it replaces is still the other's current version."""


@contextmanager
def _scratch_project(project: Project) -> Iterator[Project]:
    """Its tables lie in a draft folder, which a run or an erasure clears away if this process is killed."""
    drafts = Partition("preview")
    with project.warehouse.lock(drafts):
        folder, scratch = project.warehouse.new_folder(drafts), copy(project)
        scratch.warehouse = _Overlay(folder, project.warehouse)
        scratch.ad_sheets = folder / "exports"
        try:
            yield scratch
        finally:
            shutil.rmtree(folder)
