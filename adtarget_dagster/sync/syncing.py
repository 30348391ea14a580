"""One sync: removals from every list, then additions, then telling the ledger what the platforms have confirmed."""

import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from duckdb import DuckDBPyConnection
from filelock import FileLock

from adtarget_dagster.audiences.ledger import Ledger, open_ledger
from adtarget_dagster.audiences.sensitive import refused_campaigns
from adtarget_dagster.build.plan import Plan
from adtarget_dagster.build.publish import is_current
from adtarget_dagster.build.refresh import Refresher
from adtarget_dagster.errors import UserError
from adtarget_dagster.inputs.copies import require_fetched
from adtarget_dagster.platforms import open_client
from adtarget_dagster.platforms.client import Client, PlatformError
from adtarget_dagster.project import Project
from adtarget_dagster.settings.accounts import AdAccount
from adtarget_dagster.sync.lists import ListSync, SyncContext
from adtarget_dagster.sync.record import SyncedList, SyncRecord
from adtarget_dagster.sync.schedule import inputs_digest, next_sync
from adtarget_dagster.sync.status import LastSync, ListStatus
from adtarget_dagster.warehouse.engine import DuckDBEngine, connect, duckdb_config
from adtarget_dagster.warehouse.manifest import Partition
from adtarget_dagster.warehouse.sql import query
from adtarget_dagster.warehouse.store import link

MEMORY_LIMIT = "450MB"  # unless [compute] sets one. Beyond it, DuckDB uses the disk

_READ = ("contacts", "customers", "eligibility", "identities", "sensitive_topics")
_OUTDATED = "The exports are out of date, so nobody is added until a run builds them again."


class Approval(NamedTuple):
    """A person's consent to large changes."""

    campaigns: Sequence[str] | None = ()  # None for all
    version: int | None = None  # of the lists that they were shown; None for whichever is current

    def covers(self, campaign: str, version: int) -> bool:
        return (self.campaigns is None or campaign in self.campaigns) and self.version in (None, version)


class SyncResult(NamedTuple):
    version: int
    lists: list[ListStatus]
    is_superseded: bool = False  # the lists changed meanwhile


def sync_lists(
    plan: Plan, approval: Approval, *, dry_run: bool, cannot_add: str | None, progress: Callable[[str], None]
) -> SyncResult:
    """The project must have just been safeguarded, so that nobody who is barred is in the ledger's lists."""
    project = plan.project
    with _lock(project), _connect(plan) as db:
        record, before = SyncRecord(project), inputs_digest(plan)
        with open_ledger(project, db) as ledger:
            plan = plan.renewed()
            version, cannot_add = ledger.head.version, cannot_add or _why_not_add(plan, ledger)
            exported = {(size.campaign, size.platform.name) for size in ledger.sizes()}
            topics = _snapshot(plan, db, ledger)
        context = SyncContext(plan, version, db, record, _scratch(project), cannot_add, progress)
        lists = [
            ListSync(context, synced, topic, is_approved=approval.covers(synced.campaign, version))
            for synced, topic in _lists(plan, record, exported, topics)
        ]
        if dry_run:
            return SyncResult(version, [each.preview() for each in lists])
        for each in lists:
            each.record_approval()
        _send(lists)
        finished = {each: each.finish() for each in lists}
        record.save()
        current = _current_tables(plan)
        _confirm(plan, db, lists)
        record.save()
        statuses = [status for each, status in finished.items() if _is_worth_showing(each.synced, status)]
        next_sync(LastSync.load(project), before, statuses, record, time.time()).save(project)
        is_superseded = context.is_superseded()
    _refresh(plan, current)
    return SyncResult(version, statuses, is_superseded)


def abandon_account(project: Project, account: str) -> None:
    """Drop the record of an account's lists, for one that can no longer be reached."""
    with _lock(project):
        record = SyncRecord(project)
        if account not in (known := sorted({each.account for each in record.lists})):
            raise UserError(f"Nothing was synced to the account {account}. There are: {', '.join(known) or 'none'}.")
        record.lists = [each for each in record.lists if each.account != account]
        record.save()
        last = LastSync.load(project)
        last._replace(lists=tuple(each for each in last.lists if each.account != account)).save(project)


def _scratch(project: Project) -> Path:
    return project.state / "sync" / "scratch"


def _lock(project: Project) -> FileLock:
    return FileLock(project.state / "sync" / "lock")


@contextmanager
def _connect(plan: Plan) -> Iterator[DuckDBPyConnection]:
    scratch = _scratch(plan.project)
    shutil.rmtree(scratch, ignore_errors=True)  # a killed sync's
    scratch.mkdir(parents=True)
    try:
        with connect(_config(plan) | {"temp_directory": str(scratch / "spill")}) as db:
            yield db
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _config(plan: Plan) -> dict[str, str]:
    # Each thread needs memory of its own.
    return {"memory_limit": MEMORY_LIMIT, "threads": "2"} | duckdb_config(plan.settings.compute)


