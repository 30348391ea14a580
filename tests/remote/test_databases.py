import sqlite3
import stat
from contextlib import closing

import pytest

from adtarget_dagster.errors import UserError
from adtarget_dagster.inputs.cells import read_cells
from adtarget_dagster.remote.fetching import is_due
from tests.servers import PASSWORD, free_port, postgres_url

pytestmark = pytest.mark.servers

FOLLOWS = '[interests]\nfollows = { database = "SHOP_URL", query = "select * from follows; -- all" }'
LOGS = '[clicks]\nlogs = { database = "SHOP_URL", query = "select * from log" }\ntime = "Shown At"\nuser = "who"'


@pytest.fixture
def sqlite(project, monkeypatch):
    monkeypatch.setenv("SHOP_URL", "sqlite:///shop [1].db")
    with closing(sqlite3.connect(project.folder / "shop [1].db", isolation_level=None)) as database:
        yield database


@pytest.fixture(params=["postgres", "sqlite"])
def execute(request):
    return request.getfixturevalue(request.param).executescript


def follows(project):
    project.build("follows")
    return project.rows("select user_id, item from follows order by all")


def test_only_a_change_of_content_makes_a_table_stale(project, fetch, execute):
    execute("create table follows (user_id text, item int); insert into follows values ('007', 1), ('b', 2)")
    project.configure(FOLLOWS)
    assert is_due(project.plan().project, project.plan().settings)
    assert (fetch(), follows(project)) == ("", [["007", "1"], ["b", "2"]])
    assert not is_due(project.plan().project, project.plan().settings)
    execute("delete from follows; insert into follows values ('b', 2), ('007', 1)")
    assert (fetch(), project.plan().outdated(["follows"])) == ("", [])
    execute("update follows set item = 3 where item = 2")
    assert (fetch(), follows(project)) == ("", [["007", "1"], ["b", "3"]])


@pytest.mark.parametrize("times", [("'2026-03-0{} 10:00:00'", "timestamp"), ("1772272800 + 86400 * {}", "bigint")])
def test_logs_are_fetched_day_by_day(project, fetch, copies, execute, times):
    def add(day):
        execute(f"insert into log values ({times[0].format(day)}, 'a', 0), ({times[0].format(day)}, 'b{day}', 1)")

    def fetched_anew():
        before = copies()
        assert fetch() == ""
        return len(copies().items() - before.items())

    execute(f'create table log ("Shown At" {times[1]}, who text, click int)')
    project.configure(LOGS)
    add(1)
    add(3)
    assert [fetched_anew(), fetched_anew()] == [2, 0]
    add(5)
    assert fetched_anew() == 1
    execute("update log set click = 0 where who = 'b1'")
    assert fetched_anew() == 1
    execute("""delete from log where "Shown At" = (select max("Shown At") from log)""")
    assert fetched_anew() == 0
    project.build("log_files")
    days = project.rows("select day::text, impressions, clicks from log_files order by day")
    assert days == [["2026-03-01", 2, 0], ["2026-03-03", 2, 1]]


def test_any_change_to_a_day_in_postgres_is_fetched(project, fetch, copies, postgres):
    postgres.executescript("""create table log ("Shown At" timestamptz, who text, click int, extra json);
        insert into log values ('2026-03-01', 'a', 0, '1'), ('2026-03-01', 'b', 1, '1'), ('2026-03-02', 'c', 0, null),
        (null, 'd', 0, null), ('infinity', 'e', 0, null)""")
    project.configure(LOGS)
    assert fetch() == ""
    for change, whose in [
        ("click = 1 - click where who < 'c'", "ab"),
        ("extra = '2' where who = 'c'", "c"),
        ("click = null where who = 'd'", "d"),
        ("click = 1 where who = 'e'", "e"),
    ]:
        before = copies()
        postgres.executescript(f"update log set {change}")
        assert fetch() == ""
        [(path, _)] = copies().items() - before.items()
        assert sorted(row[1] for row in read_cells(path)[1:]) == list(whose)


def test_no_rows_is_an_error_where_there_were_some(project, fetch, execute):
    execute("create table follows (user_id text, item text); insert into follows values ('a', 'x')")
    project.configure(FOLLOWS)
    fetch()
    execute("delete from follows")
    assert "gave no rows" in fetch()
    assert follows(project) == [["a", "x"]]
    project.configure(FOLLOWS.replace(" }", ", allow_empty = true }"))
    assert fetch() == ""


def test_a_query_cannot_write(project, fetch, execute):
    execute("create table follows (user_id text, item text); insert into follows values ('a', 'x')")
    project.configure(FOLLOWS.replace("select * from follows", "delete from follows returning *"))
    assert "the query failed" in fetch()
    project.configure(FOLLOWS)
    assert (fetch(), follows(project)) == ("", [["a", "x"]])


