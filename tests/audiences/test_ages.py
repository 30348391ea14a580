from datetime import date

import pytest

from adtarget_dagster.audiences.ages import Age, age_from_birth, read_age


@pytest.mark.parametrize(
    ("cell", "age"),
    [
        ("17.9", Age(17, 17)),
        ("25-34", Age(25, 34)),
        ("65+", Age(65, 120)),
        ("Under 18", Age(0, 17)),
        ("-18", Age(0, 17)),
        ("teen", Age(0, 17)),
        ("unknown", Age()),
        ("-1", Age()),
        ("#DIV/0!", Age()),
        ("3.4E+01", Age(34, 34)),
        ("twelve", Age(unclear=True)),
        ("2012", Age(unclear=True)),
        ("04/03/12", Age(unclear=True)),
    ],
)
def test_a_cell_gives_the_youngest_and_oldest_age(cell, age):
    assert read_age(cell) == age


@pytest.mark.parametrize(
    ("cell", "age"),
    [
        ("2008-06-01", Age(18, 18)),
        ("2008-06-02T00:00:00Z", Age(17, 17)),
        ("2008", Age(17, 18)),
        ("1990.0", Age(35, 36)),
        ("03/09/2008", Age(17, 18)),
        ("13.03.2008", Age(18, 18)),
        ("3/14/85", Age(41, 41)),
        ("12-03-04", Age(14, 22)),
        ("4-Mar-12", Age(14, 14)),
        ("March 4th, 1990", Age(36, 36)),
        ("4 août 1990", Age(35, 36)),
        ("20120304", Age(14, 14)),
        ("40972", Age(14, 14)),
        ("03/14", Age()),
        ("0000-00-00", Age()),
        ("0001-01-01", Age()),
        ("unknown", Age()),
        ("twenty twelve", Age(unclear=True)),
        ("2031-01-01", Age(unclear=True)),
        ("1330819200", Age(unclear=True)),
    ],
)
def test_a_birth_date_gives_the_ages_of_all_its_readings(cell, age):
    assert age_from_birth(cell, date(2026, 6, 1)) == age
