from hypothesis import given, settings
from hypothesis import strategies as st

from adtarget_dagster.warehouse.engine import connect
from adtarget_dagster.warehouse.sql import quote_name, quote_value

DB = connect()
TEXT = st.text(st.characters(codec="utf-8", exclude_characters="\0") | st.sampled_from("'\"\\;-"), min_size=1)


@settings(derandomize=True, deadline=None, max_examples=50)
@given(name=TEXT, value=TEXT | st.floats(allow_nan=False) | st.dates() | st.booleans() | st.none())
def test_names_and_values_come_back_from_sql_as_they_went_in(name, value):
    result = DB.sql(f"select {quote_value(value)} as {quote_name(name)}")
    assert (result.columns, result.fetchall()) == ([name], [(value,)])
