"""From a contacts file to hashes and facts. No plain address or number is kept."""

from collections.abc import Iterator
from datetime import date
from functools import lru_cache
from itertools import count, zip_longest
from typing import Any, NamedTuple

import pyarrow as pa
from duckdb import DuckDBPyConnection

from adtarget_dagster.audiences import demographics, identifiers
from adtarget_dagster.audiences.births import age_from_birth
from adtarget_dagster.audiences.fields import BOTH_PHONES, CONTACTS, OPT_OUTS
from adtarget_dagster.audiences.identifiers import key_of
from adtarget_dagster.erasure import ErasedUsers
from adtarget_dagster.errors import UserError
from adtarget_dagster.inputs.fields import ReadReport
from adtarget_dagster.inputs.headers import mentions
from adtarget_dagster.settings.base import FileSection
from adtarget_dagster.warehouse.sql import Query, query

# More people than this never really share an address or a number: it is a placeholder such as none@example.com.
MAX_SHARERS = 20
ERASED_PREFIX = "contact detail "  # keeps the keys of erased people's details apart from their ids

_NONE = (None, None, None)
_BATCH = 50_000
_SCHEMA = pa.schema(
    {"line": pa.int64(), "user_id": pa.string()}
    | {"email": pa.binary(), "google_email": pa.binary(), "email_key": pa.int64()}
    | {"phone": pa.binary(), "google_phone": pa.binary(), "phone_key": pa.int64()}
    | {"handle": pa.binary(), "keys": pa.list_(pa.int64())}
    | {"age_from": pa.int16(), "age_to": pa.int16(), "unclear_age": pa.bool_(), "gender": pa.string()}
    | {"consent": pa.bool_(), "opted_out": pa.bool_()}
)


class _Gate(NamedTuple):
    fields: set[str]
    words: str  # that suggest it in a header


_GATES = {
    "age": _Gate({"age", "birth_date"}, r"age|birth\w*|dob|minor"),
    "consent": _Gate({"consent", "opted_out"}, r"consent\w*|opt(ed)? ?(in|out)|(un)?subscribed?|gdpr|permission"),
}


class Unusable(NamedTuple):
    """The lines whose cells cannot be uploaded."""

    emails: list[int]
    phones: list[int]


def require_named_columns(reading: ReadReport, file_format: FileSection) -> None:
    """A mistyped header in `columns` must not quietly turn the age or consent gate off."""
    only_here = {field.name for field in CONTACTS} - {field.name for field in OPT_OUTS}
    for name, header in file_format.columns.items():
        if name in only_here and name not in reading.found:
            raise UserError(f"{reading.path} has no column '{header}', which audience.columns gives for {name}.")


def hash_contacts(db: DuckDBPyConnection, reading: ReadReport, region: str | None, today: date) -> Unusable:
    """Turn the table `contact_cells` into `hashed_contacts`. A cell with two addresses gives two rows."""
    unusable = Unusable([], [])
    db.register("batch", _SCHEMA.empty_table())
    db.execute("create or replace temp table hashed_contacts as from batch")
    consent = "consent" if "consent" in reading.found else "'yes'"
    select = f"""
        select line, user_id, email, {BOTH_PHONES}, handle, birth_date, age, gender, country, {consent}, opted_out
        from contact_cells limit {_BATCH} offset $1
    """
    for start in count(step=_BATCH):
        if not (cells := db.execute(select, [start]).fetchall()):
            break
        rows = [row for each in cells for row in _rows(each, region, today, unusable)]
        db.register("batch", pa.table([list(column) for column in zip(*rows, strict=True)], schema=_SCHEMA))
        db.execute("insert into hashed_contacts from batch")
    return unusable


def clean_contacts(reading: ReadReport, erased: ErasedUsers) -> Query:
    """`hashed_contacts`, less placeholders and the details of erased people, which a duplicate record may hold."""
    return query(
        "audiences/contacts",
        max_sharers=MAX_SHARERS,
        lists_details=bool({"email", "phone", "mobile", "handle"} & set(reading.found)),
        email_is_erased=erased.holds(f"'{ERASED_PREFIX}' || email_key"),
        phone_is_erased=erased.holds(f"'{ERASED_PREFIX}' || phone_key"),
    )


def describe_unusable(unusable: Unusable, placeholders: int, region: str | None) -> str:
    """Say which cells are left out of the exports, and how to get them in."""
    kinds = {"e-mail cells with no address": unusable.emails, "phone cells with no complete number": unusable.phones}
    parts = [f"{len(lines):,} {what} (first on line {lines[0]})" for what, lines in kinds.items() if lines]
    parts += [f"{placeholders:,} details that over {MAX_SHARERS} people share"] * bool(placeholders)
    remedy = " A number needs its + or audience.phone_region." if unusable.phones and not region else ""
    return f"Left out of the exports: {', '.join(parts)}.{remedy}" if parts else ""


def describe_overlooked(reading: ReadReport) -> str:
    """Name the unread columns that seem to hold what a gate lacks."""
    headers = [
        f"'{header}'"
        for header in reading.unused
        if any(mentions(header, _GATES[gate].words) for gate in _open_gates(reading))
    ]
    remedy = "Name it in audience.columns, as age, birth_date, consent or opted_out."
    return f"In {reading.path.name}, {' or '.join(headers)} bars nobody. {remedy}" if headers else ""


def _open_gates(reading: ReadReport) -> list[str]:
    return [name for name, gate in _GATES.items() if gate.fields.isdisjoint(reading.found)]


def describe_contacts(reading: ReadReport) -> str:
    absent = " or ".join(_open_gates(reading))
    return f"{reading.kept:,} contacts." + (f" They have no {absent} column to bar anyone by." if absent else "")


def _rows(cells: tuple[Any, ...], default_region: str | None, today: date, unusable: Unusable) -> Iterator[tuple]:
    line, user_id, email_cell, phone_cell, handle_cell, birth_date, *stated = cells
    region, age, facts = _facts(*stated)
    if birth_date:
        age = demographics.widest(age, age_from_birth(birth_date, today))
    emails = identifiers.read_emails(email_cell)
    phones = identifiers.read_phones(phone_cell, region or default_region)
    keys = [key for email in emails for key in email.keys] + [key for phone in phones for key in phone.keys]
    complete = [(phone.meta, phone.google, key_of(phone.meta)) for phone in phones if phone.complete]
    if email_cell and not emails:
        unusable.emails.append(line)
    if phone_cell and not complete:
        unusable.phones.append(line)
    handle = identifiers.read_handle(handle_cell)
    for email, phone in list(zip_longest(emails, complete, fillvalue=_NONE)) or [(_NONE, _NONE)]:
        yield line, user_id, *email, *phone, handle, keys, *age, *facts


@lru_cache(maxsize=16_384)
def _facts(
    age: str | None, gender: str | None, country: str | None, consent: str | None, opted_out: str | None
) -> tuple[str | None, demographics.Age, tuple]:
    facts = demographics.read_gender(gender), demographics.gives_consent(consent), demographics.has_opted_out(opted_out)
    return demographics.read_region(country), demographics.read_age(age), facts
