"""The record of what was exported, who must be taken off the platforms, each member's arm, and what was uploaded.

It is five Parquet files, which never change, and a head that names them. Replacing the head commits a change whole.
It holds no ids: a member is a token, and is recognised by marks (see sql/audiences/marks.jinja).
Each change to the lists is a new version, so that a confirmation covers only what was really uploaded.
"""

import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING
from uuid import uuid4

from adtarget_dagster.audiences.hash_files import write_hashes
from adtarget_dagster.audiences.ledger_head import Head, format_1_folder, ledger_file, read_head
from adtarget_dagster.audiences.list_files import ListFiles
from adtarget_dagster.audiences.list_writer import ListSize, ListWriter
from adtarget_dagster.audiences.platforms import PLATFORMS, Platform
from adtarget_dagster.errors import UserError
from adtarget_dagster.project import Project
from adtarget_dagster.warehouse.durable import DurableFile, secure
from adtarget_dagster.warehouse.engine import DuckDBEngine, connect, fetch_value
from adtarget_dagster.warehouse.sql import Query, query
from adtarget_dagster.warehouse.store import link

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

# A row has one hash or two, and an absent one is empty. `since` and `until` are versions, and times are in UTC.
_ROW = {"campaign": "VARCHAR", "platform": "VARCHAR", "hash_1": "BLOB", "hash_2": "BLOB", "since": "INTEGER"}
SCHEMAS = {
    "lists": _ROW | {"token": "BIGINT"},
    "remove": _ROW,
    "arms": {"campaign": "VARCHAR", "design": "VARCHAR", "token": "BIGINT", "holdout": "BOOLEAN"}
    | {"since": "INTEGER", "until": "INTEGER", "uploaded_version": "INTEGER", "uploaded_at": "TIMESTAMP"},
    "marks": {"token": "BIGINT", "mark": "BIGINT"},
    "keys": {"token": "BIGINT", "key": "BIGINT"},  # for matching opt-outs only: strangers may share one
}


def restore_removal_files(project: Project) -> None:
    """Write the removal lists again if someone has deleted one that is not confirmed."""
    head = read_head(project)
    if not all((project.folder / file).exists() for file in head.removal_files):
        with connect() as db, open_ledger(project, db) as ledger:
            ledger.publish_removals()


@contextmanager
def open_ledger(project: Project, db: "DuckDBPyConnection") -> Iterator["Ledger"]:
    """Lock the ledger, and show it in `db` as a view for each of `SCHEMAS`, such as ledger_lists."""
    record = ledger_file(project)
    with record.lock:
        yield Ledger(project, db, record)


