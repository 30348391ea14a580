"""The report, which is made from every other table."""

from collections.abc import Sequence

from adtarget_dagster.build import Build, Column, Outcome, Table, table
from adtarget_dagster.build.findings import latest_manifests, problems
from adtarget_dagster.warehouse.files import write_atomically

REPORT_FILE = "report.html"


def report_table(others: Sequence[Table]) -> Table:
    groups = {other.name: other.group for other in others}

    @table(
        group="report",
        when=lambda s: any(other.when(s) for other in others),
        inputs=[other.name for other in others],
        columns=[Column("file", "VARCHAR", "The report, in the project folder.")],
        reads_outcomes=True,
    )
    def report(build: Build) -> Outcome:
        """One self-contained page: the findings in plain words, each group's plots and tables, and data problems."""
        from adtarget_dagster.report.page import Evidence, render

        manifests = build.input_manifests()
        latest = latest_manifests(manifests)
        plots = {
            name: {title: build.folder_of(name) / file for title, file in manifest.plots.items()}
            for name, manifest in latest.items()
        }
        found = problems(manifests)
        page = render(Evidence(build.db, latest, plots, found, groups))
        write_atomically(build.project.folder / REPORT_FILE, page, private=False)
        build.store_rows([[REPORT_FILE]])
        return Outcome(
            summary=f"The findings are in {REPORT_FILE}.",
            figures={"data problems": len(found)},
            files=[build.project.folder / REPORT_FILE],
        )

    return report
