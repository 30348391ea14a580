"""Finding all that stands for a person: their ids, aliases and contact details."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from duckdb import DuckDBPyConnection

from adtarget_dagster.audiences import fields
from adtarget_dagster.audiences.contacts import read_contacts
from adtarget_dagster.audiences.directory import stage_directory
from adtarget_dagster.audiences.identities import join_sources, resolve_links
from adtarget_dagster.errors import UserError
from adtarget_dagster.inputs.emails import read_emails
from adtarget_dagster.inputs.fields import ReadOptions
from adtarget_dagster.inputs.table import read_table
from adtarget_dagster.project import Project
from adtarget_dagster.settings.audience import Audience
from adtarget_dagster.warehouse.engine import connect, select_files
from adtarget_dagster.warehouse.sql import query

_ROLLS = ("profiles", "follows", "impressions", "order_lines")  # between them they name everyone


@dataclass
class Traces:
    """What a search found."""

    people: set[str] = field(default_factory=set)
    ids: set[str] = field(default_factory=set)  # theirs and their aliases
    addresses: set[str] = field(default_factory=set)  # by which a survey may know them
    detail_keys: set[int] = field(default_factory=set)
    shared_aliases: int = 0  # which others use too, and so are kept
    unknown: list[str] = field(default_factory=list)  # asked for, but found nowhere
    unread: list[str] = field(default_factory=list)  # why a file could not be searched


def find_traces(project: Project, audience: Audience, given: Sequence[str]) -> Traces:
    """Follow ids, aliases and e-mail addresses through the identities and contacts, as stored and as on file.

    The files are read with their erased users, so that asking again finds the aliases added since.
    """
    with connect() as db:
        return _Search(project, audience, db).run(given)


class _Search:
    def __init__(self, project: Project, audience: Audience, db: DuckDBPyConnection) -> None:
        self._project, self._db, self._found = project, db, Traces()
        self._audience = audience
        for table in ("contacts", "identities"):
            stage_directory(project, db, table)
        self._options = ReadOptions(columns=audience.columns, encoding=audience.encoding, max_set_aside=1)
        self._contacts = self._read(audience.contacts, self._add_contacts)

    def run(self, given: Sequence[str]) -> Traces:
        found = self._found
        self._link_ids()
        self._add_buyers()
        owners = {each: self._owners_of_address(each) for each in given}
        self._db.execute(
            "create temp table named as select unnest($1) as id", [[*given, *set().union(*owners.values())]]
        )
        ids = query("audiences/ids_to_erase", user_is_erased=self._project.erased.holds("user_id"))
        rows = self._db.execute(ids.text).fetchall()
        found.ids = {each for each, _, kept in rows if not kept}
        found.shared_aliases = len({each for each, _, kept in rows if kept} - found.ids)
        known = self._known_ids()
        found.people = {each for each, is_person, _ in rows if is_person and each in known}
        found.unknown = [each for each in given if not (each in known or owners[each] or each in self._project.erased)]
        self._collect_details()
        return found

    def _link_ids(self) -> None:
        if not self._read(self._audience.identities, self._read_links):
            self._db.execute("create temp table links (user_id varchar, alias varchar)")
        self._db.execute("insert into links by name from known_identities")
        self._db.execute(f"create temp table identities as {resolve_links(self._db).text}")
        join_sources(self._db)

    def _add_buyers(self) -> None:
        """The orders may know a person by an address that the contacts do not have."""
        if lines := self._stored("order_lines"):
            addresses = query("audiences/buyer_addresses", lines=lines)
            self._db.execute(f"insert into known_contacts by name {addresses.text}")

    def _owners_of_address(self, text: str) -> set[str]:
        keys = [email.key for email in read_emails(text)]
        self._found.detail_keys.update(keys)
        self._found.addresses.update([text.lower()] if keys else [])
        return self._values("select user_id from known_contacts where email_key in (select unnest($1))", keys)

    def _known_ids(self) -> set[str]:
        rolls = [*filter(None, map(self._stored, _ROLLS)), "select unnest([user_id, alias]) as user_id from identities"]
        rolls += ["from known_contacts"]
        return set().union(
            *(self._values(self._rows_of_erased(roll, "distinct user_id"), list(self._found.ids)) for roll in rolls)
        )

    def _collect_details(self) -> None:
        details = self._rows_of_erased("from known_contacts", "unnest([email_key, phone_key])")
        self._found.detail_keys |= self._values(details, list(self._found.ids))
        if self._contacts:
            addresses = "select address from contact_details where key in (select unnest($1))"
            self._found.addresses |= self._values(addresses, list(self._found.detail_keys))

    def _add_contacts(self, path: Path) -> None:
        rows = read_contacts(self._db, path, self._audience.contact_format, self._options, date.today()).rows
        self._db.execute(f"insert into known_contacts by name select user_id, email_key, phone_key from ({rows.text})")

    def _read_links(self, path: Path) -> None:
        read_table(self._db, path, fields.IDENTITIES, into="links", options=self._options)

    def _read(self, path: Path | None, reader: Callable[[Path], None]) -> bool:
        try:
            if path:
                reader(path)
        except UserError as error:  # a broken file must not hold an erasure up
            self._found.unread.append(str(error))
            return False
        return bool(path)

    def _stored(self, table: str) -> str | None:
        warehouse = self._project.warehouse
        files = [file for each in warehouse.manifests(table).items() for file in warehouse.parquet(*each)]
        return select_files(files, {}) if files else None

    @staticmethod
    def _rows_of_erased(source: str, columns: str) -> str:
        return f"select {columns} from ({source}) where user_id in (select unnest($1))"

    def _values(self, select: str, parameter: object) -> set:
        return {value for (value,) in self._db.execute(select, [parameter]).fetchall() if value is not None}
