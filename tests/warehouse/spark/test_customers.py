"""Both engines sum up customers' histories alike."""

import pandas as pd
import pytest

from tests.customers.shop import draw_orders
from tests.scratch import ScratchProject

pytestmark = pytest.mark.spark


def windows_of(folder, compute=""):
    project, orders = ScratchProject(folder), draw_orders(200, days=500)
    orders.loc[::20, "amount"] *= -1
    orders.loc[::7, ["item", "category"]] = None
    project.write("orders.csv", orders)
    project.configure(f'[orders]\nlines = "orders.csv"\n{compute}')
    project.build("customer_windows")
    warehouse = project.plan().project.warehouse
    [stored] = warehouse.manifests("customer_windows").items()
    return pd.read_parquet(warehouse.parquet(*stored)).sort_values(["days_back", "user_id"], ignore_index=True)


def test_windows_are_equal(cluster, tmp_path):
    expected = windows_of(tmp_path / "duckdb")
    found = windows_of(tmp_path / "spark", f'[compute]\nspark_master = "{cluster.url}"')
    assert expected.days_back.nunique() > 10 and expected.seasonal_visits.any() and expected.refund_days.any()
    pd.testing.assert_frame_equal(found, expected, atol=1e-4)
