"""Writing each campaign's lists for the platforms."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from adtarget_dagster.audiences.directory import update_directory
from adtarget_dagster.audiences.holdout import design_of
from adtarget_dagster.audiences.ledger import Ledger, open_ledger
from adtarget_dagster.audiences.list_writer import ListSize
from adtarget_dagster.audiences.platforms import PLATFORMS
from adtarget_dagster.build import Build, Check, Outcome
from adtarget_dagster.inputs.copies import require_fetched
from adtarget_dagster.language.plurals import counted
from adtarget_dagster.project import Project
from adtarget_dagster.warehouse.engine import stage_rows
from adtarget_dagster.warehouse.files import digest_of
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
    version: int
    uploaded_version: int | None


def write_exports(
    build: Build,
    salt: str,
    shares: Mapping[str, float],
    exclusions: Sequence[tuple[str, str, str]],
    platforms: Sequence[str],
) -> Outcome:
    """Export `audiences` less the hold-outs. A campaign that is gone from the settings has all its people removed."""
    require_fetched(build.project.folder)
    if not build.has("audiences"):
        build.engine.attach("audiences", [], {"campaign": "VARCHAR", "user_id": "VARCHAR", "holdout": "BOOLEAN"})
    if exclusions:  # from here on they are audiences like any other
        build.db.execute("alter view audiences rename to campaign_members")
        build.engine.stage("audiences", query("audiences/listed_people", exclusions=exclusions, has=build.has))
    shares = {**shares, **{name: 0.0 for _, _, name in exclusions}}
    rows = query("audiences/export_rows", platforms=[each for each in PLATFORMS if each.name in platforms])
    inputs = [manifest.version for manifest in build.input_manifests().values()]
    designs = [(campaign, design_of(share, salt)) for campaign, share in shares.items()]
    stage_rows(build.db, "designs", designs, {"campaign": "VARCHAR", "design": "VARCHAR"})
    with open_ledger(build.project, build.db) as ledger:
        ledger.export(
            list(shares),
            digest_of([build.code_version, inputs, designs, rows.text]),
            rows=rows,
            keys=query("audiences/member_keys"),
            staged={
                "person_records": query("audiences/person_records", people="audiences", has=build.has),
                "member_marks": query("audiences/person_marks"),
                "member_tokens": query("audiences/member_tokens"),
            },
        )
        exports = [_export(build.project, ledger, size) for size in ledger.sizes()]
    update_directory(build.project, build.db, "contacts")
    build.store_rows(exports)
    small, large = _describe_small(exports), _describe_large(exports)
    return Outcome(
        summary=_describe(exports),
        figures={"to_remove": sum(each.to_remove for each in exports), "version": ledger.head.version},
        checks=[Check("lists_large_enough", not small, small), Check("lists_small_enough", not large, large)],
        files=[build.project.folder / each.file for each in exports if each.file],
    )


def _export(project: Project, ledger: Ledger, size: ListSize) -> Export:
    campaign, platform, people, to_remove = size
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
        uploaded_version=ledger.head.confirmed_version(campaign, platform.name) or None,
    )


def _describe(exports: Sequence[Export]) -> str:
    if lists := sum(each.file is not None for each in exports):
        summary = f"Version {exports[0].version} is ready in exports/, with {counted(lists, 'hashed list')}."
    else:
        summary = "There is nobody to export."
    if waiting := sorted({each.campaign for each in exports if each.to_remove}):
        summary += (
            f" People have left {', '.join(waiting)}: upload the lists under remove/ first, "
            f"then confirm with `adtarget uploaded --version {exports[0].version}`."
        )
    return summary


def _describe_large(exports: Sequence[Export]) -> str:
    limits = {each.title: each.maximum for each in PLATFORMS if each.maximum}
    return " ".join(
        f"{each.file} has over the {limits[each.platform]:,} rows that {each.platform} takes in one file: split it."
        for each in exports
        if each.people > limits.get(each.platform, each.people)
    )


def _describe_small(exports: Sequence[Export]) -> str:
    return " ".join(
        f"{each.file} has {each.people}, under {each.platform}'s minimum of {each.minimum} people."
        for each in exports
        if each.file and not each.large_enough
    )
