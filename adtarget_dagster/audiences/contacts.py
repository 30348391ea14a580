"""From a contacts file to hashes and facts. No plain address or number is kept, unless it serves as the id."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

from duckdb import DuckDBPyConnection

from adtarget_dagster.audiences import gates
from adtarget_dagster.audiences.columns import FileColumn, other_columns
from adtarget_dagster.audiences.details import DetailColumn, hash_details
from adtarget_dagster.audiences.fields import CONTACTS
from adtarget_dagster.audiences.gates import AssignedColumn
from adtarget_dagster.audiences.hash_files import write_hashes
from adtarget_dagster.audiences.postal import address_columns
from adtarget_dagster.audiences.roles import is_attribute, may_stand_in
from adtarget_dagster.build import Build, Check, Outcome
from adtarget_dagster.errors import UserError
from adtarget_dagster.inputs.emails import ERASED_PREFIX
from adtarget_dagster.inputs.fields import ReadOptions, ReadReport
from adtarget_dagster.inputs.headers import normalise
from adtarget_dagster.inputs.table import read_table
from adtarget_dagster.language.countries import country_code
from adtarget_dagster.language.demographics import gender_of
from adtarget_dagster.language.folding import fold
from adtarget_dagster.settings.audience import ColumnRole, ContactFormat
from adtarget_dagster.warehouse.engine import DuckDBEngine, create_view, stage_rows
from adtarget_dagster.warehouse.sql import Query, query

# More people than this never really share an address or a number: it is a placeholder such as none@example.com.
MAX_SHARERS = 20

_GATES_IN_COLUMNS: tuple[ColumnRole, ...] = ("age", "birth_date", "consent", "opted_out")
_MEANINGS = {
    **{"name": "VARCHAR", "cell": "VARCHAR"},
    **dict.fromkeys(("opted_out", "consents", "declines", "allows_phone"), "BOOLEAN"),
    **{"age_from": "SMALLINT", "age_to": "SMALLINT", "unclear_age": "BOOLEAN"},
}
_FACTS = (
    *("user_id", "typed_email", "has_email", "has_phone", "first_name", "last_name", "postcode", "country", "gender"),
    *("age_from", "age_to", "unclear_age", "opted_out", "allows_phone", "consent", "attributes"),
)
_CODES = {"cell": "VARCHAR", "code": "VARCHAR"}
_PIECES = {"line": "BIGINT", "region": "VARCHAR", "piece": "VARCHAR", "may_be_id": "BOOLEAN"}


class ContactsFile(NamedTuple):
    """A file that has been read. `rows` selects the table `contacts` from it."""

    rows: Query
    reading: ReadReport
    columns: list[AssignedColumn]
    barred: Counter[str]  # how many rows each column bars


def build_contacts(build: Build, path: Path, how: ContactFormat, today: date, with_addresses: bool) -> Outcome:
    build.progress(f"reading {path.name}")
    rows, reading, columns, barred = read_contacts(
        build.db, path, how, build.read_options(how), today, with_addresses=with_addresses
    )
    gates.require_readable_gates(path, columns)
    gates.require_earlier_gates(build.project, path, columns, ignored=how.read_as)
    build.engine.drop("contact_cells")
    # An unreadable row's text would be someone's details.
    build.set_aside(build.project.name_of(path), [row._replace(text="") for row in reading.set_aside])
    write_hashes(build.db, rows, build.schema, file := build.scratch / "contacts.parquet")
    build.store_files([file])
    unusable = build.engine.fetch_rows(query("audiences/gate/unusable_cells"))
    [placeholders] = build.fetch_one("select count(*) from stored where placeholder")
    problem = _describe_unusable(unusable, placeholders, how.phone_region)
    doubts = gates.describe_doubts(columns, barred, reading.kept)
    return Outcome(
        summary=f"{reading.kept:,} contacts. {gates.describe_gates(columns, barred)}",
        figures={f"unusable_{kind}s": count for kind, count, _ in unusable},
        checks=[Check("details_usable", not problem, problem), Check("gates_read", not doubts, doubts)],
    )


def _describe_unusable(unusable: Sequence[tuple[Any, ...]], placeholders: int, region: str | None) -> str:
    """Say which cells are left out of the exports, and how to get them in."""
    kinds = {"email": "e-mail cells with no address", "phone": "phone cells with no complete number"}
    parts = {kind: f"{count:,} {kinds[kind]} (first on line {line})" for kind, count, line in unusable if count}
    if placeholders:
        parts["placeholder"] = f"{placeholders:,} details that over {MAX_SHARERS} people share"
    remedy = " A number needs its + or audience.phone_region." if "phone" in parts and not region else ""
    return f"Left out of the exports: {', '.join(parts.values())}.{remedy}" if parts else ""


def read_contacts(
    db: DuckDBPyConnection,
    path: Path,
    how: ContactFormat,
    options: ReadOptions,
    today: date,
    *,
    with_addresses: bool = False,
) -> ContactsFile:
    """Read every column of the file. Its details are left in the temporary table `contact_details`."""
    reading = read_table(db, path, CONTACTS, into="contact_cells", options=replace(options, keep_unused=True))
    columns = gates.assign_roles(other_columns(db, "contact_cells", reading), _roles_given(reading, how), today)
    details = _detail_columns(reading, columns)
    if "user_id" not in reading.found and not details:
        raise UserError(f"{path} has no column 'user_id', 'email' or 'phone'. Add one, or name it in audience.columns.")
    barred = _stage_meanings(db, columns, set(map(fold, how.consent_values)), today)
    address = address_columns(columns) if with_addresses else {}
    records = _records(db, columns, details, address, how.phone_region, has_ids="user_id" in reading.found)
    create_view(db, "contact_records", records)
    hash_details(db, "contact_records", details, into="contact_details", seeking=False, carried=_FACTS)
    DuckDBEngine(db).stage("placeholders", query("audiences/gate/placeholders", max_sharers=MAX_SHARERS))
    if reading.set_aside:
        stage_rows(db, "unreadable_pieces", list(_pieces(reading, how.phone_region)), _PIECES)
        pieces = [DetailColumn("piece", "email"), DetailColumn("piece", "phone")]
        hash_details(db, "unreadable_pieces", pieces, into="unreadable_details", seeking=True)
    rows = query(
        "audiences/gate/contacts",
        has_ids="user_id" in reading.found,
        lists_details=any(each.exported for each in details),
        has_unreadable_rows=bool(reading.set_aside),
        is_erased=options.erased.holds if options.erased else lambda _: "false",
        erased_prefix=ERASED_PREFIX,
        records_consent=gates.records_consent_to_ads(columns),
    )
    return ContactsFile(rows, reading, columns, barred)


def _roles_given(reading: ReadReport, how: ContactFormat) -> dict[str, ColumnRole]:
    """A mistyped header in the settings must not quietly turn a gate off."""
    roles = {how.columns[role]: role for role in _GATES_IN_COLUMNS if role in how.columns} | how.read_as
    present = set(map(normalise, reading.unused))
    missing = [header for header, role in roles.items() if normalise(header) not in present and role != "ignore"]
    named = how.columns.keys() & {"user_id", "gender", "country", "handle"}
    missing += [how.columns[name] for name in sorted(named - set(reading.found))]
    if missing:
        raise UserError(f"{reading.path} has no column '{missing[0]}' to read as audience.columns or read_as says.")
    return roles


def _detail_columns(reading: ReadReport, columns: Sequence[AssignedColumn]) -> list[DetailColumn]:
    standard = {
        "email": DetailColumn("email", "email"),
        "phone": DetailColumn("phone", "phone"),
        "mobile": DetailColumn("mobile", "phone"),
        "handle": DetailColumn("handle", "handle"),
    }
    found = {*reading.found, "phone"} if "mobile" in reading.found else set(reading.found)
    details = [detail for name, detail in standard.items() if name in found]
    for column, role, by_user in columns:
        if role == "email" or role == "phone":
            stands_in = may_stand_in(column) and not any(each.kind == role and each.exported for each in details)
            details.append(DetailColumn(column.name, role, exported=by_user or stands_in))
    return sorted(details, key=lambda each: not each.exported)


def _stage_meanings(
    db: DuckDBPyConnection, columns: Sequence[AssignedColumn], yes_values: set[str], today: date
) -> Counter[str]:
    """Python says what each distinct cell of a gate means, for SQL to apply. Count the rows that each gate bars."""
    meanings = []
    barred: Counter[str] = Counter()
    for gate in (each for each in columns if each.is_gate):
        for cell, rows in gate.column.cells.items():
            meaning = gates.meaning_of(gate, cell, yes_values, today)
            if meaning != gates.Meaning():
                meanings.append((gate.column.name, cell, *meaning[:-1], *meaning.age))
            if meaning.bars:
                barred[gate.column.name] += rows
    stage_rows(db, "cell_meanings", meanings, _MEANINGS)
    return barred


def _records(
    db: DuckDBPyConnection,
    columns: Sequence[AssignedColumn],
    details: Sequence[DetailColumn],
    address: dict[str, str],
    region: str | None,
    *,
    has_ids: bool,
) -> Query:
    barring = [each for each in columns if each.is_gate]
    stage_countries(db, "contact_cells")
    genders = FileColumn(db, "contact_cells", "gender", "gender").cells
    stage_rows(db, "genders", [(cell, gender_of(cell)) for cell in genders], _CODES)
    attributes = [each.column for each in columns if each.role in ("attribute", "status") and is_attribute(each.column)]
    return query(
        "audiences/gate/contact_records",
        gates=[each.column.name for each in barring],
        roles={each.role for each in barring},
        other_details=[each.name for each in details if each.name.startswith("unused")],
        attributes={column.label.replace(" ", "_"): column.name for column in attributes},
        region=region,
        address=address,
        has_ids=has_ids,
    )


def stage_countries(db: DuckDBPyConnection, table: str) -> None:
    """Make `countries`: each cell of the table's column `country`, and its code."""
    cells = FileColumn(db, table, "country", "country").cells
    stage_rows(db, "countries", [(cell, country_code(cell)) for cell in cells], _CODES)


def _pieces(reading: ReadReport, region: str | None) -> Iterator[tuple[int, str | None, str, bool]]:
    """The cells of the unreadable rows. A stray separator to the left of the id may have moved it."""
    place = reading.positions.get("user_id", -1)
    for row in reading.set_aside:
        for text in row.text.splitlines():  # an open quote takes in the next rows
            pieces = re.split(r"[,;|\t]", text)
            last = place + max(len(pieces) - len(reading.header), 0) if place > 0 else place
            for position, piece in enumerate(pieces):
                yield row.line, region, piece.strip(' "'), place <= position <= last