class Ledger:
    """An open ledger. Each public method commits its change, and then brings the files in exports/ in line."""

    def __init__(self, project: Project, db: "DuckDBPyConnection", record: DurableFile) -> None:
        self._project, self._db, self._engine, self._record = project, db, DuckDBEngine(db), record
        self.files = ListFiles(project.folder)
        self._writer = ListWriter(db, self.files)
        self._sizes: dict[tuple[str, ...], tuple[int, int]] | None = None
        self.head = Head(**record.read() or {})
        for file, digest in self.head.files.values():
            record.verify(project.state / file, digest)
        for table in SCHEMAS:
            self._attach(table)
        if (old := format_1_folder(project)).exists():
            self._migrate(old)

    def sizes(self) -> list[ListSize]:
        """Of each list that has people in it or to be taken off it."""
        if self._sizes is None:
            self._sizes = {row[:2]: row[2:] for row in self._engine.fetch_rows(query("audiences/ledger/sizes"))}
        found = self._sizes
        return [
            ListSize(campaign, platform, *found[campaign, platform.name])
            for campaign in self.head.campaigns
            for platform in PLATFORMS
            if (campaign, platform.name) in found
        ]

    def export(
        self,
        campaigns: Sequence[str],
        source: str,
        *,
        rows: Query,
        keys: Query,
        staged: Mapping[str, Query],
    ) -> None:
        """Make these rows the lists, and put the members' arms on record. `source` is a digest of their inputs.

        `staged` has the tables to make first, in order: member_marks, member_tokens and any that the queries read.
        """
        if source == self.head.source:  # as after a confirmation, when only the files are written again
            self._commit_version(with_lists=True)
            return
        self.head.source = source
        for name, staged_rows in staged.items():
            self._engine.stage(name, staged_rows)
        self._rewrite("arms", query("audiences/ledger/arms", version=self.head.version + 1))
        self._rewrite("marks", query("audiences/ledger/marks"))
        self._rewrite("keys", keys)
        self._replace_lists(rows)
        for name in staged:
            self._engine.drop(name)
        self.head.campaigns = list(dict.fromkeys([*self.head.campaigns, *campaigns]))
        self._commit_version(with_lists=True)

    def take_off(self, leavers: Query, campaigns: Sequence[str], *, erase: bool = False) -> int:
        """Withdraw the lists, and put these people (user_id, detail) and all of any other campaign up for removal.

        Return how many lists got shorter. With `erase`, nothing but the rows to remove is kept of them.
        """
        before = self.sizes()
        self._engine.stage("leavers", leavers)
        self._engine.stage("leaving_tokens", query("audiences/ledger/tokens_of", erase=erase))
        self._replace_lists(query("audiences/ledger/rows_that_stay", campaigns=list(campaigns)))
        for table in ("arms", "marks", "keys") if erase else ():
            self._rewrite(table, Query(table, f"from ledger_{table} anti join leaving_tokens using (token)"))
        after = {(size.campaign, size.platform): size.people for size in self.sizes()}
        shorter = sum(after.get((size.campaign, size.platform), 0) < size.people for size in before)
        self.head.edits += 1
        self.head.source = ""
        self._commit_version(with_lists=False)
        return shorter

    def confirm(
        self,
        campaign: str,
        platforms: Sequence[Platform],
        version: int,
        at: datetime | None = None,
        *,
        sure: bool = True,
    ) -> int:
        """Record that these platforms got this version, by default now. Return how many removals that settles.

        If it is not `sure` which version they got, only the removals that were in every unconfirmed one are settled.
        """
        names, at = [platform.name for platform in platforms], (at or datetime.now(UTC)).astimezone(UTC)
        confirmed = self.head.confirmed.setdefault(campaign, {})
        earlier = [self.head.confirmed_version(campaign, name) for name in names]
        if not 1 <= version <= self.head.version:
            raise UserError(f"There is no version {version} of the lists. The latest is {self.head.version}.")
        if (later := max(earlier)) > version:
            raise UserError(
                f"Version {later} of {campaign} is confirmed already. Upload no older one, such as {version}."
            )
        sizes = [size for size in self.sizes() if size.campaign == campaign and size.platform in platforms]
        upload = {"campaign": campaign, "platforms": names, "version": version, "at": at.replace(tzinfo=None)}
        waiting = self._count("remove")
        settled = version if sure else min(version, 1 + min(earlier))
        self._rewrite("remove", query("audiences/ledger/confirmed_remove", **upload | {"version": settled}))
        if sizes and version not in self.head.removals_only:
            self._rewrite("arms", query("audiences/ledger/confirmed_arms", **upload))
        confirmed |= {name: (version, at.isoformat()) for name in names}
        self.head.edits += 1
        self._commit()
        self.publish_removals()
        return waiting - self._count("remove")

    def link_lists(self, view: str, file: Path) -> None:
        """Keep the lists as they are now in `file`, as a view that outlasts the lock."""
        if exists := "lists" in self.head.files:
            link(self._project.state / self.head.files["lists"][0], file)
        self._engine.attach(view, [file] if exists else [], SCHEMAS["lists"])

    def publish_removals(self) -> None:
        self._writer.write_removals(self.head.campaigns, self.sizes())

    def _replace_lists(self, rows: Query) -> None:
        self._engine.stage("new_rows", rows)
        for table in ("remove", "lists"):
            self._rewrite(table, query(f"audiences/ledger/{table}", version=self.head.version + 1))
        self._engine.drop("new_rows")

    def _commit_version(self, *, with_lists: bool) -> None:
        head = self.head
        [(changed,)] = self._engine.fetch_rows(query("audiences/ledger/is_changed", version=head.version + 1))
        had_lists = head.version not in head.removals_only
        has_files = with_lists or self._count("remove") > 0
        if changed or not head.version or (has_files and had_lists != with_lists):
            head.version += 1
            if not with_lists:
                head.removals_only.append(head.version)
        self.files.set_version(None)
        self.files.withdraw()
        self._commit()
        self.publish_removals()
        if with_lists:
            self._writer.write_lists(self.sizes())
        if has_files:
            self.files.set_version(head.version)

    def _commit(self) -> None:
        self.head.removal_files = list(map(self._project.name_of, self._writer.removal_files(self.sizes())))
        self._record.write(asdict(self.head))
        current = {self._project.state / file for file, _ in self.head.files.values()}
        for file in set(self._project.state.glob("ledger/*/*")) - current:
            file.unlink()

    def _rewrite(self, table: str, rows: Query) -> None:
        name = f"ledger/{table}/{uuid4().hex[:12]}.parquet"
        file = self._project.state / name
        file.parent.mkdir(parents=True, exist_ok=True)
        write_hashes(self._db, rows, SCHEMAS[table], file)
        self.head.files[table] = (name, secure(file))
        self._attach(table)

    def _attach(self, table: str) -> None:
        files = [self._project.state / self.head.files[table][0]] if table in self.head.files else []
        self._sizes = None
        self._engine.attach(f"ledger_{table}", files, SCHEMAS[table])

    def _count(self, table: str) -> int:
        return fetch_value(self._db, f"select count(*) from ledger_{table}")

    def _migrate(self, folder: Path) -> None:
        from adtarget_dagster.audiences.ledger_migration import read_format_1

        if not self.head.version:  # else only the deletion below was cut short
            for table, rows in read_format_1(self._db, folder).items():
                self._rewrite(table, rows)
            self.head.version = 1
            self.head.campaigns = sorted(path.name for path in folder.iterdir() if path.is_dir())
            self._commit()
        shutil.rmtree(folder)
