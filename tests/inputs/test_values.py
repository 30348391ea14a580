import random
from datetime import datetime
from itertools import permutations

import pytest

from adtarget_dagster.errors import UserError
from adtarget_dagster.inputs.fields import Field, ReadOptions
from adtarget_dagster.inputs.numbers import decimal_mark, parse_number
from adtarget_dagster.inputs.table import read_table
from adtarget_dagster.warehouse.engine import connect


@pytest.fixture(scope="module")
def column(tmp_path_factory):
    """Reads cells as one kind of field, with None for those set aside."""
    db, path = connect(), tmp_path_factory.mktemp("values") / "cells.csv"

    def column(kind, cells, delimiter=",", **options):
        path.write_text("".join(f'x{delimiter}"{cell}"\n' for cell in ["value", *cells]), encoding="utf-8")
        read_table(db, path, [Field("value", kind)], into="cells", options=ReadOptions(max_set_aside=1, **options))
        by_line = dict(db.execute("select line, value from cells").fetchall())
        return [by_line.get(line) for line in range(2, len(cells) + 2)]

    return column


def test_times_with_no_offset_are_the_projects_wall_clock(column):
    cells = ["2026-03-01 21:05:00", "2026-03-01T21:05:00.000", "2026-3-1 21:05", "2026/03/01 21:05:00"]
    cells += ["2026-03-01 9:05:00 PM", "1 March 2026 21:05", "Mar 1, 2026, 9:05\u202fPM"]
    cells += ["2026-03-01 21:05:00,000", "20260301T210500"]
    assert column("time", cells, timezone="Asia/Tokyo") == [datetime(2026, 3, 1, 21, 5)] * len(cells)


@pytest.mark.parametrize(("timezone", "hour"), [("UTC", 9), ("Europe/Paris", 10)])
def test_instants_are_moved_to_the_projects_time_zone(column, timezone, hour):
    cells = ["2026-03-01T09:05:00Z", "2026-03-01 11:05:00+02:00", "2026-03-01 11:05+02", "2026-03-01 4:05:00 -0500"]
    cells += ["2026-03-01 09:05:00 UTC", "1772355900", "1772355900.0", "1772355900000", "1772355900000000000"]
    cells += ["20260301T100500+0100", "2026-03-01t09:05:00z"]
    assert column("time", cells, timezone=timezone) == [datetime(2026, 3, 1, hour, 5)] * len(cells)


def test_a_time_may_end_at_the_hour(column):
    assert column("time", ["2026-03-01 9", "2026-03-01T09"]) == [datetime(2026, 3, 1, 9)] * 2


def test_an_epoch_time_may_have_nine_digits(column):
    assert column("time", ["946684800", "946684800000"]) == [datetime(2000, 1, 1)] * 2


def test_the_day_that_daylight_saving_ends_has_25_hours(column):
    midnight = 1792879200  # 2026-10-25 in Paris
    times = column("time", [midnight + 3600 * hour for hour in range(26)], timezone="Europe/Paris")
    assert [time.day for time in times] == [25] * 25 + [26]
    assert [time.hour for time in times[:5]] == [0, 1, 2, 2, 3]


@pytest.mark.parametrize(
    ("time_format", "cell"),
    [
        ("YYMMDDHH", "14102109"),
        ("DD/MM/YYYY HH:MM:SS", "21/10/2014 9:00:00"),
        ("dd.mm.yyyy hh:mm", "21.10.2014 09:00"),
        ("%d/%m/%Y %H:%M %z", "21/10/2014 11:00 +0200"),
        ("YYMMDDHH", "2014-10-21 09:00:00"),
    ],
)
def test_a_time_format_may_be_a_picture_or_strptimes_codes(column, time_format, cell):
    assert column("time", [cell], time_format=time_format) == [datetime(2014, 10, 21, 9)]


