"""A project folder for tests to fill, build and query."""

import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import duckdb

from adtarget_dagster.build.plan import Plan
from adtarget_dagster.build.refresh import Refresher
from adtarget_dagster.catalog import TABLES
from adtarget_dagster.project import Project
from adtarget_dagster.safeguard import safeguard, safeguarded
from adtarget_dagster.settings import load_settings


def program(name):
    return str(Path(sys.executable).with_name(name))


class ScratchProject:
    def __init__(self, folder, *, tables=TABLES, world=None, on_demand=False):
        self.folder, self.tables, self.world, self._on_demand = folder, tables, world, on_demand

    def write(self, name, content):
        """Write text, bytes or a DataFrame, and return the path."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str):
            content = content.encode()
        path.write_bytes(content if isinstance(content, bytes) else content.to_csv(index=False).encode())
        return path

    def configure(self, toml):
        self.write("adtarget.toml", dedent(toml))

    def plan(self):
        return Plan(Project(self.folder), load_settings(self.folder), self.tables)

    def build(self, *names):
        """Bring tables (default: all) up to date without Dagster, and return the parts that were built."""
        with Refresher(self.plan()) as refresher:
            for name in refresher.plan.with_ancestors(names):
                refresher.refresh(name)
        return refresher.built

    def run(self, *names):
        """Build as a sensor's run does: the project is safeguarded afterwards, whatever happens."""
        with safeguarded(self.folder):
            self.build(*names)
        safeguard(self.folder)

    def query(self, sql):
        if self._on_demand and (names := duckdb.get_table_names(sql) & self.plan().tables.keys()):
            self.build(*names)
        with duckdb.connect(str(self.folder / "warehouse.duckdb"), read_only=True) as db:
            return db.execute(sql).df()

    def outcome(self, name, day=None):
        """A table's record: summary, figures, checks, plots and so on. Of a daily table, by default the last day's."""
        if self._on_demand:
            self.build(name)
        records = Project(self.folder).warehouse.manifests(name)
        return records[(name, day) if day else max(records)]

    def command(self, *words):
        """Call the installed `adtarget`."""
        arguments = [program("adtarget"), *map(str, words), "--project", str(self.folder)]
        return subprocess.run(arguments, cwd=self.folder, capture_output=True, text=True, check=False)
