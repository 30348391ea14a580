"""A stored version's manifest, as Dagster shows it."""

import base64
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import dagster as dg

from adtarget_dagster.build import Check, Table
from adtarget_dagster.build.plan import Plan
from adtarget_dagster.warehouse.manifest import Manifest, Partition


def declared_metadata(plan: Plan, table: Table) -> dict[str, Any]:
    columns = [dg.TableColumn(*column) for column in table.public_columns(plan.settings)]
    named = {} if table.internal else {"dagster/table_name": table.name}
    return {"dagster/column_schema": dg.TableSchema(columns)} | named


def stored_metadata(plan: Plan, partition: Partition, manifest: Manifest, *, rebuilt: bool) -> dict[str, Any]:
    metadata: dict[str, Any] = {"dagster/partition_row_count" if partition.day else "dagster/row_count": manifest.rows}
    metadata |= {
        "summary": manifest.summary,
        "rebuilt": rebuilt,
        "seconds": round(manifest.seconds, 2),
        **manifest.figures,
    }
    if manifest.set_aside:
        metadata["rows set aside"] = sum(manifest.set_aside.values())
    for title, file in manifest.plots.items():
        image = base64.b64encode((plan.project.warehouse.folder(partition, manifest) / file).read_bytes()).decode()
        metadata[title] = dg.MetadataValue.md(f"![plot](data:image/png;base64,{image})")
    return metadata


def check_results(table: Table, checks: Mapping[Partition, Sequence[Check]]) -> Iterable[dg.AssetCheckResult]:
    """One result for each declared check, over all the days that a step covered."""
    for name in table.checks:
        found = [(partition, check) for partition, each in checks.items() for check in each if check.name == name]
        failed = [(partition, check) for partition, check in found if not check.passed]
        told = [(partition, check) for partition, check in failed or found[-1:] if check.detail]
        details = [f"{partition.day}: {check.detail}" if partition.day else check.detail for partition, check in told]
        blocks = any(check.blocking for _, check in failed)
        yield dg.AssetCheckResult(
            check_name=name,
            passed=not failed,
            severity=dg.AssetCheckSeverity.ERROR if blocks else dg.AssetCheckSeverity.WARN,
            description=_as_text(" ".join(details)) if found else "Nothing to check.",
        )


def _as_text(text: str) -> str:
    """Descriptions are shown as Markdown, and may quote a file's or a campaign's name."""
    return re.sub(r"([\\`*\[\]<>])", r"\\\1", text)
