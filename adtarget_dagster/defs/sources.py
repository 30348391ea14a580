"""The user's files as observable source assets: `<table>_source` stands for those that the table reads."""

from collections.abc import Iterator
from typing import Any

import dagster as dg

from adtarget_dagster.build import Table
from adtarget_dagster.build.fingerprint import input_files
from adtarget_dagster.build.plan import Plan
from adtarget_dagster.catalog import open_plan
from adtarget_dagster.inputs.copies import fetch_error
from adtarget_dagster.warehouse.files import digest_of

MAX_FILES_NAMED = 20


def source_key(plan: Plan, table: Table) -> dg.AssetKey | None:
    return dg.AssetKey(f"{table.name}_source") if input_files(plan.settings, table) else None


def source_assets(plan: Plan) -> list[dg.AssetsDefinition]:
    return [_source_asset(plan, table, key) for table in plan.tables.values() if (key := source_key(plan, table))]


def observe(plan: Plan, table: Table) -> tuple[str, dict[str, Any]]:
    """The files' data version, which follows their names and content, and their metadata."""
    project, files = plan.project, input_files(plan.settings, table)
    version = digest_of([[project.name_of(file), project.digest(file)] for file in files])
    names = [project.name_of(file) + ("" if file.exists() else " (missing)") for file in files[-MAX_FILES_NAMED:]]
    error = next(filter(None, map(fetch_error, files)), None)
    return version, {"files": len(files), "names": ", ".join(names)} | ({"last fetch": error} if error else {})


def _source_asset(loaded: Plan, table: Table, key: dg.AssetKey) -> dg.AssetsDefinition:
    spec = dg.AssetSpec(key, group_name=table.group, description=f"The files that `{table.name}` reads.")

    @dg.multi_observable_source_asset(specs=[spec], name=key.to_user_string())
    def files() -> Iterator[dg.ObserveResult]:
        version, metadata = observe(open_plan(loaded.project.folder), table)
        yield dg.ObserveResult(asset_key=key, data_version=dg.DataVersion(version), metadata=metadata)

    return files
