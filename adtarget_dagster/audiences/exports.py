"""Writing each campaign's lists for the platforms."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from adtarget_dagster.audiences.directory import update_directory
from adtarget_dagster.audiences.holdout import design_of
from adtarget_dagster.audiences.ledger import Ledger, ListSize, open_ledger
from adtarget_dagster.audiences.platforms import PLATFORMS
from adtarget_dagster.build import Build, Check, Outcome
from adtarget_dagster.inputs.copies import require_fetched
from adtarget_dagster.project import Project
from adtarget_dagster.warehouse.engine import select_rows
from adtarget_dagster.warehouse.sql import Query, query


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
    version: int
    uploaded_version: int | None


def write_exports(build: Build, salt: str, shares: Mapping[str, float]) -> Outcome:
    """Export `audiences` less the hold-outs. A campaign that is gone from the settings has all its people removed."""
    require_fetched(build.project.folder)
    if not build.has("audiences"):
        build.engine.attach("audiences", [], {"campaign": "VARCHAR", "user_id": "VARCHAR", "holdout": "BOOLEAN"})
    designs = [(campaign, design_of(share, salt)) for campaign, share in shares.items()]
    build.engine.stage("designs", Query("designs", select_rows(designs, {"campaign": "VARCHAR", "design": "VARCHAR"})))
    with open_ledger(build.project, build.db) as ledger:
        ledger.export(
            list(shares),
            rows=query("audiences/export_rows", platforms=PLATFORMS, has=build.has),
            keys=query("audiences/member_keys", has=build.has),
            member_marks=query("audiences/person_marks", people="audiences", has=build.has),
            member_tokens=query("audiences/member_tokens"),
        )
        exports = [_export(build.project, ledger, size) for size in ledger.sizes()]
    update_directory(build.project, build.db, "contacts")
    build.store_rows(exports)
    small = _describe_small(exports)
    return Outcome(
        summary=_describe(exports),
        figures={"to_remove": sum(each.to_remove for each in exports), "version": ledger.head.version},
        checks=[Check("lists_large_enough", not small, small)],
        files=[build.project.folder / each.file for each in exports if each.file],
    )


def _export(project: Project, ledger: Ledger, size: ListSize) -> Export:
    campaign, platform, people, to_remove = size
    confirmed = ledger.head.confirmed.get(campaign, {}).get(platform.name)
    return Export(
        campaign=campaign,
        platform=platform.title,
        file=project.name_of(ledger.files.list_file(campaign, platform)) if people else None,
        people=people,
        minimum=platform.minimum,
        large_enough=people >= platform.minimum,
        removal_file=project.name_of(ledger.files.removal_file(campaign, platform)) if to_remove else None,
        to_remove=to_remove,
        version=ledger.head.version,
        uploaded_version=confirmed[0] if confirmed else None,
    )


def _describe(exports: Sequence[Export]) -> str:
    if lists := sum(each.file is not None for each in exports):
        summary = f"{lists} hashed lists are ready in exports/, as version {exports[0].version}."
    else:
        summary = "There is nobody to export."
    if waiting := sorted({each.campaign for each in exports if each.to_remove}):
        summary += (
            f" People have left {', '.join(waiting)}: upload the lists under remove/ first, "
            f"then confirm with `adtarget uploaded --version {exports[0].version}`."
        )
    return summary


def _describe_small(exports: Sequence[Export]) -> str:
    return " ".join(
        f"{each.file} has {each.people}, under {each.platform}'s minimum of {each.minimum} people."
        for each in exports
        if each.file and not each.large_enough
    )
