"""What the report needs to know besides the tables. It is stale whenever any of this changes."""

from typing import NamedTuple

from adtarget_dagster.audiences.list_files import ListFiles
from adtarget_dagster.audiences.platforms import PLATFORMS
from adtarget_dagster.project import Project
from adtarget_dagster.settings import Settings
from adtarget_dagster.sync.status import LastSync, ListStatus


class Setup(NamedTuple):
    timezone: str
    currency: str | None
    lists: list[str]  # the campaigns' names, and those of their exclusion lists
    costs_per_click: dict[str, float | None]
    horizon_days: int | None
    budget: float | None
    budget_currency: str | None
    accounts: dict[str, str]  # that are synced, by their platform's title


class RemovalList(NamedTuple):
    campaign: str
    platform: str
    file: str


class Deliveries(NamedTuple):
    """Read from the project, since removals outlive the settings that `exports` and `sync_status` need."""

    removals: list[RemovalList]
    synced: tuple[ListStatus, ...]


def setup_of(settings: Settings) -> Setup:
    budget, destinations = settings.budget, settings.destinations.given
    return Setup(
        timezone=settings.timezone,
        currency=settings.currency,
        lists=[name for each in settings.campaigns for name in each.lists],
        costs_per_click={each.name: each.cost_per_click for each in settings.campaigns},
        horizon_days=settings.orders.horizon_days if settings.orders else None,
        budget=budget.total if budget else None,
        budget_currency=budget.currency.upper() if budget and budget.currency else None,
        accounts={each.title: destinations[each.name].account for each in PLATFORMS if each.name in destinations},
    )


def deliveries(project: Project) -> Deliveries:
    files = ListFiles(project.folder)
    removals = [
        RemovalList(folder.parent.name, platform.title, project.name_of(file))
        for folder in sorted(files.folder.glob("*/remove"))
        for platform in PLATFORMS
        if (file := files.removal_file(folder.parent.name, platform)).exists()
    ]
    return Deliveries(removals, LastSync.load(project).lists)
