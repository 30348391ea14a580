"""Trying a campaign: the code of a run, on tables that are thrown away. No list, arm or removal changes."""

from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Any

from adtarget_dagster.build.plan import Plan
from adtarget_dagster.build.refresh import Refresher
from adtarget_dagster.drafts import DRAFTS, Draft
from adtarget_dagster.errors import UserError
from adtarget_dagster.project import Project
from adtarget_dagster.settings import Settings, validate_settings
from adtarget_dagster.settings.campaigns import SOURCES, Campaign, choosing_order, chosen_before
from adtarget_dagster.warehouse.engine import connect, create_view, duckdb_config, reusing
from adtarget_dagster.warehouse.manifest import Partition
from adtarget_dagster.warehouse.sql import query, quote_value

if TYPE_CHECKING:
    import pandas as pd
    from duckdb import DuckDBPyConnection, DuckDBPyRelation

# Writing ads is slow, and decides nothing unless the audience is that of an ad.
_AD_TABLES = ("customer_segments", "survey_segments", "survey_answers", "ad_variants")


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


class DryRun:
    """One campaign's tables, as a run would build them."""

    def __init__(self, refresher: Refresher, name: str, project: Project, db: "DuckDBPyConnection") -> None:
        self.plan, self.db, self._refresher, self._project = refresher.plan, db, refresher, project
        self.campaign = next(each for each in self.plan.settings.campaigns if each.name == name)
        self._attached: set[str] = set()

    def has(self, table: str) -> bool:
        """Is the table configured? If so, it is now up to date, and a view in `db`."""
        if table in self.plan.tables and table not in self._attached:
            self._refresher.refresh(table)
            self._attach(self.plan.project, table, table)
        return table in self._attached

    def rows(self, table: str) -> "DuckDBPyRelation":
        """The campaign's."""
        self.has(table)
        return self.db.table(table).filter(f"campaign = {quote_value(self.campaign.name)}")

    def preview(self) -> Preview:
        members, overlap = self.rows("audiences").df(), []
        items = self.rows("campaign_items").select("item").fetchall() if self.has("campaign_items") else []
        if self._attach(self._project, "audiences", "stored_audiences"):
            overlap = self.db.execute(query("audiences/preview_overlap", campaign=self.campaign.name).text).fetchall()
        [row] = self.rows("campaign_plans").to_arrow_table().to_pylist()
        return Preview(row, members, [item for (item,) in items], dict(overlap))

    def _attach(self, source: Project, table: str, view: str) -> bool:
        if manifest := source.warehouse.manifest(Partition(table)):
            create_view(self.db, view, source.warehouse.select(Partition(table), manifest))
            self._attached.add(view)
        return bool(manifest)


class Previewer:
    """Tries one campaign after another in the same draft, so that each builds only what differs from the last."""

    def __init__(self, folder: Path) -> None:
        self._project = Project(folder)
        self._draft, self._turn = Draft(self._project), Lock()

    @contextmanager
    def dry_run(self, plan: Plan, name: str, changes: Mapping[str, Any]) -> Iterator[DryRun]:
        """Try a campaign with some keys changed, or a new one. A value of None removes a key."""
        settings = _only_with(_with_campaign(plan, name, changes), name)
        needs_ads = any(each.variant for each in settings.campaigns)
        tables = [table for table in plan.declared.values() if needs_ads or table.name not in _AD_TABLES]
        start = partial(connect, duckdb_config(settings.compute))
        with self._turn, self._project.warehouse.lock(DRAFTS), reusing(start) as cursor:
            refresher = Refresher(Plan(self._draft.open(), settings, tables), connection=cursor)
            if "campaign_plans" not in refresher.plan.tables:
                raise UserError(f"'{name}' has nobody to choose from. Add an [orders] or a [social] section.")
            refresher.refresh("campaign_plans")  # it is never entered, so nothing is published
            with cursor() as db:
                yield DryRun(refresher, name, self._project, db)

    def close(self) -> None:
        with self._turn, self._project.warehouse.lock(DRAFTS):
            self._draft.discard()


def try_campaign(plan: Plan, name: str, changes: Mapping[str, Any]) -> Preview:
    with closing(Previewer(plan.project.folder)) as previewer, previewer.dry_run(plan, name, changes) as dry_run:
        return dry_run.preview()


def _with_campaign(plan: Plan, name: str, changes: Mapping[str, Any]) -> Settings:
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
    return validate_settings(given | {"campaigns": list(campaigns.values())}, plan.project.folder)


def _only_with(settings: Settings, name: str) -> Settings:
    """The settings with only this campaign, and those that must choose before it."""
    needed = {name}
    for each in reversed(choosing_order(settings.campaigns)):
        if each.name in needed:
            needed.update(chosen_before(each, settings.campaigns))
    kept = [each for each in settings.campaigns if each.name in needed]
    return settings.model_copy(update={"campaigns": kept, "copy_endpoint": None})  # a dry run asks no language model
