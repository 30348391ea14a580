"""Lifting remembered opt-outs."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from adtarget_dagster.audiences.barring import attach_people, match_opt_outs, stage_ids
from adtarget_dagster.audiences.configured import audience_of
from adtarget_dagster.audiences.fields import OPT_OUTS
from adtarget_dagster.audiences.opt_outs import mark_cells, read_opt_outs
from adtarget_dagster.audiences.remembered import RememberedOptOuts
from adtarget_dagster.audiences.removals import refresh_gate
from adtarget_dagster.build.plan import Plan
from adtarget_dagster.errors import UserError
from adtarget_dagster.inputs.fields import ReadOptions
from adtarget_dagster.settings.base import find_files
from adtarget_dagster.warehouse.engine import DuckDBEngine, connect, create_view, fetch_value, stage_rows
from adtarget_dagster.warehouse.files import content_digest
from adtarget_dagster.warehouse.sql import query

_NUMBER = re.compile(r"(?=.*\D)\+?[\d ().-]+")  # bare digits are an id


class Readmission(NamedTuple):
    lifted: int
    kept: int  # they name the file's people, but another file has named them too


def readmit(plan: Plan, named: Sequence[str] | Path, *, everyone: bool = False) -> Readmission:
    """Lift the opt-outs of the people with these ids, addresses or numbers, or of those in a file.

    Without `everyone`, a file lifts only the opt-outs that came from it and from no other.
    """
    refresh_gate(plan)  # so that an id finds the opt-out that gave its address
    project, audience = plan.project, audience_of(plan.settings)
    options = ReadOptions(columns=audience.columns, encoding=audience.encoding)
    with connect() as db:
        attach_people(db, project)
        with RememberedOptOuts(project, db) as memory:
            if isinstance(named, Path):
                read_opt_outs(db, named, audience.phone_region, options, memory.salt)
            else:
                _stage_words(db, named)
                mark_cells(db, audience.phone_region, memory.salt)
            create_view(db, "opt_outs", memory.rows)
            asked = _find_entries(db, memory.salt)
            if isinstance(named, Path) and not everyone:
                from_file = "select distinct entry from remembered where starts_with($1, source)"
                db.execute(f"create or replace temp table lifted as {from_file}", [content_digest(named)])
            for path in find_files(audience.suppress):
                read_opt_outs(db, path, audience.phone_region, options, memory.salt)
                _refuse_if_listed(db, project.name_of(path))
            lifted = _count_lifted(db)
            db.execute("delete from remembered where entry in (from lifted)")
            memory.save(outside_build=True)
    return Readmission(lifted, max(asked - lifted, 0))


def _stage_words(db: DuckDBPyConnection, words: Sequence[str]) -> None:
    schema = {"line": "BIGINT"} | {field.name: "VARCHAR" for field in OPT_OUTS}
    rows = [
        dict.fromkeys(schema) | {"line": line, "user_id": word, "phone": word if _NUMBER.fullmatch(word) else None}
        for line, word in enumerate(words)
    ]
    stage_rows(db, "opt_out_cells", rows, schema)


def _find_entries(db: DuckDBPyConnection, salt: str) -> int:
    """Make `lifted` the remembered opt-outs of the people in `opt_out_marks`, and count them."""
    stage_ids(db)
    match_opt_outs(db, "opt_out_marks", salt, into="asked_matches")
    match_opt_outs(db, "opt_outs", salt, into="opt_out_matches")
    DuckDBEngine(db).stage("lifted", query("audiences/gate/asked_entries"))
    return _count_lifted(db)


def _count_lifted(db: DuckDBPyConnection) -> int:
    return fetch_value(db, "select count(*) from lifted")


def _refuse_if_listed(db: DuckDBPyConnection, file: str) -> None:
    listed = "select count(distinct line), min(line) from opt_out_marks where entry in (from lifted)"
    [(count, line)] = db.execute(listed).fetchall()
    if count:
        raise UserError(
            f"Nobody was readmitted, since the next run would bar them again: {file} still lists {count:,} of these "
            f"opt-outs, the first on line {line}. Delete those rows, or take the file out of audience.suppress."
        )
