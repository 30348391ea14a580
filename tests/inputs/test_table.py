import csv
import gzip
import io
import json
import subprocess
import sys
from datetime import datetime

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from adtarget_dagster.erasure import ErasedUsers
from adtarget_dagster.errors import UserError
from adtarget_dagster.inputs.fields import Field, ReadOptions
from adtarget_dagster.inputs.table import read_table
from adtarget_dagster.warehouse.engine import connect

FIELDS = [Field("user_id", person=True), Field("city", blank_ok=True), Field("spend", "number"), Field("click", "flag")]
CLEAN = 'user_id,city,spend,click\n00123,Crème,1234.5,1\n12345678901234567890,"Paris, TX",0.45,0\nu3,,3,0\n'
ROWS = [("00123", "Crème", 1234.5, True), ("12345678901234567890", "Paris, TX", 0.45, False), ("u3", None, 3.0, False)]
PAIR = [Field("source", person=True), Field("target", person=True)]


@pytest.fixture(scope="module")
def db():
    return connect()


@pytest.fixture
def read(db, tmp_path):
    """Gives the rows, each ending in its line, and the ReadReport."""

    def read(content, fields=FIELDS, name="data [1]'s.csv", **options):
        path = tmp_path / name
        if content is not None:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        report = read_table(db, path, fields, into="my table", options=ReadOptions(**options))
        rows = db.execute('from "my table"').fetchall()
        assert report.kept == len(rows)
        assert report.rows_in == report.kept + report.skipped + report.erased + len(report.set_aside)
        return rows, report

    return read


def values(rows):
    return [row[:-1] for row in rows]


def pairs(count):
    return "source,target\n" + "".join(f"a{number},b{number}\n" for number in range(count))


SAVED_AS = {
    "clean": CLEAN,
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 big-endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "cp1252": CLEAN.encode("cp1252"),
    "gzip": gzip.compress(CLEAN.encode()),
    "gzip of cp1252": gzip.compress(CLEAN.encode("cp1252")),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 2),
    "no last line end": CLEAN.strip(),
    "blank lines": "\n" + CLEAN.replace("1\n", "1\n\n,,,\n") + "\n\n",
    "title": "sep=,\nSpend by user\n\n" + CLEAN,
    "padded title": "Spend by user,,,\n,,,\n" + CLEAN,
    "total": CLEAN + "Total,,1237.95,1\n",
    "header again": CLEAN.replace("u3", "user_id,city,spend,click\nu3"),
    "header's spelling": CLEAN.replace("user_id,city,spend", " User ID ,CITY,Spend "),
    "spaces": CLEAN.replace("00123,Crème,", " 00123 , Crème\u00a0, "),
    "ids guarded by a tab": CLEAN.replace("00123", "00123\t"),
    "ids guarded as formulas": CLEAN.replace("00123", '="00123"'),
    "trailing delimiters": CLEAN.replace("0\n", "0,\n"),
    "semicolons": "user_id;city;spend;click\n00123;Crème;1.234,5;yes\n"
    "12345678901234567890;Paris, TX;0,45;No\nu3;;3;NO\n",
    "tabs, reordered, extra": "click\tx\tspend\tcity\tuser_id\nTRUE\t\t$1,234.50\tCrème\t00123\n"
    "false\t\t.45\tParis, TX\t12345678901234567890\nFalse\t\t3.0\t\tu3\n",
    "json lines": '{"user_id": "00123", "spend": 1234.5, "click": true, "city": "Cr\\u00e8me"}\n'
    '{"user_id": 12345678901234567890, "city": "Paris, TX", "spend": 0.45, "click": 0}\n\n'
    '{"user_id": "u3", "spend": 3, "click": false}\n',
}


SAVED_AS["fenced"] = f"```csv\n{CLEAN}```\n"
SAVED_AS["fenced json lines"] = f"```json\n{SAVED_AS['json lines']}```"
SAVED_AS["json lines under a comment"] = "# exported, today\n\n" + SAVED_AS["json lines"]


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_file_reads_the_same_however_it_was_saved(read, form):
    rows, report = read(SAVED_AS[form])
    assert values(rows) == ROWS
    assert not report.set_aside


def test_parquet_keeps_long_ids_and_turns_lists_and_whole_floats_into_text(read, db, tmp_path):
    db.execute(f"""copy (
        select 12345678901234567890::ubigint as id, 7.0::double as ad, ['a', 'b'] as tags, '' as city,
            timestamptz '2026-03-01 23:30:00+00' as seen
    ) to '{tmp_path}/log.parquet'""")
    fields = [Field("id"), Field("ad"), Field("tags"), Field("city", blank_ok=True), Field("seen", "time")]
    rows, _ = read(None, fields, "log.parquet", timezone="Europe/Paris")
    assert rows == [("12345678901234567890", "7", "a,b", None, datetime(2026, 3, 2, 0, 30), 1)]


