"""How `adtarget init` tells an ad report."""

from adtarget_dagster.experiments.reports.headers import header_row
from adtarget_dagster.experiments.reports.report import best_sheet, parse_report
from adtarget_dagster.inputs.files import format_of
from adtarget_dagster.inputs.recognition import Evidence, FileHead, InputKind, Match

_COVER_SHEET_ROWS = 20


def _report(head: FileHead) -> Match | None:
    width = max(len(record.cells) for record in head.records)
    grid = [[*map(str.strip, each.cells), *[""] * (width - len(each.cells))] for each in head.records]
    if format_of(head.path) == "workbook" and len(grid) < _COVER_SHEET_ROWS:
        grid = best_sheet(head.path, {})
    if header_row(grid, {}) is None:
        return None
    report = parse_report(head.path, grid, {})
    # A log has a row for each impression, which it may number.
    is_summed = report.rows["impressions"].max() > 1 and (report.named_by or report.columns.measures["spend"])
    return Match(Evidence.CERTAIN) if is_summed else None


INPUTS = [InputKind("ad_results", "report", "as the ad platform exported it", _report)]
