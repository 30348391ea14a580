import pandas as pd
import pytest

from adtarget_dagster.warehouse.engine import DuckDBEngine, connect


@pytest.mark.parametrize(("usual", "rare"), [(1, 0.5), ([], ["x"]), (None, "x"), (None, True)])
def test_a_columns_type_is_not_guessed_from_a_sample(usual, rare):
    engine = DuckDBEngine(connect())
    engine.register("frame", pd.DataFrame({"cell": pd.Series([usual] * 5001 + [rare] + [usual] * 7, dtype=object)}))
    assert engine.db.execute("from frame offset 5001").fetchone() == (rare,)
