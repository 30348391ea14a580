import pytest

from adtarget_dagster.audiences.conditions import parse_condition
from adtarget_dagster.errors import UserError


@pytest.mark.parametrize(
    "where",
    [
        "user_id in (select user_id from contacts)",
        "exists (from read_csv('contacts.csv'))",
        "true; drop table people",
        "true) or (true",
        "true union select 1",
        "getenv('HOME') = ''",
        "current_setting('threads') > 0",
        "random() < 0.5",
        "row_number() over () < 5",
        "length(repeat('x', 2000000000)) > 0",
        "columns(*) is null",
        "tags.lower() = 'x'",
        "not " * 3000 + "true",
    ],
    ids=lambda where: where[:20],
)
def test_a_condition_can_read_nothing_else(where):
    with pytest.raises(UserError, match="`where` of campaign 'x'"):
        parse_condition("x", where)
