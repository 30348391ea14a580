"""What a run prints when it ends: what to do next or, if there is nothing, what it found."""

from collections.abc import Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from adtarget_dagster.build.findings import latest_manifests, problems, stored_manifests
from adtarget_dagster.build.plan import Plan
from adtarget_dagster.language.plurals import counted
from adtarget_dagster.report.tables import REPORT_FILE
from adtarget_dagster.warehouse.manifest import Partition

MAX_PROBLEMS = 8


def print_summary(plan: Plan, asked: Sequence[str], built: Sequence[Partition], seconds: float) -> None:
    console = Console(highlight=False, markup=False, emoji=False)
    if not plan.tables:
        console.print("adtarget.toml names no input files, so there is nothing to build. `adtarget init` can help.")
        return
    manifests = stored_manifests(plan, plan.with_ancestors(asked))
    latest = latest_manifests(manifests)
    if (report := latest.get("report")) and report.summary:
        console.print("\nWhat to do next", style="bold")
        console.print(report.summary, soft_wrap=True)
    else:
        findings = Table.grid(padding=(0, 2))
        findings.add_column(style="bold cyan", no_wrap=True)
        findings.add_column(overflow="fold")
        for name, manifest in latest.items():
            if manifest.summary and (name in asked or (plan.tables[name].headline and not asked)):
                findings.add_row(name, Text(manifest.summary))
        console.print()
        console.print(findings)
    if found := problems(manifests):
        console.print("\nWorth a look", style="bold yellow")
        for problem in found[:MAX_PROBLEMS]:
            console.print(f"- {problem}")
        if len(found) > MAX_PROBLEMS:
            console.print(f"- and {len(found) - MAX_PROBLEMS} more, in {REPORT_FILE} and `adtarget ui`")
    tables = len({partition.table for partition in built})
    work = f"Built {counted(tables, 'table')} in {seconds:.0f} s." if built else "Nothing was stale."
    console.print(f"\n{work}", style="bold")
    console.print(f"Tables:  {plan.project.database}", soft_wrap=True)
    for label, name, path in (("Exports:", "exports", "exports"), ("Report: ", "report", REPORT_FILE)):
        if name in latest and latest[name].files:
            console.print(f"{label} {plan.project.folder / path}", soft_wrap=True)
