"""Reading the opt-out files, and remembering everyone whom they have ever named."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from duckdb import DuckDBPyConnection

from adtarget_dagster.audiences.columns import other_columns
from adtarget_dagster.audiences.contacts import stage_countries
from adtarget_dagster.audiences.details import DetailColumn, hash_details
from adtarget_dagster.audiences.directory import update_directory
from adtarget_dagster.audiences.fields import OPT_OUTS
from adtarget_dagster.audiences.remembered import RememberedOptOuts
from adtarget_dagster.audiences.roles import detail_role
from adtarget_dagster.build import Build, Outcome
from adtarget_dagster.errors import UserError
from adtarget_dagster.inputs.emails import find_addresses
from adtarget_dagster.inputs.fields import ReadOptions, ReadReport
from adtarget_dagster.inputs.numbers import BLANKS, ROUNDED
from adtarget_dagster.inputs.table import read_table
from adtarget_dagster.settings.base import FileSection
from adtarget_dagster.warehouse.engine import DuckDBEngine
from adtarget_dagster.warehouse.files import content_digest
from adtarget_dagster.warehouse.sql import query

# People type what they have into whichever box they see, so each detail is sought in the other's column too.
# unreadable_opt_outs.sql relies on this order.
_DETAILS = [
    *(DetailColumn(name, "email") for name in ("email", "phone", "mobile", "address_as_id")),
    *(DetailColumn(name, "phone") for name in ("email", "phone", "mobile", "number_as_id")),
    DetailColumn("handle", "handle"),
]
_BARE_LIST = [replace(field, required=field.name == "email", blank_ok=True) for field in OPT_OUTS]


def build_opt_outs(
    build: Build, paths: Sequence[Path], file_format: FileSection, region: str | None, *, has_logs: bool
) -> Outcome:
    """All that can be read is remembered before a problem stops the build, so that its removals can go out."""
    problems, listed = [], set()
    with RememberedOptOuts(build.project, build.db) as memory:
        for path in paths:
            build.progress(f"reading {path.name}")
            try:
                problem = read_opt_outs(build.db, path, region, build.read_options(file_format), memory.salt)
            except UserError as error:
                problems.append(error)
                continue
            problems += [problem] if problem else []
            memory.add(content_digest(path))
            listed.update(build.db.execute("select distinct entry from opt_out_marks").fetchall())
        if build.has("contacts"):
            memory.add_refusals()
        memory.save(outside_build=bool(problems))
    if has_logs and build.has("contacts"):  # a deleted contact's history stays in the click model
        update_directory(build.project, build.db, "contacts")
    if problems:
        raise problems[0]
    build.store(memory.rows)
    [everyone] = build.fetch_one("select count(distinct entry) from stored")
    earlier = everyone - len(listed)
    return Outcome(
        summary=f"The files list {len(listed):,} opt-outs, and {earlier:,} more are remembered from earlier ones.",
        figures={"listed": len(listed), "only_remembered": earlier},
    )


def read_opt_outs(
    db: DuckDBPyConnection, path: Path, region: str | None, options: ReadOptions, salt: str
) -> UserError | None:
    """Make the table `opt_out_marks` from a file. Raise if nothing can be read, and return any lesser problem."""
    strict, problem = replace(options, keep_unused=True, max_set_aside=0), None
    try:
        reading = _read_cells(db, path, strict)
    except UserError as error:
        problem, reading = error, _read_cells(db, path, replace(strict, max_set_aside=1))
    roles = {column.name: detail_role(column) for column in other_columns(db, "opt_out_cells", reading)}
    mark_cells(
        db, region, salt, [DetailColumn(name, role) for name, role in roles.items() if role and role != "ignore"]
    )
    if unread := db.execute(query("audiences/gate/unreadable_opt_outs", blanks=BLANKS).text).fetchall():
        line, text = unread[0]
        problem = problem or UserError(
            f"{path}, line {line}: this opt-out's id, e-mail address or phone number cannot be read "
            f"({len(unread):,} in all). Correct or delete it. Until then nothing is exported.",
            private=f"It reads: {text[:300]}",
        )
    return problem


def _read_cells(db: DuckDBPyConnection, path: Path, options: ReadOptions) -> ReadReport:
    """A file that starts with an address needs no header."""
    try:
        return read_table(db, path, OPT_OUTS, into="opt_out_cells", options=options)
    except UserError:
        with suppress(UserError):
            bare = read_table(
                db, path, _BARE_LIST, into="opt_out_cells", options=replace(options, header_optional=True)
            )
            if not any(bare.header) and bare.first_rows and find_addresses(bare.first_rows[0][0]):
                return bare
        raise


def mark_cells(db: DuckDBPyConnection, region: str | None, salt: str, others: Sequence[DetailColumn] = ()) -> None:
    """Turn the table `opt_out_cells` into `opt_out_marks` (line, entry, mark, exact_mark)."""
    engine = DuckDBEngine(db)
    stage_countries(db, "opt_out_cells")
    engine.stage("opt_out_rows", query("audiences/gate/opt_out_rows", region=region, rounded=ROUNDED))
    hash_details(db, "opt_out_rows", [*_DETAILS, *others], into="opt_out_details", seeking=True)
    engine.stage("opt_out_marks", query("audiences/gate/opt_out_marks", salt=salt, blanks=BLANKS, rounded=ROUNDED))
