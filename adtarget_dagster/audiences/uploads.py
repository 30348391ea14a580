"""Confirming that lists were uploaded by hand."""

from collections.abc import Sequence

from adtarget_dagster.audiences.ledger import open_ledger
from adtarget_dagster.audiences.platforms import PLATFORMS, Platform
from adtarget_dagster.errors import UserError
from adtarget_dagster.project import Project
from adtarget_dagster.warehouse.engine import connect


def confirm_uploads(
    project: Project,
    version: int,
    campaigns: Sequence[str] | None = None,
    platforms: Sequence[Platform] = PLATFORMS,
    *,
    sure: bool = True,
) -> dict[str, int]:
    """Confirm a version of these campaigns' lists (default: all), and return how many removals that settles of each."""
    with connect() as db, open_ledger(project, db) as ledger:
        exported = list(dict.fromkeys(size.campaign for size in ledger.sizes()))
        return {
            name: ledger.confirm(name, platforms, version, sure=sure) for name in among(campaigns, exported, "campaign")
        }


def among(given: Sequence[str] | None, known: Sequence[str], kind: str) -> Sequence[str]:
    """The names given, which must be known, or else all."""
    for name in given or ():
        if name not in known:
            raise UserError(f"There is no list for the {kind} '{name}'. There are: {', '.join(known) or 'none'}.")
    return given or known
