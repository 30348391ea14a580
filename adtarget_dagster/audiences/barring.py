"""Who is barred: in a build, and from whatever is stored when builds fail."""

from collections.abc import Sequence
from contextlib import suppress

from duckdb import DuckDBPyConnection

from adtarget_dagster.audiences import schemas
from adtarget_dagster.audiences.directory import stage_directory
from adtarget_dagster.audiences.identities import group_persons, join_sources
from adtarget_dagster.audiences.remembered import RememberedOptOuts
from adtarget_dagster.build import Column
from adtarget_dagster.project import Project
from adtarget_dagster.warehouse.durable import StateLost
from adtarget_dagster.warehouse.engine import DuckDBEngine, conform, create_view, fetch_value, select_files
from adtarget_dagster.warehouse.sql import Query, query

# In the order in which they are tested: a person counts under the first that applies.
REASONS = {
    "erased": "erased",
    "opted_out": "opted out",
    "no_consent": "without consent",
    "minor": "under age",
    "unclear_age": "with an unreadable age",
    "unreadable_row": "named in an unreadable row",
    "abnormal": "with abnormal clicks",
    "no_contact": "with no contact details",
}


def stage_ids(db: DuckDBPyConnection, sources: Sequence[str] = ()) -> None:
    """Make `known_ids` and `all_ids` from the contacts, the identities and these other tables."""
    join_sources(db)
    DuckDBEngine(db).stage("known_ids", query("audiences/gate/known_ids", sources=sources))
    create_view(db, "all_ids", query("audiences/gate/all_ids"))


def match_opt_outs(db: DuckDBPyConnection, opt_outs: str, salt: str, *, into: str) -> None:
    DuckDBEngine(db).stage(into, query("audiences/gate/opt_out_matches", opt_outs=opt_outs, salt=salt))


def judge_people(
    db: DuckDBPyConnection, sources: Sequence[str], minimum_age: int, *, has_contacts: bool, has_logs: bool
) -> Query:
    """Everyone in the contacts and the other sources, with the first of `REASONS` that bars them."""
    stage_ids(db, sources)
    match_opt_outs(db, "opt_outs", _salt(db), into="opt_out_matches")
    return query(
        "audiences/gate/eligibility",
        fault={reason: place for place, reason in enumerate(REASONS, 1)},
        minimum_age=minimum_age,
        has_contacts=has_contacts,
        has_logs=has_logs,
    )


def barred_leavers(
    db: DuckDBPyConnection, project: Project, minimum_age: int, more_contacts: Query | None = None
) -> Query:
    """The ids (user_id) of everyone barred, and those of the ledger's marks (detail) that are barred.

    It needs only the remembered opt-outs, and uses the contacts and identities that are stored, and `more_contacts`.
    """
    engine = DuckDBEngine(db)
    attach_people(db, project, more_contacts)
    _attach_stored(db, project, "opt_outs", schemas.OPT_OUTS)
    with suppress(StateLost), RememberedOptOuts(project, db) as memory:  # it is ahead of a table that failed to build
        create_view(db, "opt_outs", memory.rows)
    stage_directory(project, db, "contacts")  # people who opt out are often deleted from the contacts too
    engine.stage("eligibility", judge_people(db, ["known_contacts"], minimum_age, has_contacts=True, has_logs=False))
    return query("audiences/gate/barred_leavers", salt=_salt(db))


def attach_people(db: DuckDBPyConnection, project: Project, more_contacts: Query | None = None) -> None:
    """Make `contacts`, `identities`, `erased_links`, `order_lines` and `persons` from what is stored."""
    for table in schemas.OPTIONAL.keys() - {"persons"}:
        _attach_stored(db, project, table, schemas.OPTIONAL[table])
    if more_contacts:
        declared = conform(more_contacts, schemas.schema_of(schemas.CONTACTS))
        db.execute(f"create temp table both_contacts as from contacts union all by name {declared.text}")
        create_view(db, "contacts", "from both_contacts")
    create_view(db, "persons", group_persons(db))


def _attach_stored(db: DuckDBPyConnection, project: Project, table: str, columns: list[Column]) -> None:
    files, schema = project.warehouse.files_of(table), schemas.schema_of(columns)
    # The empty half supplies the columns that an older version did not store.
    rows = f"{select_files([], schema)} union all by name {select_files(files, schema)}"
    create_view(db, table, rows)


def _salt(db: DuckDBPyConnection) -> str:
    return fetch_value(db, "select coalesce(any_value(salt), '') from opt_outs")
