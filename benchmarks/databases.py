"""Ten million impressions from PostgreSQL on loopback: adtarget's fetch beside pandas.read_sql."""

import os
import sys
from pathlib import Path

from harness import print_header, print_row, scratch

sys.path.append(str(Path(__file__).parent.parent))
from tests.servers import postgres, postgres_url

ROWS = 10_000_000
FILL = """insert into impressions select
    timestamp '2026-03-01' + n * interval '0.0864 seconds', 'device-' || (n::bigint * 7919 % 1000003), n % 500,
    (array['ios', 'android', 'web'])[n % 3 + 1], (n % 29 = 0)::int
from generate_series({}, {}) as n"""
SOURCE = '{ database = "SHOP_URL", query = "select * from impressions" }'


def execute(sql: str) -> None:
    from adbc_driver_postgresql import dbapi

    with dbapi.connect(os.environ["SHOP_URL"], autocommit=True) as database, database.cursor() as cursor:
        cursor.executescript(sql)


def fetch() -> None:
    from adtarget_dagster.project import Project
    from adtarget_dagster.remote.fetching import fetch_inputs
    from adtarget_dagster.settings import load_settings

    assert not fetch_inputs(Project(), load_settings(Path.cwd()))


def read_sql() -> None:
    import pandas as pd

    address = os.environ["SHOP_URL"].replace("postgresql:", "postgresql+psycopg:")
    assert len(pd.read_sql("select * from impressions", address)) == ROWS


def main() -> None:
    size = f"{ROWS:,} rows of 5 columns"
    with postgres() as port, scratch() as bench:
        os.environ["SHOP_URL"] = postgres_url(port)
        execute('create unlogged table impressions ("timestamp" timestamp, device text, adid int, os text, click int)')
        execute(FILL.format(0, ROWS - 1))
        execute("vacuum analyze impressions")
        print_header()
        print_row("Read a query", size, "pandas.read_sql, psycopg 3", bench.python(__file__, "read_sql"))
        bench.configure(f"[orders]\nlines = {SOURCE}")
        print_row("Read a query", size, "adtarget", bench.python(__file__, "fetch"), "to Parquet")
        bench.configure(f"[clicks]\nlogs = {SOURCE}")
        print_row("Read logs, day by day", size, "adtarget", bench.python(__file__, "fetch"), "10 days")
        execute(FILL.format(ROWS, ROWS * 11 // 10 - 1))
        print_row("Read one more day", "1,000,000 more rows", "adtarget", bench.python(__file__, "fetch"))


if __name__ == "__main__":
    {"fetch": fetch, "read_sql": read_sql}[sys.argv[1]]() if sys.argv[1:] else main()
