"""Declarations and manifests, as Dagster shows them."""

import re
from base64 import b64encode
from collections.abc import Mapping, Sequence
from typing import Any

import dagster as dg

from adtarget_dagster.build import Check, Table
from adtarget_dagster.build.plan import Plan
from adtarget_dagster.charts import load_plots
from adtarget_dagster.warehouse.manifest import Manifest, Partition

# Dagster has no status for an asset that was withdrawn, but a failed check of severity ERROR turns it red.
FILES_IN_PLACE = "files_in_place"
WITHDRAWN = "Its files were out of date, and have been withdrawn until it is built again."


def declared_metadata(plan: Plan, table: Table) -> dict[str, Any]:
    columns = [dg.TableColumn(*column) for column in table.public_columns(plan.settings)]
    named = {} if table.internal else {"dagster/table_name": table.name}
    return {"dagster/column_schema": dg.TableSchema(columns)} | named


def stored_metadata(plan: Plan, partition: Partition, *, rebuilt: bool) -> dict[str, Any]:
    manifest = plan.manifest(partition)
    rows = "dagster/partition_row_count" if partition.day else "dagster/row_count"
    if manifest is None:
        return {rows: 0, "summary": "Nothing is stored.", "rebuilt": False}
    summary = WITHDRAWN if is_withdrawn(plan, manifest) else manifest.summary
    metadata = {rows: manifest.rows, "summary": summary, "rebuilt": rebuilt, "seconds": round(manifest.seconds, 2)}
    metadata |= {"built at": dg.MetadataValue.timestamp(manifest.built_at), **manifest.figures}
    if manifest.set_aside:
        metadata["rows set aside"] = sum(manifest.set_aside.values())
    for title, plot in load_plots(plan.project.warehouse.folder(partition, manifest), manifest.plots).items():
        images = [f"![plot](data:image/svg+xml;base64,{b64encode(svg.encode()).decode()})" for svg in plot.panels]
        metadata[title] = dg.MetadataValue.md(f"{' '.join(images)}\n\n{_as_text(plot.note)}")
    return metadata


def is_withdrawn(plan: Plan, manifest: Manifest) -> bool:
    return not all((plan.project.folder / file).exists() for file in manifest.files)


def check_specs(table: Table) -> list[dg.AssetCheckSpec]:
    withdrawal = {FILES_IN_PLACE: "The files that it wrote have not been withdrawn."} if table.delete_when_stale else {}
    return [
        dg.AssetCheckSpec(name, asset=table.name, description=text, blocking=name in table.blocking)
        for name, text in {**table.checks, **withdrawal}.items()
    ]


def stored_checks(plan: Plan, table: Table) -> dict[Partition, Sequence[Check]]:
    return {
        partition: [
            *manifest.checks,
            *([Check(FILES_IN_PLACE, False, WITHDRAWN)] if is_withdrawn(plan, manifest) else []),
        ]
        for partition, manifest in plan.manifests(plan.partitions(table.name)).items()
    }


def check_results(table: Table, checks: Mapping[Partition, Sequence[Check]]) -> list[dg.AssetCheckEvaluation]:
    """One result for each of the table's checks, which fails if it does on any day."""
    results = []
    for spec in check_specs(table):
        found = [(partition, check) for partition, each in checks.items() for check in each if check.name == spec.name]
        failed = [(partition, check) for partition, check in found if not check.passed]
        told = [(partition, check) for partition, check in failed or found[-1:] if check.detail]
        details = [f"{partition.day}: {check.detail}" if partition.day else check.detail for partition, check in told]
        is_error = spec.blocking or spec.name == FILES_IN_PLACE
        results.append(
            dg.AssetCheckEvaluation(
                asset_key=spec.asset_key,
                check_name=spec.name,
                passed=not failed,
                blocking=spec.blocking,
                severity=dg.AssetCheckSeverity.ERROR if is_error else dg.AssetCheckSeverity.WARN,
                description=_as_text(" ".join(details)),
            )
        )
    return results


def _as_text(text: str) -> str:
    """Descriptions are shown as Markdown, and may quote a file's or a campaign's name."""
    return re.sub(r"([\\`*\[\]<>])", r"\\\1", text)
