import numpy as np
import pandas as pd
import pyarrow as pa
from hypothesis import given, settings
from hypothesis import strategies as st

from adtarget_dagster.clicks.logs.layout import VALUE_PADDING
from adtarget_dagster.clicks.model.keys import Keys, Lookup

KEYS = st.lists(st.integers(0, 2**64 - 1) | st.integers(0, 9) | st.integers(2**64 - 4, 2**64 - 1), unique=True)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(KEYS, KEYS, st.sampled_from([1, 70]))
def test_a_lookup_is_a_dictionary_with_zeros_for_the_unknown(known, others, copies):
    numbers = {key: place + 1.0 for place, key in enumerate(known)}
    lookup = Lookup(np.array(known, np.uint64), np.array([list(numbers.values())]))
    asked = (others + known) * copies
    [found] = lookup[Keys(np.array(asked, np.uint64))]
    assert found.tolist() == [numbers.get(key, 0) for key in asked]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.none() | st.text('ab, "é', max_size=7), max_size=9), st.sampled_from([1, 70]), st.booleans())
def test_cells_have_the_keys_of_their_distinct_values_however_they_are_held(cells, copies, encoded):
    column = pa.chunked_array([cells * copies, cells[:1]], pa.string())
    values = [[part.strip(VALUE_PADDING) for part in (cell or "").split(",")] for cell in column.to_pylist()]
    values = [list(dict.fromkeys(filter(None, each))) or [""] for each in values]
    keys = Keys.of(column.dictionary_encode() if encoded else column, ",")
    assert keys.values.tolist() == pd.util.hash_array(np.array([v for each in values for v in each], object)).tolist()
    assert np.diff(keys.starts).tolist() == [len(each) for each in values]
    assert keys.shares.tolist() == [1 / len(each) for each in values for _ in each]


def test_a_cell_is_a_set_of_values_however_it_is_written():
    cells = pa.chunked_array([["a,b", " b , a,", '["a", "b"]', "a,b,a", "", None, ","]])
    matrix = Keys.of(cells, ",").one_hot()[1].toarray()
    assert matrix.tolist() == [[0.5, 0.5, 0]] * 4 + [[0, 0, 1]] * 3
