"""Finding all that stands for a person: their ids, aliases and contact details."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from adtarget_dagster.audiences import fields
from adtarget_dagster.audiences.contacts import read_contacts
from adtarget_dagster.audiences.directory import stage_directory
from adtarget_dagster.audiences.identities import join_sources, resolve_links
from adtarget_dagster.errors import UserError
from adtarget_dagster.inputs.emails import email_keys
from adtarget_dagster.inputs.fields import ReadOptions
from adtarget_dagster.inputs.table import read_table
from adtarget_dagster.project import Project
from adtarget_dagster.settings.audience import Audience
from adtarget_dagster.warehouse.engine import DuckDBEngine, connect, create_view, select_files
from adtarget_dagster.warehouse.sql import query

_ROLLS = ("profiles", "follows", "impressions", "order_lines")  # between them they name everyone
_OWNERS = "select user_id from known_contacts where email_key in (select unnest($1))"
_ADDRESSES = "select address from contact_details where email_key in (select unnest($1))"


class Traces(NamedTuple):
    """What a search found."""

    people: set[str]
    ids: set[str]  # theirs and their aliases
    addresses: set[str]  # by which a survey may know them
    detail_keys: set[int]
    shared_aliases: int  # which others use too, and so are kept
    unknown: list[str]  # asked for, but found nowhere
    unread: list[str]  # why a file could not be searched


def find_traces(project: Project, audience: Audience, given: Sequence[str]) -> Traces:
    """Follow ids, aliases and e-mail addresses through the identities and contacts, as stored and as on file.

    The files are read with their erased users, so that asking again finds the aliases added since.
    """
    keys = {each: email_keys(each) for each in given}
    with connect() as db:
        unread = _stage_people(db, project, audience)
        owners = {each: _column(db, _OWNERS, keys[each]) for each in given}
        db.execute("create temp table named as select unnest($1) as id", [[*given, *set().union(*owners.values())]])
        ids = query("audiences/erasure/ids", user_is_erased=project.erased.holds("user_id"))
        DuckDBEngine(db).stage("traced", ids)
        rolls = [roll for table in _ROLLS if (roll := _stored(project, table))]
        known = _column(db, query("audiences/erasure/known_ids", rolls=rolls).text)
        rows = db.execute("select id, is_person, kept from traced").fetchall()
        detail_keys = _column(db, query("audiences/erasure/detail_keys").text).union(*keys.values())
        addresses = _column(db, _ADDRESSES, list(detail_keys))
    erased = {each for each, _, kept in rows if not kept}
    return Traces(
        people={each for each, is_person, _ in rows if is_person and each in known},
        ids=erased,
        addresses=addresses | {each.lower() for each in given if keys[each]},
        detail_keys=detail_keys,
        shared_aliases=len({each for each, _, _ in rows} - erased),
        unknown=[each for each in given if not (each in known or owners[each] or each in project.erased)],
        unread=unread,
    )


def _stage_people(db: DuckDBPyConnection, project: Project, audience: Audience) -> list[str]:
    """Make `known_contacts`, `contact_details`, `identities` and `owners`. Return why any file could not be read."""
    options = ReadOptions(columns=audience.columns, encoding=audience.encoding, max_set_aside=1)
    unread = []  # a broken file must not hold an erasure up
    for table in ("contacts", "identities"):
        stage_directory(project, db, table)
    db.execute("create temp table contact_details (email_key bigint, address varchar)")
    if audience.contacts:
        try:
            rows = read_contacts(db, audience.contacts, audience.contact_format, options, date.today()).rows
            db.execute(f"insert into known_contacts select user_id, email_key, phone_key from ({rows.text})")
        except UserError as error:
            unread.append(str(error))
    if audience.identities:
        try:
            read_table(db, audience.identities, fields.IDENTITIES, into="new_links", options=options)
            db.execute("insert into known_identities select user_id, alias from new_links")
        except UserError as error:
            unread.append(str(error))
    if lines := _stored(project, "order_lines"):  # the orders may know an address that the contacts do not
        db.execute(f"insert into known_contacts by name {query('audiences/erasure/buyer_addresses', lines=lines).text}")
        db.execute(f"insert into known_identities {query('audiences/erasure/buyer_accounts', lines=lines).text}")
    create_view(db, "links", "from known_identities")
    DuckDBEngine(db).stage("identities", resolve_links(db))
    join_sources(db)
    return unread


def _stored(project: Project, table: str) -> str | None:
    files = project.warehouse.files_of(table)
    return select_files(files, {}) if files else None


def _column(db: DuckDBPyConnection, select: str, *parameters: object) -> set:
    return {value for (value,) in db.execute(select, parameters).fetchall() if value is not None}
