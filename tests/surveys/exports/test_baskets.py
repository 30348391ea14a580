import pytest

from adtarget_dagster.settings.surveys import Survey
from adtarget_dagster.surveys.exports.reading import read_responses
from tests.surveys.exports.tallies import counts


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("baskets.csv", "tea,milk\nmilk\ntea,jam,milk,tea\n"),
        ("titled.csv", "sep=,\nMarch baskets\n\ntea,milk\nmilk\ntea,jam,milk\n"),
        ("titled.csv", "Orders\n\norder_id,item\n7,tea\n8,milk\n7,milk\n9,tea\n9,jam\n9,milk\n"),
        ("titled.csv", "Order,Goods\norder_id,item\n7,tea\n8,milk\n7,milk\n9,tea\n9,jam\n9,milk\n"),
        ("titled.csv", "March,,\ntea,milk\nmilk\ntea,jam,milk\n"),
        ("headed.csv", "Item 1,Item 2,Item 3\ntea,milk,\nmilk,,\ntea,jam,milk\n"),
        ("headed.csv", "Baskets,,\n0,1,2\ntea,milk,\nmilk,,\ntea,jam,milk\n"),
        ("baskets.dat", "tea milk \nmilk\ntea jam milk\n"),
        ("long.csv", "order_id,item\n7,tea\n8,milk\n7,milk\n9,tea\n9,jam\n9,milk\nu1,tea\n"),
    ],
)
def test_every_layout_gives_the_same_baskets(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    responses = read_responses(Survey(responses=tmp_path / name), {"u1"})
    assert (len(responses.respondents), counts(responses)) == (3, {"tea": 2, "milk": 3, "jam": 1})


def test_equally_long_baskets_have_no_header(read):
    responses = read([["tea", "milk"], ["milk", "jam"], ["jam", "Tea"], ["jam", "tea"]])
    assert counts(responses) == {"tea": 3, "milk": 2, "jam": 3}


def test_numbered_items_on_a_scale_are_a_survey(read):
    responses = read([["Item 1", "Item 2"], *[["Good", "Good"], ["Good", "Bad"], ["Bad", "Bad"]] * 3])
    assert counts(responses) == {"Item 1: Good": 6, "Item 1: Bad": 3, "Item 2: Good": 3, "Item 2: Bad": 6}


def test_one_blank_cell_does_not_make_baskets_a_survey(read):
    baskets = [["tea", "milk"], ["milk"], ["jam", "tea", "milk"]] * 10 + [["tea", "", "jam"]]
    assert counts(read(baskets)) == {"tea": 21, "milk": 30, "jam": 11}


BASKETS = [["tea", "milk", ""], ["milk", "", ""], ["jam", "tea", "milk"]] * 10
ITEMS = ["Item 1", "Item 2", "Item 3"]
BESIDE = {
    "nothing": lambda n: "",
    "ids": lambda n: f"A-{n}",
    "dates": lambda n: f"2026-03-0{1 + n % 5}",
    "a remark": lambda n: ["checked", "paid"][n % 2],
}


@pytest.mark.parametrize("place", [0, 3])
@pytest.mark.parametrize("header", ["", "Extra", "Unnamed: 0"])
@pytest.mark.parametrize("beside", BESIDE)
def test_a_column_beside_the_numbered_ones_holds_no_items(read, beside, header, place):
    cells = [header, *map(BESIDE[beside], range(30))]
    rows = [[*row[:place], cell, *row[place:]] for row, cell in zip([ITEMS, *BASKETS], cells, strict=True)]
    assert counts(read(rows)) == {"tea": 20, "milk": 30, "jam": 10}


@pytest.mark.parametrize(
    ("beside", "place"), [("nothing", 0), ("nothing", 1), ("ids", 0), ("dates", 0), ("a remark", 3)]
)
def test_a_column_beside_baskets_without_a_header_holds_no_items(read, beside, place):
    rows = [[*row[:place], BESIDE[beside](n), *row[place:]] for n, row in enumerate(BASKETS)]
    assert counts(read(rows)) == {"tea": 20, "milk": 30, "jam": 10}


def test_an_erased_customers_basket_is_left_out(read):
    rows = [["Customer", *ITEMS], *([name, *row] for name, row in zip(["ann", "bo"] * 15, BASKETS, strict=True))]
    assert counts(read(rows, erased={"ann"})) == {"tea": 10, "milk": 15, "jam": 5}


def test_an_item_that_always_comes_first_stays_an_item(read):
    meals = [["pizza", "cola"], ["burger", "fries", "cola"], ["pizza", "fries"]] * 10
    assert counts(read(meals)) == {"pizza": 20, "burger": 10, "cola": 20, "fries": 20}


@pytest.mark.parametrize("question", ["Gender", "Who are you?"])
def test_one_question_beside_numbered_products_is_kept(read, question):
    found = counts(read([[question, *ITEMS], *(["Male", *row] for row in BASKETS)]))
    assert [count for label, count in found.items() if label.endswith(" Male")] == [30]


def test_numbered_questions_among_others_are_a_survey(read):
    rows = [["Gender", "Town", *ITEMS], *(["Male", "Ulm", *row] for row in BASKETS)]
    assert {"Gender: Male": 30, "Item 2: tea": 10}.items() <= counts(read(rows)).items()
