"""Bringing partitions up to date, safely beside any number of other runs."""

from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from datetime import date
from typing import Self

from adtarget_dagster.build.commit import build_version
from adtarget_dagster.build.declaration import CALENDAR
from adtarget_dagster.build.plan import Plan
from adtarget_dagster.build.publish import prune_and_publish, remove_files
from adtarget_dagster.errors import UserError
from adtarget_dagster.warehouse.engine import Connect, connect, duckdb_config, reusing
from adtarget_dagster.warehouse.manifest import Manifest, Partition

# A small day cannot keep every core busy, so several are built at once, up to this many input rows in all.
MAX_ROWS_AT_ONCE = 20_000_000


class Watcher:
    """Hears how a run is going. This one says nothing."""

    def __init__(self) -> None:
        self.errors: list[Exception] = []

    def waiting(self) -> None:
        """Another run has the project."""

    def fetching(self, key: str) -> None:
        """An input is being fetched from its database or object store."""

    def planned(self, partitions: Sequence[Partition]) -> None:
        """These partitions are yet to be looked at."""

    def working(self, partition: Partition, doing: str) -> None:
        """A build has started, or says what it is doing."""

    def done(self, partition: Partition, *, built: bool) -> None:
        """A partition is up to date."""


class Refresher:
    """One run's work. Use it as a context manager: the warehouse is published when it ends."""

    def __init__(self, plan: Plan, watcher: Watcher | None = None, connection: Connect | None = None) -> None:
        self.plan, self.watcher = plan, watcher or Watcher()
        self.built: list[Partition] = []
        self._connect = connection or (lambda: connect(duckdb_config(plan.settings.compute)))
        self._cursor, self._opened = self._connect, ExitStack()
        self._seen: set[Partition] = set()

    def __enter__(self) -> Self:
        self._cursor = self._opened.enter_context(reusing(self._connect))
        return self

    def __exit__(self, *_: object) -> None:
        self._opened.close()
        prune_and_publish(self.plan.renewed())

    def refresh(self, name: str, days: Iterable[date] | None = None) -> dict[Partition, Manifest]:
        """Bring a table, or those of its days, up to date, and return their manifests.

        Stale inputs are built first, so a window is right in whatever order a backfill runs its days.
        """
        if CALENDAR in self.plan.with_ancestors([name]):
            self._ensure(Partition(CALENDAR))
        asked = None if days is None else {None, *days}
        partitions = [partition for partition in self.plan.partitions(name) if asked is None or partition.day in asked]
        for partition in partitions:
            self._ensure_inputs(partition)
        self._build_side_by_side(name, [partition for partition in partitions if partition not in self._seen])
        for partition in partitions:
            self._ensure(partition)
        return self.plan.manifests(partitions)

    def _build_side_by_side(self, name: str, partitions: list[Partition]) -> None:
        """Build the stale ones at once if they are small, each with its share of the cores."""
        daily, compute = self.plan.tables[name].daily, self.plan.settings.compute
        if not (daily and daily.side_by_side) or compute.memory_limit or compute.spark_master:
            return
        stale, cores = list(filter(self._is_stale, partitions)), compute.cores
        inputs = (self.plan.manifests(self.plan.sources(partition)).values() for partition in stale)
        rows = max((sum(manifest.rows for manifest in of_day) for of_day in inputs), default=0)
        if (at_once := min(cores, len(stale), MAX_ROWS_AT_ONCE // (rows + 1))) > 1:
            with reusing(self._connect, threads=cores // at_once) as cursor, ThreadPoolExecutor(at_once) as pool:
                list(pool.map(lambda partition: self._ensure(partition, cursor), stale))

    def _is_stale(self, partition: Partition) -> bool:
        return partition.table in self.plan.forced or not self.plan.is_current(partition)

    def _ensure_inputs(self, partition: Partition) -> None:
        for source in self.plan.sources(partition):
            self._ensure(source)

    def _ensure(self, partition: Partition, connection: Connect | None = None) -> None:
        if partition in self._seen:
            return
        self._ensure_inputs(partition)
        # One lock at a time, so that runs cannot deadlock.
        with self.plan.project.warehouse.lock(partition):
            self.plan.reload(partition)
            if stale := self._is_stale(partition):
                self._build(partition, connection or self._cursor)
        self._seen.add(partition)
        self.watcher.done(partition, built=stale)

    def _build(self, partition: Partition, connection: Connect) -> None:
        previous = self.plan.manifest(partition)
        self.watcher.working(partition, "")
        try:
            manifest = self._build_version(partition, connection)
        except Exception as error:
            self.watcher.errors.append(error)
            raise
        if previous:
            remove_files(self.plan.project, set(previous.files) - set(manifest.files))
        self.plan.reload(partition)
        self.built.append(partition)

    def _build_version(self, partition: Partition, connection: Connect) -> Manifest:
        from duckdb import OutOfMemoryException

        try:
            with connection() as db:
                return build_version(self.plan, partition, db, lambda doing: self.watcher.working(partition, doing))
        except OutOfMemoryException:
            raise UserError(
                f"{partition} ran out of memory or of disk to spill to. Raise compute.memory_limit, lower "
                "compute.threads, or free some disk."
            ) from None
