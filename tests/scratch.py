"""A project folder for tests to fill, build and query."""

import shutil
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import duckdb
from typer.testing import CliRunner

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

    @property
    def toml(self):
        return (self.folder / "adtarget.toml").read_text()

    def copy_to(self, folder):
        return ScratchProject(shutil.copytree(self.folder, folder, dirs_exist_ok=True))

    def contents(self, inside=""):
        """Every file's bytes, by path."""
        return {path: path.read_bytes() for path in (self.folder / inside).rglob("*") if path.is_file()}

    def files_holding(self, *marks, inside=""):
        return {path.name for path, content in self.contents(inside).items() if any(mark in content for mark in marks)}

    def plan(self):
        return Plan(Project(self.folder), load_settings(self.folder), self.tables)

    def build(self, *names):
        """Bring tables (default: all) up to date without Dagster, and return the partitions that were built."""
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

    def rows(self, sql):
        return self.query(sql).to_numpy().tolist()

    def outcome(self, name, day=None):
        """A table's manifest: summary, figures, checks, plots and so on. By default its last day's."""
        if self._on_demand:
            self.build(name)
        manifests = Project(self.folder).warehouse.manifests(name)
        return manifests[(name, day) if day else max(manifests)]

    def command(self, *words):
        """Call the installed `adtarget`."""
        arguments = [program("adtarget"), *map(str, words), "--project", str(self.folder)]
        return subprocess.run(arguments, cwd=self.folder, capture_output=True, text=True, check=False)

    def invoke(self, *words):
        """Call the command in this process, which is quicker and sees what a test has patched."""
        from adtarget_dagster.cli.main import app

        return CliRunner().invoke(app, [*words, "--project", str(self.folder)])
