"""What a table's build function works with."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from adtarget_dagster.project import Project
from adtarget_dagster.settings import Settings
from adtarget_dagster.settings.base import FileSection
from adtarget_dagster.warehouse.engine import DuckDBEngine, Engine, Schema, select_rows, sql_paths
from adtarget_dagster.warehouse.manifest import Manifest, Partition
from adtarget_dagster.warehouse.sql import Query
from adtarget_dagster.warehouse.store import SET_ASIDE_FILE, link

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

    from adtarget_dagster.inputs.fields import Field, ReadOptions
    from adtarget_dagster.inputs.table import ReadReport


class StoredInput(NamedTuple):
    """The partitions of an input table that a build reads."""

    schema: Schema
    manifests: Mapping[Partition, Manifest]


class Build:
    """One partition being built: its inputs as views, and a folder that becomes current only if all goes well."""

    stored = "stored"
    """The view of what `store` wrote."""

    def __init__(
        self,
        project: Project,
        partition: Partition,
        db: "DuckDBPyConnection",
        *,
        settings: Settings,
        schema: Schema,
        inputs: Mapping[str, StoredInput],
        log_days: list[date],
        code_version: str,
        distributed: bool,
        folder: Path,
        scratch: Path,
        progress: Callable[[str], None],
    ) -> None:
        self.project, self.partition, self.db, self.schema = project, partition, db, schema
        self.log_days, self.code_version = log_days, code_version
        self.folder, self.scratch, self.progress = folder, scratch, progress
        self.compute = settings.compute  # it changes how fast a result comes, and never the result
        self.rows: int | None = None
        self.rows_set_aside: Counter[str] = Counter()
        self._spark_master = settings.compute.spark_master if distributed else None
        self._timezone, self._max_set_aside = settings.timezone, settings.reading.max_set_aside
        self._inputs = inputs
        self._local = DuckDBEngine(db)
        self._attach_inputs(self._local)

    @property
    def day(self) -> date:
        assert self.partition.day, f"{self.partition.table} is not daily"
        return self.partition.day

    @cached_property
    def engine(self) -> Engine:
        """Spark for a distributed table where that is configured, else `db`."""
        if not self._spark_master:
            return self._local
        from adtarget_dagster.warehouse.spark import SparkEngine

        engine = SparkEngine(self._spark_master, self.scratch)
        self._attach_inputs(engine)
        return engine

    def has(self, name: str) -> bool:
        """Is this input configured?"""
        return name in self._inputs

    def days_of(self, name: str) -> list[date]:
        """The days that a daily input's view holds."""
        return [partition.day for partition in self._inputs[name].manifests if partition.day]

    def files_of(self, name: str, day: date | None = None) -> list[Path]:
        """An input's Parquet files, or those of one of its days."""
        stored = [each for each in self._inputs[name].manifests.items() if day in (None, each[0].day)]
        return [file for each in stored for file in self.project.warehouse.parquet(*each)]

    def folder_of(self, name: str, day: date | None = None) -> Path:
        """An input's folder, with the extra files that its build saved. Of a daily input, by default the last."""
        return self.project.warehouse.folder(*self._input(name, day))

    def input_manifests(self) -> dict[Partition, Manifest]:
        """A build function may use these only if its table is declared with `reads_outcomes`."""
        return {partition: manifest for each in self._inputs.values() for partition, manifest in each.manifests.items()}

    def fetch_one(self, sql: Query | str) -> tuple[Any, ...]:
        """The only row of a query on `db`."""
        [row] = self.db.execute(sql.text if isinstance(sql, Query) else sql).fetchall()
        return row

    def store(self, rows: Any) -> int:
        """Store a Query, SQL text, DuckDB relation, DataFrame or Arrow table, and return its row count."""
        if isinstance(rows, Query):
            engine, source = self.engine, rows
        elif isinstance(rows, str):
            engine, source = self._local, Query(self.partition.table, rows)
        else:
            self.db.register("rows_to_store", rows)
            engine, source = self._local, Query(self.partition.table, "select * from rows_to_store")
        engine.write(source, self.schema, self.folder)
        return self._note_stored({engine, self._local})

    def store_rows(self, rows: Iterable[Mapping[str, Any] | Sequence[Any]]) -> int:
        """Store a few rows, each by column name or in the columns' order."""
        return self.store(select_rows(rows, self.schema))

    def store_files(self, files: Sequence[Path]) -> int:
        """Adopt Parquet files that have the declared columns and never change."""
        for number, file in enumerate(files):
            link(file, self.folder / f"part-{number:05}.parquet")
        return self._note_stored({self._local})

    def reuse(self, name: str) -> bool:
        """Take over an extra file from the version being replaced. Its name must change whenever its content would."""
        warehouse = self.project.warehouse
        previous = warehouse.manifest(self.partition)
        if previous and (file := warehouse.folder(self.partition, previous) / name).exists():
            link(file, self.folder / name)
        return (self.folder / name).exists()

    def stored_files(self) -> list[Path]:
        return sorted(self.folder.glob("part-*.parquet"))

    def read(
        self, path: Path, fields: Sequence["Field"], *, into: str, section: FileSection | None = None, **options: Any
    ) -> "ReadReport":
        """Read a user's file into the temporary table `into`, keeping its unreadable rows aside."""
        from adtarget_dagster.inputs.table import read_table

        self.progress(f"reading {path.name}")
        reading = read_table(self.db, path, fields, into=into, options=self.read_options(section, **options))
        self.set_aside(self.project.name_of(path), reading.set_aside)
        return reading

    def read_options(self, section: FileSection | None = None, **options: Any) -> "ReadOptions":
        from adtarget_dagster.inputs.fields import ReadOptions

        defaults: dict[str, Any] = {
            "timezone": self._timezone,
            "max_set_aside": self._max_set_aside,
            "erased": self.project.erased,
            "scratch": self.scratch,
        }
        of_section: dict[str, Any] = {"columns": section.columns, "encoding": section.encoding} if section else {}
        return ReadOptions(**defaults | of_section | options)

    def set_aside(self, file: str, rows: Iterable[tuple[int, str, str]]) -> None:
        """Keep unreadable rows, as (line, reason, text), for the warehouse's `set_aside` table."""
        for_file = {"asset": self.partition.table, "file": file}
        if lines := [json.dumps(for_file | {"line": line, "reason": why, "text": text}) for line, why, text in rows]:
            with (self.folder / SET_ASIDE_FILE).open("a", encoding="utf-8") as kept:
                kept.write("\n".join(lines) + "\n")
            self.rows_set_aside[file] += len(lines)

    def _input(self, name: str, day: date | None) -> tuple[Partition, Manifest]:
        partition = Partition(name, day) if day else max(self._inputs[name].manifests)
        return partition, self._inputs[name].manifests[partition]

    def _attach_inputs(self, engine: Engine) -> None:
        for name in self._inputs:
            engine.attach(name, self.files_of(name), self._inputs[name].schema)

    def _note_stored(self, engines: set[Engine]) -> int:
        files = self.stored_files()
        for engine in engines:
            engine.attach(self.stored, files, self.schema)
        count = f"select sum(num_rows) from parquet_file_metadata({sql_paths(files)})"
        self.rows = int(self.db.execute(count).fetchall()[0][0]) if files else 0
        return self.rows
