"""Each command on the sample project, where start-up is most of the cost."""

import sys

from harness import measure, print_header, print_row, scratch

SIZE = "the sample project"
PYTHON = "from adtarget_dagster import api; api.connect().sql('from audiences').df()"


def main() -> None:
    print_header()
    with scratch() as bench:
        print_row("`adtarget --help`", "", "adtarget", bench.adtarget("--help"))
        print_row("`adtarget demo`", SIZE, "adtarget", bench.adtarget("demo", "--project", "."))
        print_row("`adtarget run`, nothing stale", SIZE, "adtarget", bench.adtarget("run"))
        print_row("`adtarget sql`", SIZE, "adtarget", bench.adtarget("sql", "from audiences"))
        print_row(
            "`api.connect` to a DataFrame", SIZE, "adtarget", measure([sys.executable, "-c", PYTHON], bench.folder)
        )
        with (bench.folder / "inputs/opt_outs.csv").open("r+", encoding="utf-8") as opt_outs:
            columns = opt_outs.readline().strip().split(",")
            opt_outs.seek(0, 2)
            opt_outs.write(",".join("u00004" if column == "user_id" else "" for column in columns) + "\n")
        print_row("`adtarget run`, one more opt-out", SIZE, "adtarget", bench.adtarget("run"))
        for day in (bench.folder / ".adtarget/tables/statistical_features").glob("*/current.json"):
            day.unlink()
        days = "--partition-range", "2026-03-01...2026-03-16"
        cost = bench.dagster("asset", "materialize", "--select", "statistical_features", *days)
        print_row("`dagster asset materialize`, 16 days of features", SIZE, "adtarget", cost)


if __name__ == "__main__":
    main()
