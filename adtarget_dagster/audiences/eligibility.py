"""The one gate: who may be in an audience, and why the others may not."""

import pyarrow as pa
from duckdb import DuckDBPyConnection

from adtarget_dagster.audiences import identifiers
from adtarget_dagster.audiences.fields import BOTH_PHONES
from adtarget_dagster.audiences.identities import join_sources
from adtarget_dagster.errors import UserError
from adtarget_dagster.inputs.fields import ReadReport
from adtarget_dagster.warehouse.sql import Query, query

# In the order in which they are tested: a person counts under the first that applies.
REASONS = {
    "erased": "erased",
    "opted_out": "opted out",
    "no_consent": "without consent",
    "minor": "under age",
    "unclear_age": "with an unreadable age",
    "abnormal": "with abnormal clicks",
    "no_contact": "with no contact details",
}


def register_opt_outs(db: DuckDBPyConnection, reading: ReadReport | None, region: str | None) -> None:
    """Turn the table `opt_out_cells` into `opt_outs` (line, user_id, email, keys), or refuse a row of nobody."""
    rows = db.execute(f"select line, user_id, email, {BOTH_PHONES} from opt_out_cells").fetchall() if reading else []
    keys = [_keys(user_id, email, phone, region) for _, user_id, email, phone in rows]
    unread = [row for row, found in zip(rows, keys, strict=True) if not found and not _is_id(row[1])]
    if reading and unread:
        raise UserError(
            f"{reading.path}, line {unread[0][0]}: this opt-out has no user id, e-mail address or phone number that "
            f"can be read ({len(unread):,} in all). Correct or delete it. Until then nothing is exported.",
            private="It reads: " + ", ".join(cell[:80] for cell in unread[0][1:] if cell),
        )
    columns = {
        "line": pa.array([row[0] for row in rows], pa.int64()),
        "user_id": pa.array([row[1] for row in rows], pa.string()),
        "email": pa.array([row[2] for row in rows], pa.string()),
        "keys": pa.array(keys, pa.list_(pa.int64())),
    }
    db.register("opt_outs", pa.table(columns))


def judge_people(db: DuckDBPyConnection, minimum_age: int, *, has_contacts: bool) -> Query:
    """Everyone in the profiles, follows and contacts, with the first of `REASONS` that bars them."""
    join_sources(db)
    for step in ("known_ids", "all_ids", "opt_out_matches"):
        db.execute(f"create or replace temp table {step} as {query(f'audiences/{step}').text}")
    places = {reason: place for place, reason in enumerate(REASONS, 1)}
    return query("audiences/eligibility", fault=places, minimum_age=minimum_age, has_contacts=has_contacts)


def describe_gate(eligible: int, barred: dict[str, int]) -> str:
    reasons = ", ".join(f"{count:,} {REASONS[reason]}" for reason, count in barred.items() if count)
    everyone = eligible + sum(barred.values())
    return f"{eligible:,} of {everyone:,} people may be in an audience." + (f" Left out: {reasons}." if reasons else "")


def _is_id(cell: str | None) -> bool:
    return cell is not None and not identifiers.ROUNDED.fullmatch(cell.lower())


def _keys(user_id: str | None, email: str | None, phone: str | None, region: str | None) -> list[int]:
    # People type what they have into whichever box they see, so each detail is sought in the other's column too.
    keys = {key for cell in (user_id, email, phone) for found in identifiers.read_emails(cell) for key in found.keys}
    for cell in (email, phone):
        keys.update(key for found in identifiers.read_phones(cell, region) for key in found.sought_keys)
    return sorted(keys)
