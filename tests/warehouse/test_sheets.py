import csv

from adtarget_dagster.warehouse.sheets import write_sheet


def test_a_sheet_runs_no_formula_and_keeps_numbers(tmp_path):
    write_sheet(tmp_path / "sheet.csv", ["=a", "b"], [["@SUM(A1)", -2], ["crème", None]])
    with (tmp_path / "sheet.csv").open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file)) == [["'=a", "b"], ["'@SUM(A1)", "-2"], ["crème", ""]]
