"""Writing each campaign's lists for the platforms."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from adtarget_dagster.audiences.ledger import Ledger
from adtarget_dagster.audiences.platforms import PLATFORMS
from adtarget_dagster.project import Project
from adtarget_dagster.warehouse.sql import query


class Export(NamedTuple):
    """A row of `exports`."""

    campaign: str
    platform: str
    file: str | None
    people: int
    minimum: int
    large_enough: bool
    removal_file: str | None
    to_remove: int


def write_exports(db: DuckDBPyConnection, project: Project, salt: str, shares: dict[str, float]) -> list[Export]:
    """Export `audiences` less the hold-outs. A campaign that is gone from the settings has all its people removed."""
    db.execute(f"create or replace temp table details as {query('audiences/member_details').text}")
    ledger, written = Ledger(project), []
    with ledger.lock:
        for campaign in [name for name in ledger.campaigns() if name not in shares] + list(shares):
            for platform in PLATFORMS:
                rows = db.execute(query("audiences/export", campaign=campaign, hashes=platform.hashes).text).fetchall()
                to_remove, people = ledger.export(campaign, platform, rows), len({row[0] for row in rows})
                file = project.name_of(ledger.list_file(campaign, platform)) if people else None
                removals = project.name_of(ledger.removal_file(campaign, platform)) if to_remove else None
                if people or to_remove:
                    size = (people, platform.minimum, people >= platform.minimum)
                    written.append(Export(campaign, platform.title, file, *size, removals, to_remove))
            design = hashlib.sha256(f"{salt} {shares.get(campaign)}".encode()).hexdigest()[:8]
            ledger.note_members(
                campaign, design, db.execute(query("audiences/arms", campaign=campaign).text).fetchall()
            )
    return written


def describe_exports(exports: Sequence[Export]) -> str:
    lists = sum(each.file is not None for each in exports)
    summary = f"{lists} hashed lists are ready in exports/." if lists else "There is nobody to export."
    if waiting := sorted({each.campaign for each in exports if each.to_remove}):
        summary += (
            f" People have left {', '.join(waiting)}: upload the lists under remove/ first, "
            "then confirm with `adtarget uploaded`."
        )
    return summary


def describe_small(exports: Sequence[Export]) -> str:
    return " ".join(
        f"{each.file} has {each.people}, under {each.platform}'s minimum of {each.minimum} people."
        for each in exports
        if each.file and not each.large_enough
    )