def test_a_cut_connection_leaves_the_last_copy(project, fetch, copies, postgres):
    postgres.executescript("create table follows as select n as user_id, 'x' as item from generate_series(1, 50000) n")
    project.configure(FOLLOWS)
    fetch()
    before, size = copies(), postgres.relay.received
    postgres.executescript("update follows set item = 'y'")
    postgres.relay.cut_after = size * 1.8
    assert "connection was lost" in fetch()
    assert (copies(), postgres.relay.cuts) == (before, 1)
    assert (fetch(), len(follows(project))) == ("", 50_000)


def test_postgres_types_arrive_as_a_csv_would_show_them(project, fetch, copies, postgres):
    postgres.executescript("""create type size as enum ('big'); create table follows as select
        'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'::uuid as user_id, 12345678901234567890::numeric as item,
        2.000 as two, 'big'::size as size, '10.0.0.1'::cidr as net, array['a', 'b'] as tags, true as yes,
        date '2026-03-01' as day, null as nothing, 12.5::money as price""")
    project.configure(FOLLOWS)
    assert fetch() == ""
    cells = ["12345678901234567890", "2", "big", "10.0.0.1/32", "a,b", "true", "2026-03-01", "", "12.5"]
    assert read_cells(*copies())[1] == ["a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11", *cells]


@pytest.mark.parametrize("kind", ["date", "timestamp", "timestamptz"])
def test_an_infinite_time_stays_infinite(project, fetch, copies, postgres, kind):
    postgres.executescript(f"""create table follows as select 'u' as user_id, cast(cell as {kind}) as item,
        array[cast(cell as {kind})] as times from unnest(array['infinity', '-infinity', null, '1969-07-20']) as cell""")
    project.configure(FOLLOWS)
    assert fetch() == ""
    rows = read_cells(*copies())[1:]
    assert [row[1:] for row in rows[:3]] == [["infinity"] * 2, ["-infinity"] * 2, ["", ""]]
    assert rows[3][1].startswith("1969-07-")


def test_a_columns_type_is_not_taken_from_its_first_rows(project, fetch, sqlite):
    sqlite.execute("create table follows (user_id, item)")
    sqlite.executemany("insert into follows values (?, ?)", [(1, None), (2.0, 5), ("007", "x")])
    project.configure(FOLLOWS)
    assert (fetch(), follows(project)[0]) == ("", ["007", "x"])


@pytest.mark.parametrize("password", ["wrong-pw-123", "wr@ng/pw-123", "wrong%zzpw-123"])
def test_a_refused_login_is_told_without_the_password(project, fetch, postgres, monkeypatch, password):
    # The hostaddr keeps the client on loopback, whatever it makes of the password.
    monkeypatch.setenv("SHOP_URL", postgres_url(postgres.relay.port, password) + "?hostaddr=127.0.0.1")
    monkeypatch.setenv("PGHOSTADDR", "127.0.0.1")
    monkeypatch.setenv("PGPORT", str(postgres.relay.port))
    project.configure(FOLLOWS)
    said = fetch()
    assert "`follows` was not fetched from the database in $SHOP_URL: the connection or the login failed" in said
    assert "pw-123" not in said
    with pytest.raises(UserError, match="login failed"):
        project.build("follows")


def test_other_failures_name_their_cause(project, fetch, monkeypatch):
    project.configure(FOLLOWS)
    monkeypatch.delenv("SHOP_URL", raising=False)
    assert "SHOP_URL is not set" in fetch()
    monkeypatch.setenv("SHOP_URL", "sqlite:///absent.db")
    assert "unable to open" in fetch()
    assert not (project.folder / "absent.db").exists()
    monkeypatch.setenv("SHOP_URL", postgres_url(free_port()))
    assert "not fetched" in fetch()


def test_copies_are_private_hold_no_secret_and_go_with_their_setting(project, fetch, copies, postgres):
    postgres.executescript("create table follows as select 'a' as user_id, 'x' as item")
    project.configure(FOLLOWS)
    fetch()
    follows(project)
    [copy] = copies()
    assert [stat.S_IMODE(path.stat().st_mode) for path in (copy, copy.parents[1])] == [0o600, 0o700]
    assert not project.files_holding(PASSWORD.encode())
    project.configure("")
    assert (fetch(), copies()) == ("", {})


def test_postgres_is_read_in_a_read_only_transaction(project, fetch, postgres):
    postgres.executescript("create sequence counter")
    project.configure(FOLLOWS.replace("* from follows", "nextval('counter')"))
    assert "read-only transaction" in fetch()