def test_a_workbook_is_read_from_the_sheet_with_the_columns(read, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet()
    for row in [
        ["Report"],
        [],
        ["id", "seen"],
        [17, datetime(2026, 3, 1, 9, 30)],
        [12345678901234567890, "2026-03-01"],
    ]:
        sheet.append(row)
    book.save(tmp_path / "book.xlsx")
    fields = [Field("id", person=True), Field("seen", "time")]
    rows, report = read(None, fields, "book.xlsx", max_set_aside=1)
    assert rows == [("17", datetime(2026, 3, 1, 9, 30), 4)]
    assert "rounded" in report.set_aside[0].reason
    book.copy_worksheet(sheet)
    book.save(tmp_path / "book.xlsx")
    with pytest.raises(UserError, match="all have the columns"):
        read(None, fields, "book.xlsx")


@pytest.mark.parametrize(
    "text",
    [
        "# Directed graph\n# FromNodeId\tToNodeId\n1\t2\n3\t4\n",
        "% sym\n1 2\n# note\n3 4\n",
        "1   2\n 3\t4\n",
        "1,2,0.5\n3,4,0.1\n",
        "from,to\n1,2\n3,4\n",
        "target,source\n2,1\n4,3\n",
    ],
)
def test_an_edge_list_needs_no_header(read, text):
    assert values(read(text, PAIR, header_optional=True)[0]) == [("1", "2"), ("3", "4")]


def test_ids_that_resemble_comments_and_totals_are_kept(read):
    rows, _ = read("source,target\n%C3%A9,a\n#coffee,b\nTotal,1\nsum,c\n", PAIR, header_optional=True)
    assert [row[0] for row in rows] == ["%C3%A9", "#coffee", "Total", "sum"]


@pytest.mark.parametrize(
    ("bad", "reason"),
    [
        (b"x,y,z", "3 cells where the header has 2"),
        (b"x", "1 cells where the header has 2"),
        (b'x,"y', "quote is not closed"),
        (b"x,", "'target' is blank"),
        (b"x,\xff", "not in the file's encoding"),
        (b"1.23457E+19,y", "rounded"),
        (b"1.2e+9,y", "rounded"),
    ],
)
@pytest.mark.parametrize("position", [5, 1001])
def test_a_bad_row_is_set_aside_alone(read, bad, reason, position):
    lines = pairs(1000).replace("a0,", "é,").encode().splitlines()
    lines.insert(position, bad)
    rows, report = read(b"\n".join(lines), PAIR)
    [aside] = report.set_aside
    assert (aside.line, len(rows)) == (position + 1, 1000)
    assert reason in aside.reason


def test_too_many_bad_rows_fail_without_their_values_in_the_message(read):
    with pytest.raises(UserError) as raised:
        read(CLEAN + "secret,Rome,lots,1\n")
    assert "s.csv: 1 of 4 rows cannot be read. Line 5: 'spend' is not a number" in str(raised.value)
    assert "secret" not in str(raised.value)
    assert "secret" in raised.value.private


def test_a_small_file_may_have_a_bad_row_unless_none_is_allowed(read):
    assert len(read(pairs(20) + "x,\n", PAIR)[1].set_aside) == 1
    with pytest.raises(UserError, match="Every row"):
        read(pairs(2000) + "x,\n", PAIR, max_set_aside=0)


def test_a_missing_column_is_named_with_the_nearest_header(read):
    with pytest.raises(UserError, match=r"s\.csv has no column 'click' \(the nearest header is 'clicks'\)"):
        read(CLEAN.replace("click", "clicks"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (None, "does not exist"),
        (b"source,target,source\n1,2,3\n", "columns 1 and 3"),
        (gzip.compress(pairs(100).encode(), mtime=0)[:-20], "unfinished gzip"),
        (b"PAR1 and no more", "damaged"),
        (b"PK\x03\x04 and no more", "damaged"),
        (b'[{"source": 1}]', "JSON array"),
        (pairs(3).encode("utf-16-le"), "set `encoding`"),
        (b"source,target\n" + b"x" * 2_100_000, "line of over"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_a_table_gets_a_message(read, content, message):
    with pytest.raises(UserError, match=message):
        read(content, PAIR)


def test_the_encoding_is_told_from_far_into_a_file_or_from_the_settings(read):
    assert read((pairs(3000) + "Crème,b\n").encode("cp1252"), PAIR)[0][-1][0] == "Crème"
    assert read("source,target\nКиїв,b\n".encode("cp1251"), PAIR, encoding="cp1251")[0][0][0] == "Київ"


def test_fields_may_be_named_like_keywords_and_our_own_columns(read, db):
    names = ["line", "select", 'it\'s "x"', "c0", "v0"]
    fields = [*map(Field, names), Field("select"), Field("absent", "time", required=False), Field("ours")]
    rows, report = read('v0,c0,"it\'s ""x""",select,line,theirs\n5,4,3,2,1,6\n', fields, columns={"ours": "theirs"})
    assert rows == [("1", "2", "3", "4", "5", None, "6", 2)]
    assert db.table('"my table"').columns == [*names, "absent", "ours", "_line"]
    assert report.found == (*names, "ours")


def test_erased_users_leave_no_trace(read, tmp_path):
    erased = ErasedUsers(tmp_path / "erased.json")
    erased.add(["a1", "b2"])
    rows, report = read(pairs(4) + "a1,\nx;b2,y,z\n", PAIR, erased=erased)
    assert values(rows) == [("a0", "b0"), ("a3", "b3")]
    assert (report.erased, report.set_aside) == (4, [])


def test_rows_may_end_at_their_last_value_if_the_writer_does_that_throughout(read):
    fields = [Field("id"), Field("email", required=False), Field("phone", required=False)]
    assert values(read("id,email,phone\n1\n2,a\n3,,5\n", fields)[0]) == [
        ("1", None, None),
        ("2", "a", None),
        ("3", None, "5"),
    ]


def test_an_infinite_time_is_a_blank_and_is_set_aside_where_a_time_is_needed(read):
    text = "id,seen\na,infinity\nb,-Infinity\nc,2026-03-01\n"
    rows, _ = read(text, [Field("id"), Field("seen", "time", blank_ok=True)])
    assert values(rows) == [("a", None), ("b", None), ("c", datetime(2026, 3, 1))]
    _, report = read(text, [Field("id"), Field("seen", "time")], max_set_aside=1)
    assert [row.line for row in report.set_aside] == [2, 3]


def test_unescaped_quotes_are_text(read):
    rows, _ = read('source\ttarget\n1\t"Weird Al" Yankovic\n2\t12" single\n', PAIR)
    assert [row[1] for row in rows] == ['"Weird Al" Yankovic', '12" single']


def test_a_header_alone_gives_no_rows(read):
    assert read("source,target\n", PAIR)[0] == []


def test_lines_are_right_in_a_file_that_is_read_in_parallel(db, tmp_path):
    path = tmp_path / "long.csv"
    db.execute(f"copy (select range + 2 as source, repeat('x', 100) as target from range(400000)) to '{path}'")
    read_table(db, path, PAIR, into="long")
    assert db.execute("select count(*) from long where source = line::text").fetchone() == (400_000,)


@settings(max_examples=60, derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    cells=st.lists(st.tuples(*[st.text('ab é",;\n\t', max_size=5)] * 2), max_size=6),
    delimiter=st.sampled_from(",;\t"),
    encoding=st.sampled_from(["utf-8", "utf-16", "cp1252"]),
    end=st.sampled_from(["\n", "\r\n"]),
)
def test_whatever_the_csv_module_writes_is_read_back(read, cells, delimiter, encoding, end):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, lineterminator=end)
    writer.writerow(["id", "x", "y"])
    expected = []
    for number, row in enumerate(cells):
        expected.append((str(number), *(cell.strip(" \t") or None for cell in row), text.getvalue().count("\n") + 1))
        writer.writerow([number, *row])
    fields = [Field("id"), Field("x", blank_ok=True), Field("y", blank_ok=True)]
    assert read(text.getvalue().encode(encoding), fields)[0] == expected


def test_reading_does_not_import_pandas(tmp_path):
    (tmp_path / "edges.csv").write_text(pairs(3))
    script = f"""if True:
        import sys, duckdb
        from adtarget_dagster.inputs.table import Field, read_table
        read_table(duckdb.connect(), {json.dumps(str(tmp_path / "edges.csv"))}, [Field("source")], into="edges")
        sys.exit("pandas" in sys.modules)"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


@pytest.mark.parametrize("broken", ["", '{"id": "cut', "[1, 2]", "7"])
def test_json_values_read_the_same_with_and_without_a_broken_line(read, broken):
    line = '{"id": 12345678901234567890123, "a.b": [1, "é"], "price": 1.50, "on": true, "none": null}\n'
    fields = [Field("id"), Field("a.b"), Field("price"), Field("on"), Field("none", blank_ok=True)]
    rows, report = read(line * 20 + broken, fields)
    assert values(rows) == [("12345678901234567890123", '[1,"é"]', "1.5", "true", None)] * 20
    assert [row.line for row in report.set_aside] == [21] * bool(broken)


def test_a_no_break_space_is_a_space(read):
    rows, _ = read("source,target\nNew\u00a0York,9\u202fPM\n", PAIR)
    assert values(rows) == values(read("source,target\nNew\u00a0York,9 PM\n".encode("cp1252"), PAIR)[0])
    assert values(rows) == [("New York", "9 PM")]
    assert values(read("source,target\na,9\u202fPM\n", PAIR)[0]) == [("a", "9 PM")]


def test_a_fence_is_not_an_id_but_may_be_inside_a_cell(read):
    assert values(read('```\nid\n1\n"a\n```\nb"\n```\n', [Field("id")])[0]) == [("1",), ("a\n```\nb",)]


def test_rows_sorted_above_the_header_are_refused_where_none_may_be_lost(read):
    rows, _ = read("From ann@example.com\nemail\nb@example.com\n", [Field("email")], max_set_aside=0)
    assert values(rows) == [("b@example.com",)]
    with pytest.raises(UserError, match="line 1 is data, above the header on line 2"):
        read("ann@example.com\nemail\nzoe@example.com\n", [Field("email")], max_set_aside=0)


@pytest.mark.parametrize("broken", ["", "{cut"])
def test_nested_json_fields_are_columns(read, broken):
    lines = '{"user": null, "n": 1}\n' + '{"user": {"id": "007", "geo": {"a/b": 5}, "tags": ["x"]}, "n": 2}\n' * 20
    fields = [Field(name, blank_ok=True) for name in ("user.id", "user.geo.a/b", "user.tags", "n")]
    assert values(read(lines + broken, fields)[0]) == [(None, None, None, "1"), *[("007", "5", '["x"]', "2")] * 20]


def test_nested_parquet_fields_are_columns(read, db, tmp_path):
    db.execute(f"copy (select {{id: 7, geo: {{x: 2.000}}}} as user, 1 as n) to '{tmp_path}/log.parquet'")
    rows, report = read(None, [Field("user.id"), Field("user.geo.x", "integer")], "log.parquet", keep_unused=True)
    assert (values(rows), report.unused) == ([("7", 2, "1")], ("n",))


def test_unused_columns_can_be_kept_even_under_one_header(read):
    rows, report = read("note,id,note\n a ,1,\n,,b\n", [Field("id", blank_ok=True)], keep_unused=True)
    assert (values(rows), report.unused) == ([("1", "a", None), (None, None, "b")], ("note", "note"))


def test_a_spreadsheets_apostrophe_is_dropped_from_numbers_only(read):
    rows, _ = read("source,target\n'007,'+44 (20) 7946\n'90s pop,'tis\n", PAIR)
    assert values(rows) == [("007", "+44 (20) 7946"), ("'90s pop", "'tis")]


@pytest.mark.parametrize(
    ("last", "is_total"),
    [("Sum,17", False), ("Sum,62", True), ("Total,4", True), ('Totale,"62,0"', True), ("Sum,x", False)],
)
def test_a_last_row_is_a_total_only_if_it_adds_up(read, last, is_total):
    assert read(f"source,target\nana,11\nbo,17\nana,17\ncy,17\n{last}\n", PAIR)[1].skipped == is_total


def test_a_total_needs_no_known_label(read):
    text = "day,spend\n" + "2026-03-01,1.5\n" * 4
    assert read(text + "合計,6\n", [Field("day", "time"), Field("spend", "number")])[1].skipped == 1
    with pytest.raises(UserError, match="'day' is not a time"):
        read(text + "合計,7\n", [Field("day", "time"), Field("spend", "number")])


def test_a_stray_byte_spoils_only_its_row_and_two_encodings_are_refused(read):
    rows, report = read(b"source,target\nu,it\x92s\n" + "u,café crème\n".encode() * 50, PAIR)
    assert (set(values(rows)), len(report.set_aside)) == ({("u", "café crème")}, 1)
    with pytest.raises(UserError, match="encoding"):
        read("source,target\nu,brûlée à côté\n".encode("cp1252") + "u,café\n".encode() * 50, PAIR)


def test_ad_managers_carets_and_times_are_read(read):
    rows, _ = read("Time^Teléfono\n2026-03-01-10:15:00^a,b\n", [Field("time", "time"), Field("telefono")])
    assert values(rows) == [(datetime(2026, 3, 1, 10, 15), "a,b")]


def test_accountants_negatives_and_fixed_width_padding_are_read(read):
    rows, _ = read('id,spend\na\0\0,"($1,234.50)"\nb,12.5-\n', [Field("id"), Field("spend", "number")])
    assert values(rows) == [("a", -1234.5), ("b", -12.5)]
