"""A small pipeline with the real one's shape: a calendar, daily tables, a window and a summary."""

from datetime import date

from adtarget_dagster.build import Check, Column, Daily, Outcome, Window, table

AMOUNT = [Column("day", "DATE"), Column("amount", "BIGINT")]
TOY = {"group": "toy", "when": lambda settings: settings.survey, "columns": AMOUNT}


@table(
    **TOY,
    settings=lambda s: (s.survey.responses,),
    checks={"positive": "No amount is negative.", "several": "There are several days."},
    blocking=["positive"],
)
def log_files(build, file):
    amounts = dict(line.split() for line in file.read_text().splitlines())
    build.store_rows(amounts.items())
    checks = [
        Check("positive", "-" not in "".join(amounts.values()), "An amount is negative."),
        Check("several", len(amounts) > 1),
    ]
    return Outcome(days={date.fromisoformat(day): amount for day, amount in amounts.items()}, checks=checks)


@table(**TOY, inputs=["log_files"], daily=Daily(), checks={"under_cap": "The amount is under 100."})
def capped(build):
    build.store(f"select day, least(amount, 100) as amount from log_files where day = '{build.day}'")
    return Outcome(checks=[Check("under_cap", *build.fetch_one("select amount < 100 from stored"))])


@table(**TOY, inputs=[Window("capped", -2, -1)], daily=Daily(side_by_side=True))
def recent(build):
    build.store(f"select date '{build.day}' as day, coalesce(sum(amount), 0) as amount from capped")
    return Outcome()


@table(**TOY, inputs=["recent"], daily=Daily(days=lambda settings, days: days[-1:]))
def latest(build):
    build.store("from recent")
    return Outcome()


@table(**TOY, inputs=["capped"], settings=lambda s: (s.seed,), delete_when_stale=True)
def total(build, seed):
    build.store(f"select max(day) as day, sum(amount) + {seed} as amount from capped")
    (build.project.folder / "total.txt").write_text("total")
    return Outcome(files=[build.project.folder / "total.txt"])


TABLES = [log_files, capped, recent, latest, total]