def _why_not_add(plan: Plan, ledger: Ledger) -> str | None:
    try:
        require_fetched(plan.project.folder)
    except UserError as error:
        return str(error)
    return None if is_current(plan, "exports") and ledger.head.version not in ledger.head.removals_only else _OUTDATED


def _snapshot(plan: Plan, db: DuckDBPyConnection, ledger: Ledger) -> dict[str, str]:
    """Link the files that a run could replace during the sync, and return the topic of each list that is wanted."""
    project, engine = plan.project, DuckDBEngine(db)
    for name in _READ:
        manifest = plan.manifest(Partition(name)) if name in plan.tables else None
        files = project.warehouse.parquet(Partition(name), manifest) if manifest else []
        links = [_scratch(project) / f"{name}-{file.name}" for file in files]
        for file, linked in zip(files, links, strict=True):
            link(file, linked)
        engine.attach(name, links, plan.declared[name].stored_schema(plan.settings))
    ledger.link_lists("listed", _scratch(project) / "listed.parquet")
    engine.stage("held_out", query("sync/held_out"))
    refused = refused_campaigns(db)
    wanted = [each for each in plan.settings.campaigns if "exports" in plan.tables and each.name not in refused]
    return {name: topic for each in wanted for name, topic in each.lists.items()}


def _lists(
    plan: Plan, record: SyncRecord, exported: set[tuple[str, str]], topics: dict[str, str]
) -> Iterator[tuple[SyncedList, str | None]]:
    """Those on record and those newly exported. One in an account that the settings no longer name is not wanted."""
    destinations = plan.settings.destinations.given
    for platform, destination in destinations.items():
        known = {
            each.campaign for each in record.lists if (each.platform, each.account) == (platform, destination.account)
        }
        new = sorted({campaign for campaign, name in exported if name == platform} - known)
        record.lists += [SyncedList(platform, destination.account, campaign) for campaign in new]
    for each in record.lists:
        topic, is_exported = None, False
        if (account := destinations.get(each.platform)) and account.account == each.account:
            topic, is_exported = topics.get(each.campaign), (each.campaign, each.platform) in exported
            each.access = account.model_dump(include=set(AdAccount.model_fields))
            if not each.remote_id and not each.approved:
                is_campaign = any(campaign.name == each.campaign for campaign in plan.settings.campaigns)
                each.with_values = is_campaign and getattr(account, "value_based", False)
        if topic or is_exported or each.batches or each.approved:
            yield each, topic


def _send(lists: Sequence[ListSync]) -> None:
    """One list's failure holds up no other, unless it is the account that cannot be reached."""
    clients: dict[tuple[str, str], Client] = {}
    unreachable: dict[tuple[str, str], str] = {}
    with ExitStack() as at_end:
        for step in (ListSync.remove, ListSync.add):
            for each in (each for each in lists if not each.error):
                key = each.synced.platform, each.synced.account
                if key not in clients:
                    account = AdAccount(**{name: value for name, value in each.synced.access.items() if value})
                    clients[key] = at_end.enter_context(closing(open_client(each.synced.platform, account)))
                try:
                    if not (error := unreachable.get(key)):
                        step(each, clients[key])
                except PlatformError as failure:
                    error = str(failure)
                    if failure.fault in ("unauthorized", "throttled"):
                        unreachable[key] = error
                each.error = error


def _confirm(plan: Plan, db: DuckDBPyConnection, lists: Sequence[ListSync]) -> None:
    """This settles the removal lists, and starts the clock of the members' experiment."""
    # While the exports are locked, no sensor withdraws them for the staleness that this causes.
    with plan.project.warehouse.lock(Partition("exports")), open_ledger(plan.project, db) as ledger:
        for each in lists:
            campaign, platform = each.synced.campaign, each.platform
            for version, sent_at in each.take_confirmed():
                confirmed = ledger.head.confirmed_version(campaign, platform.name)
                if each.is_configured and confirmed < version <= ledger.head.version:
                    ledger.confirm(campaign, [platform], version, datetime.fromtimestamp(sent_at, UTC))


def _is_worth_showing(synced: SyncedList, status: ListStatus) -> bool:
    return bool(status.people or status.removed or synced.batches or status.state != "synced")


def _current_tables(plan: Plan) -> list[str]:
    with suppress(UserError):
        outdated = {partition.table for partition in plan.renewed().outdated()}
        return [name for name in plan.tables if name not in outdated]
    return []


def _refresh(plan: Plan, names: Sequence[str]) -> None:
    """Redo the tables that only this sync made stale. Stale exports would be withdrawn."""
    config = _config(plan) | {"temp_directory": str(plan.project.state / "sync" / "spill")}
    with Refresher(plan.renewed(), connection=lambda: connect(config)) as refresher:
        for name in sorted({"sync_status", *names} & plan.tables.keys(), key=lambda name: name != "exports"):
            with suppress(UserError):  # a file has changed meanwhile, and the next run will say so
                refresher.refresh(name)
