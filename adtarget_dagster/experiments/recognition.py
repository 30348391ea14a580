"""How `adtarget init` tells an ad report and an experiment's file."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from adtarget_dagster.experiments.lift.arms import is_named_control, likely_control
from adtarget_dagster.experiments.lift.fields import PEOPLE
from adtarget_dagster.experiments.reports.headers import header_row
from adtarget_dagster.experiments.reports.report import best_sheet, parse_report
from adtarget_dagster.inputs.files import format_of
from adtarget_dagster.inputs.headers import mentions
from adtarget_dagster.inputs.recognition import Evidence, FileHead, InputKind, Match, Setting
from adtarget_dagster.settings.base import required

_COVER_SHEET_ROWS = 20
_FEW_ARMS = 12
_OUTCOMES = {"converted", "conversions", "revenue"}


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


def _experiment(head: FileHead) -> Match | None:
    match = head.match(PEOPLE)
    arms = _arms(head, match) if match else []
    if not match or not 1 <= len(arms) <= _FEW_ARMS:
        return None
    has_outcomes = match.headers.keys() & _OUTCOMES
    if not has_outcomes and match.headers.keys().isdisjoint({"user_id", "email"}):
        return None
    # "Group" and "segment" head many columns that are no arms.
    if mentions(match.headers["arm"], "arm|treatment|test|experiment") or any(map(is_named_control, arms)):
        return Match(Evidence.CERTAIN if has_outcomes else Evidence.HEADER_AND_NAME, match.headers)
    is_named = head.is_named("test|experiment|ab|trial|hold ?out")
    return (
        Match(Evidence.HEADER_AND_NAME, match.headers) if is_named or (has_outcomes and likely_control(arms)) else None
    )


def _arms(head: FileHead, match: Match) -> list[str]:
    return sorted({arm.casefold(): arm for arm in head.columns.get(match.headers["arm"], []) if arm}.values())


def _experiment_settings(paths: Sequence[Path]) -> Iterator[Setting]:
    head = FileHead(paths[0])
    match = required(head.match(PEOPLE))
    arms = _arms(head, match)
    control = likely_control(arms)
    yield Setting("control", control or arms[0], "the arm that the others are compared with", commented_out=not control)
    if others := [name for name in head.columns if name not in match.headers.values()]:
        yield Setting("attributes", others[:20], "keep only those known before the test", commented_out=True)
    has_outcomes = match.headers.keys() & _OUTCOMES
    need = "give it while the test is still running" if has_outcomes else "needed: the first day whose orders count"
    yield Setting("start", "2026-03-01", need, commented_out=True)
    yield Setting("end", "2026-03-30", "the last day", commented_out=True)
    yield Setting("cost", 1000, "for the cost per added buyer and the return on spend", commented_out=True)


INPUTS = [
    InputKind("ad_results", "report", "as the ad platform exported it", _report),
    InputKind(
        "experiments",
        "people",
        "user_id, arm, converted, revenue",
        _experiment,
        "each",
        more_settings=_experiment_settings,
    ),
]