@pytest.mark.parametrize("kind", ["number", "integer"])
def test_a_decimal_mark_counts_the_same_after_the_first_rows_as_among_them(column, kind):
    def read(cells):
        try:
            return sorted(column(kind, cells), key=str)
        except UserError as error:
            return str(error)

    cells = ["7", "1.5", "2,5", "1.234", "1,234", "1.234,00", "3.0", "n/a", "$4.10"]
    for usual, odd in random.Random(0).sample(list(permutations(cells, 2)), 20):
        assert read([usual] * 510 + [odd]) == read([odd] + [usual] * 510), (usual, odd)


def test_no_format_makes_a_time_of_infinity(column):
    cells = ["infinity", "-infinity", "epoch", "May 2 2026"]
    assert column("time", cells, time_format="%b %d %Y") == [None, None, None, datetime(2026, 5, 2)]


@pytest.mark.parametrize("time_format", ["%Q", "nonsense"])
def test_a_time_format_without_a_date_is_refused(column, time_format):
    with pytest.raises(UserError, match="does not describe a date"):
        column("time", ["1"], time_format=time_format)


def test_day_first_or_month_first_is_proved_and_never_guessed(column):
    assert column("time", ["01/02/24", "13/02/24"])[0] == datetime(2024, 2, 1)
    assert column("time", ["1/2/2024 1:00 PM", "2/13/2024 1:00 PM"])[0] == datetime(2024, 1, 2, 13)
    for cells in (["01/02/24"], ["13/01/2024", "01/13/2024"], ["24-03-05"]):
        with pytest.raises(UserError, match="day-first or month-first"):
            column("time", cells)


def test_impossible_and_ambiguous_times_are_set_aside(column):
    cells = ["2026-02-30 10:00:00", "14102109", "2014102109", "infinity", "2026-03-01 10:00:00 soon", "12"]
    assert column("time", cells) == [None] * len(cells)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,234", "0.5", "$12", "3.9%", "−2", "1e3", "12,34,567.5"], [1234, 0.5, 12, 3.9, -2, 1000, 1234567.5]),
        (["1.234", "0,5", "1 234,5 €", "EUR 7"], [1234, 0.5, 1234.5, 7]),
        (["1.234.567", "1.234"], [1234567, 1234]),
        (["0,125", "1,250"], [0.125, 1.25]),
    ],
)
def test_python_and_sql_read_numbers_alike(column, cells, expected):
    assert [parse_number(cell, decimal_mark(cells)) for cell in cells] == expected
    assert column("number", cells, ";") == expected


def test_a_mark_that_may_mean_decimals_or_thousands_needs_a_hint(column):
    assert column("number", ["1.234"]) == [1.234]
    assert column("integer", ["1.234"], ";") == [1234]
    for cells, delimiter in ((["1.234"], ";"), (["1,234"], ","), (["1.5", "1,5"], ",")):
        with pytest.raises(UserError, match="column 'value'"):
            column("number", cells, delimiter)


def test_integers_are_never_rounded(column):
    cells = ["007", "3.0", "0.45", "9007199254740993", "12345678901234567890", "0x10"]
    assert column("integer", cells) == [7, 3, None, 9007199254740993, None, None]


def test_a_flag_is_a_yes_or_a_no_or_set_aside(column):
    assert column("flag", ["1", "0", "TRUE", "no", "1.0", "2", "maybe"]) == [True, False, True, False, True, None, None]


def test_blank_and_unreadable_numbers_differ():
    assert parse_number(" -- ") is None
    with pytest.raises(ValueError, match="not a number"):
        parse_number("1,2,3")


def test_a_spreadsheets_serial_is_a_wall_clock_time(column):
    times = column("time", ["45292", "45292.378472222", "45292,75", "86400"], timezone="Asia/Tokyo")
    assert times == [datetime(2024, 1, 1), datetime(2024, 1, 1, 9, 5), datetime(2024, 1, 1, 18), None]
