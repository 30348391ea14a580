"""The report, which is made from every other table."""

from collections.abc import Sequence
from pathlib import Path

from adtarget_dagster.build import Build, Column, Outcome, Table, table
from adtarget_dagster.project import STATE_FOLDER
from adtarget_dagster.report.setup import Setup, deliveries, setup_of
from adtarget_dagster.warehouse.files import write_atomically

REPORT_FILE = "report.html"

_UNMARKED = Path(STATE_FOLDER, "report_unmarked")  # one of the table's files, so that a marked report is stale
_NOTICE = (
    '<p class="outdated" role="alert">This report is out of date: files or settings have changed since it was made, '
    "or a run has failed. Do not act on it. <code>adtarget run</code> makes a new one, or says what is wrong.</p>"
)


def mark_outdated(folder: Path) -> None:
    """Put a notice at the top of the report. If the disk is too full for that, delete the report."""
    report = folder / REPORT_FILE
    (folder / _UNMARKED).unlink(missing_ok=True)
    page = report.read_text("utf-8", errors="replace") if report.exists() else ""
    if '<p class="brand">adtarget</p>' in page and _NOTICE not in page:
        try:
            write_atomically(report, page.replace("<body>", f"<body>\n{_NOTICE}", 1), private=False)
        except OSError:
            report.unlink()


def report_table(others: Sequence[Table]) -> Table:
    groups = {other.name: other.group for other in others}

    @table(
        when=lambda s: any(other.when(s) for other in others),
        inputs=[other.name for other in others],
        settings=lambda s: (setup_of(s),),
        state=deliveries,
        columns=[Column("file", "VARCHAR", "The report, in the project folder.")],
        reads_outcomes=True,
    )
    def report(build: Build, setup: Setup) -> Outcome:
        """One self-contained page: what to do next, each campaign, the results and the budget, then the evidence."""
        from adtarget_dagster.report.page import Report, ReportData

        made = Report(ReportData(build.project, build.db, build.input_manifests(), groups, setup))
        write_atomically(build.project.folder / REPORT_FILE, made.page(), private=False)
        (build.project.folder / _UNMARKED).touch()
        build.store_rows([[REPORT_FILE]])
        return Outcome(
            summary="\n".join(f"{number}. {action.line}" for number, action in enumerate(made.actions, 1)),
            figures={"data problems": len(made.data.problems)},
            files=[Path(REPORT_FILE), _UNMARKED],
        )

    return report
