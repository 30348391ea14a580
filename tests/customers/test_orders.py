import pandas as pd
import pytest

from adtarget_dagster.errors import UserError
from tests.customers.exports import SHOPIFY, WOOCOMMERCE


def lines_of(project, *files, settings=""):
    for number, content in enumerate(files):
        project.write(f"orders/{number}.csv", content)
    project.configure('[orders]\nlines = "orders/*.csv"\n' + settings)
    project.build("order_lines")
    return project.query("from order_lines order by time, item")


def test_a_shopify_export_gives_the_lines_that_stand_net_of_discounts_and_refunds(project):
    lines = lines_of(project, SHOPIFY)
    assert lines[["order_id", "item", "amount"]].values.tolist() == [
        ["#1001", "Coffee", 18.0],
        ["#1001", "Grinder", 27.0],
        ["#1004", "Tea", 20.0],
        ["#1005", "Mug", 8.0],
    ]
    assert lines.day[1] == pd.Timestamp("2026-03-03")
    assert lines.user_id[:3].nunique() == 1 and pd.isna(lines.user_id[3])


def test_no_address_is_stored(project):
    lines_of(project, SHOPIFY)
    stored = pd.concat(map(pd.read_parquet, (project.folder / ".adtarget").rglob("*.parquet")))
    assert "@" not in stored.to_csv()


def test_woocommerce_export_joins_a_guest_to_their_account(project):
    lines = lines_of(project, WOOCOMMERCE)
    assert lines[["order_id", "item", "amount"]].values.tolist() == [
        ["7", "Coffee", 20.0],
        ["7", "Filter", 5.0],
        ["9", "Tea", 10.0],
        ["10", "Tea", 10.0],
    ]
    assert lines.user_id[:3].tolist() == ["12"] * 3 and lines.user_id[3].startswith("email-")


def test_guests_take_their_contacts_ids_and_aliases_their_owners(project):
    project.write("contacts.csv", "user_id,email\nc1,ann@example.com\n")
    project.write("identities.csv", "user_id,alias\nc1,old-7\n")
    orders = "user_id,email,time\n,Ann@Example.com,2026-01-01\nold-7,,2026-01-02\n"
    audience = '[audience]\ncontacts = "contacts.csv"\nidentities = "identities.csv"'
    assert lines_of(project, orders, settings=audience).user_id.tolist() == ["c1", "c1"]


def test_ids_lose_the_decimals_that_blanks_gave_them(project):
    lines = lines_of(project, "user_id,time\n17.0,2026-01-01\n,2026-01-02\nv1.0,2026-01-03\n")
    assert lines.user_id.dropna().tolist() == ["17", "v1.0"]


def test_the_later_of_overlapping_exports_wins(project):
    later = SHOPIFY.replace("#1001,Ann@Example.com,paid", "#1001,Ann@Example.com,refunded")
    later += "#1006,bob@example.com,paid,,USD,8.00,0,8.00,2026-03-09 10:00:00 -0500,1,Mug,8.00,,0,Bob\n"
    assert lines_of(project, later, SHOPIFY).order_id.tolist() == ["#1004", "#1005", "#1006"]


def test_lines_without_order_ids_repeat_only_within_a_file(project):
    header, twice = "user_id,time,amount\n", "a,2026-01-02,5\n" * 2
    lines = lines_of(project, header + "a,2026-01-01,1\n" + twice, header + twice + "a,2026-01-03,9\n")
    assert lines.amount.tolist() == [1, 5, 5, 9]


@pytest.mark.parametrize(
    ("rows", "amounts"),
    [
        ("order_id,user_id,date,item,total\n1,a,2026-01-01,x,30\n1,a,2026-01-01,y,30\n", [15, 15]),
        ("order_id,user_id,date,item,total\n1,a,2026-01-01,x,30\n1,a,2026-01-01,y,10\n", [30, 10]),
        ("Customer,Date,Time,Qty,Unit Price\na,2026-01-01,09:00,3,2.5\na,2026-01-02,09:00,-1,2.5\n", [7.5, -2.5]),
        ("order_id,user_id,time,amount,status\n1,a,2026-01-01,9,paid\n1,a,2026-01-02,-4,refunded\n", [9, -4]),
        (
            "order_id,user_id,time,amount,status\n1,a,2026-01-01,9,refunded\n1,a,2026-01-02,-9,refunded\n"
            "2,a,2026-01-03,1,paid\n",
            [1],
        ),
    ],
)
def test_amounts_come_from_totals_prices_and_refunds(project, rows, amounts):
    lines = lines_of(project, rows)
    assert lines.amount.tolist() == amounts
    assert lines.is_purchase.tolist() == [amount > 0 for amount in amounts]


@pytest.mark.parametrize(
    "rows",
    [
        "user_id,time,amount,currency\na,2026-01-01,10,usd\na,2026-01-02,10,USD\na,2026-01-03,1000,JPY\n",
        "user_id,time,amount,currency\na,2026-01-01,10,$\na,2026-01-02,10,USD.\na,2026-01-03,1000,¥\n",
        "user_id,time,amount\na,2026-01-01,$10\na,2026-01-02,10 USD\na,2026-01-03,¥1000\n",
    ],
)
def test_currencies_are_never_summed(project, rows):
    lines = lines_of(project, rows)
    assert lines.amount.sum() == 20 and lines.is_purchase.all()
    assert "1 line in JPY" in project.outcome("order_lines").checks[0].detail
    converted = lines_of(project, rows, settings='currency = "usd"\nexchange_rates = { JPY = 0.007 }')
    assert converted.amount.sum() == 27 and set(converted.currency) == {"USD"}


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("time,amount\n2026-01-01,5\n", "no column 'user_id' or 'email'"),
        ("user_id,time\n1.23457E+12,2026-01-01\n", "spreadsheet has rounded"),
        ("user_id,time\n1.2e+9,2026-01-01\n", "spreadsheet has rounded"),
        ("user_id,time\na,2026-01-01\nb,\n", "1 row with no time, from line 3"),
        ("user_id,time,amount\na,2026-01-01,-5\n", "no purchase by a known customer"),
    ],
)
def test_bad_files_are_explained(project, rows, message):
    with pytest.raises(UserError, match=message):
        lines_of(project, rows)


def test_an_order_that_is_split_between_files_keeps_all_its_lines(project):
    header = "order_id,user_id,time,item,amount\n"
    first = header + "1,a,2026-03-01,Tea,1\n1,a,2026-03-01,Mug,2\n2,b,2026-03-02,Tea,4\n"
    second = header + "1,a,2026-03-01,Tea,8\n2,b,2026-03-02,Pot,16\n2,b,2026-03-03,Tea,-4\n"
    assert lines_of(project, first, second).amount.tolist() == [8, 16, 4, -4]


def test_a_long_file_keeps_its_order_so_that_reading_it_again_outdates_nothing(project):
    ids = list(map(str, range(400_000)))
    project.write("orders.csv", "user_id,time\n" + "".join(f"{each},2026-03-01\n" for each in ids))
    project.configure('[orders]\nlines = "orders.csv"')
    project.build("order_lines")
    [file] = project.plan().project.warehouse.files_of("order_lines")
    assert pd.read_parquet(file).user_id.tolist() == ids
