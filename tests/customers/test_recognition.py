import pytest

from adtarget_dagster.customers.recognition import INPUTS
from adtarget_dagster.inputs.recognition import FileHead
from tests.customers.exports import SHOPIFY, WOOCOMMERCE


@pytest.mark.parametrize(
    ("name", "content", "is_orders"),
    [
        ("export.csv", SHOPIFY, True),
        ("export.csv", WOOCOMMERCE, True),
        ("data.csv", "user_id,date,amount\na,2026-01-01,5\n", True),
        ("purchases.csv", "user_id,date,item\na,2026-01-01,Tea\n", True),
        ("day1.csv", "user_id,timestamp,item,price,click\na,2026-01-01,Tea,5,0\n", False),
        ("customers.csv", "Customer ID,Email,Created at,Total Spent\n1,a@example.com,2026-01-01,5\n", False),
        ("conversions.csv", "user_id,date,amount\na,2026-01-01,5\n", False),
    ],
)
def test_init_tells_orders_from_what_looks_like_them(project, name, content, is_orders):
    assert bool(INPUTS[0].recognise(FileHead(project.write(name, content)))) == is_orders
