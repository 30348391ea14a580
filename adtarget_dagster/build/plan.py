"""What is out of date. `adtarget run`, the sensors and each asset all ask here."""

from collections.abc import Iterable
from datetime import date
from graphlib import TopologicalSorter
from pathlib import Path

from adtarget_dagster.build.declaration import CALENDAR, Table, Window
from adtarget_dagster.build.fingerprint import input_files, recipe_digest
from adtarget_dagster.errors import UserError, did_you_mean
from adtarget_dagster.project import Project
from adtarget_dagster.settings import Settings
from adtarget_dagster.warehouse.digests import seconds_since_change
from adtarget_dagster.warehouse.files import digest_of
from adtarget_dagster.warehouse.manifest import Manifest, Partition
from adtarget_dagster.warehouse.sql import file_digest


class Plan:
    """The tables that a project's settings call for, set against what is stored.

    Files and manifests are looked at once and remembered, so make a new plan to look again.
    """

    def __init__(self, project: Project, settings: Settings, declared: Iterable[Table]) -> None:
        self.project, self.settings = project, settings
        self.declared = {table.name: table for table in declared}
        wanted = {name: table for name, table in self.declared.items() if table.when(settings)}
        order = TopologicalSorter({name: table.input_names for name, table in wanted.items()}).static_order()
        self.tables = {name: wanted[name] for name in order if name in wanted}
        self.forced: frozenset[str] = frozenset()
        self._manifests: dict[Partition, Manifest | None] = {}
        self._up_to_date: set[Partition] = set()
        self._recipes: dict[str, str] = {}
        self._days: dict[str, list[date]] = {}
        self._sql: dict[str, str | None] = {}

    def renewed(self) -> "Plan":
        return Plan(self.project, self.settings, self.declared.values())

    def force(self, names: Iterable[str]) -> None:
        """Count these tables as outdated, whatever is stored."""
        self.forced = self.forced.union(names)
        self._up_to_date.clear()

    def with_ancestors(self, names: Iterable[str] = ()) -> list[str]:
        """The named tables (default: all) and all that they are made from, inputs first."""
        needed = {self._configured(name) for name in names} or set(self.tables)
        for name in reversed(self.tables):
            if name in needed:
                needed.update(self.tables[name].input_names)
        return [name for name in self.tables if name in needed]

    def manifest(self, partition: Partition) -> Manifest | None:
        if partition not in self._manifests:
            self._manifests[partition] = self.project.warehouse.manifest(partition)
        return self._manifests[partition]

    def manifests(self, partitions: Iterable[Partition]) -> dict[Partition, Manifest]:
        """Of those that are stored."""
        return {partition: manifest for partition in partitions if (manifest := self.manifest(partition))}

    def reload(self, partition: Partition) -> None:
        """Look at a partition again, since this process or another may have built it."""
        self.project.erased.reload()
        self._manifests.pop(partition, None)
        self._up_to_date.clear()
        self._recipes.pop(partition.table, None)
        if partition.table == CALENDAR:
            self._days.clear()

    def log_days(self) -> list[date]:
        calendar = self.manifest(Partition(CALENDAR)) if CALENDAR in self.tables else None
        return sorted(map(date.fromisoformat, calendar.days)) if calendar else []

    def partitions(self, name: str) -> list[Partition]:
        """The partitions that a table should have."""
        daily = self.tables[name].daily
        if not daily:
            return [Partition(name)]
        if name not in self._days:
            log_days = self.log_days()
            self._days[name] = sorted(set(daily.days(self.settings, log_days))) if log_days else []
        return [Partition(name, day) for day in self._days[name]]

    def inputs(self, partition: Partition) -> dict[str, list[Partition]]:
        """The partitions of each configured input that a partition is made from."""
        found = {}
        for source in self.tables[partition.table].inputs:
            name = source if isinstance(source, str) else source.table
            if name not in self.tables:
                continue
            found[name] = self.partitions(name)
            if found[name] and self.tables[name].daily and (partition.day or isinstance(source, Window)):
                window = source if isinstance(source, Window) else Window(name, 0, 0)
                today = partition.day or self.log_days()[-1]
                found[name] = [
                    each for each in found[name] if each.day and window.first <= (each.day - today).days <= window.last
                ]
        return found

    def sources(self, partition: Partition) -> list[Partition]:
        return [source for sources in self.inputs(partition).values() for source in sources]

    def fingerprint(self, partition: Partition) -> str:
        recipe = self._recipes.get(partition.table) or recipe_digest(
            self.project, self.settings, self.tables[partition.table]
        )
        self._recipes[partition.table] = recipe
        return digest_of([recipe, [[source, self._content(source, partition)] for source in self.sources(partition)]])

    def is_current(self, partition: Partition) -> bool:
        """Was the stored version made from today's code, settings and files, and the inputs now stored?"""
        manifest = self.manifest(partition)
        if manifest is None or manifest.fingerprint != self.fingerprint(partition):
            return False
        self._sql |= {file: file_digest(file) for file in manifest.sql.keys() - self._sql.keys()}
        files = [
            *self.project.warehouse.parquet(partition, manifest),
            *(self.project.folder / file for file in manifest.files),
        ]
        return manifest.sql.items() <= self._sql.items() and all(file.exists() for file in files)

    def outdated(self, names: Iterable[str] = ()) -> list[Partition]:
        """The partitions that are stale or may become so once their inputs are redone, inputs first."""
        found: dict[Partition, None] = {}
        for name in self.with_ancestors(names):
            for partition in (each for each in self.partitions(name) if each not in self._up_to_date):
                waits = any(source in found for source in self.sources(partition))
                if waits or name in self.forced or not self.is_current(partition):
                    found[partition] = None
                else:
                    self._up_to_date.add(partition)
        self.project.digest.save()
        return list(found)

    def next_partitions(self, names: Iterable[str] = ()) -> list[Partition]:
        """What to run now: the outdated partitions, less those that must wait for the calendar to give their days."""
        partitions = self.outdated(names)
        if Partition(CALENDAR) not in partitions:
            return partitions
        return [
            partition
            for partition in partitions
            if partition.table == CALENDAR or CALENDAR not in self.with_ancestors([partition.table])
        ]

    def changing_files(self, names: Iterable[str], seconds: float) -> list[Path]:
        """The files behind these tables that changed in the last seconds, and so may still be being written."""
        return sorted(file for file in self._files(names) if file.exists() and seconds_since_change(file) < seconds)

    def digest_files(self, names: Iterable[str]) -> None:
        """Read the files behind these tables now, so that no later plan has to."""
        for file in self._files(names):
            self.project.digest(file)
        self.project.digest.save()

    def _files(self, names: Iterable[str]) -> set[Path]:
        return {file for name in self.with_ancestors(names) for file in input_files(self.settings, self.tables[name])}

    def _content(self, source: Partition, reader: Partition) -> str | None:
        manifest = self.manifest(source)
        if manifest is None:
            return None
        if source.table == CALENDAR and reader.day:
            return manifest.days.get(reader.day.isoformat())
        return manifest.version if self.tables[reader.table].reads_outcomes else manifest.digest

    def _configured(self, name: str) -> str:
        if name in self.tables:
            return name
        if name in self.declared:
            raise UserError(
                f"'{name}' needs settings of the {self.declared[name].group} group that adtarget.toml does not have. "
                f"This project's assets: {', '.join(self.tables) or 'none'}."
            )
        remedy = did_you_mean(name, self.declared, f"This project's assets: {', '.join(self.tables)}.")
        raise UserError(f"There is no asset '{name}'. {remedy}")
