"""Finding all that stands for a person: their ids, aliases and contact details."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date

from duckdb import DuckDBPyConnection

from adtarget_dagster.audiences import fields
from adtarget_dagster.audiences.contacts import hash_contacts
from adtarget_dagster.audiences.directory import stage_directory
from adtarget_dagster.audiences.identifiers import read_emails
from adtarget_dagster.audiences.identities import join_sources, resolve_links
from adtarget_dagster.errors import UserError
from adtarget_dagster.inputs.fields import Field, ReadOptions, ReadReport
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
        self._contacts = self._read("contacts", fields.CONTACTS, "contact_cells")

    def run(self, given: Sequence[str]) -> Traces:
        found = self._found
        self._link_ids()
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
        if not self._read("identities", fields.IDENTITIES, "links"):
            self._db.execute("create temp table links (user_id varchar, alias varchar)")
        self._db.execute("insert into links by name from known_identities")
        self._db.execute(f"create temp table identities as {resolve_links(self._db).text}")
        join_sources(self._db)

    def _owners_of_address(self, text: str) -> set[str]:
        keys = [email.key for email in read_emails(text)]
        self._found.detail_keys.update(keys)
        self._found.addresses.update([text.lower()] if keys else [])
        owners = self._values("select user_id from known_contacts where email_key in (select unnest($1))", keys)
        if keys and self._contacts:
            owners |= self._values("select user_id from contact_cells where lower(email) = lower($1)", text)
        return owners

    def _known_ids(self) -> set[str]:
        rolls = [*filter(None, map(self._stored, _ROLLS)), "select unnest([user_id, alias]) as user_id from identities"]
        rolls += ["from known_contacts", "from contact_cells"] if self._contacts else ["from known_contacts"]
        return set().union(
            *(self._values(self._rows_of_erased(roll, "distinct user_id"), list(self._found.ids)) for roll in rolls)
        )

    def _collect_details(self) -> None:
        ids, sources = list(self._found.ids), ["from known_contacts"]
        if self._contacts:
            self._db.execute("delete from contact_cells where user_id not in (select unnest($1))", [ids])
            hash_contacts(self._db, self._contacts, self._audience.phone_region, date.today())
            sources.append("from hashed_contacts")
            cells = self._values(self._rows_of_erased("from contact_cells", "lower(email)"), ids)
            self._found.addresses |= {cell for cell in cells if read_emails(cell)}
        for source in sources:
            self._found.detail_keys |= self._values(self._rows_of_erased(source, "unnest([email_key, phone_key])"), ids)

    def _read(self, setting: str, wanted: Sequence[Field], into: str) -> ReadReport | None:
        path = getattr(self._audience, setting)
        options = ReadOptions(columns=self._audience.columns, encoding=self._audience.encoding, max_set_aside=1)
        try:
            return read_table(self._db, path, wanted, into=into, options=options) if path else None
        except UserError as error:  # a broken file must not hold an erasure up
            self._found.unread.append(str(error))
            return None

    def _stored(self, table: str) -> str | None:
        warehouse = self._project.warehouse
        files = [file for each in warehouse.manifests(table).items() for file in warehouse.parquet(*each)]
        return select_files(files, {}) if files else None

    @staticmethod
    def _rows_of_erased(source: str, columns: str) -> str:
        return f"select {columns} from ({source}) where user_id in (select unnest($1))"

    def _values(self, select: str, parameter: object) -> set:
        return {value for (value,) in self._db.execute(select, [parameter]).fetchall() if value is not None}
