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
        ("titled.csv", "March,,\ntea,milk\nmilk\ntea,jam,milk\n"),
        ("headed.csv", "Item 1,Item 2,Item 3\ntea,milk,\nmilk,,\ntea,jam,milk\n"),
        ("headed.csv", "Baskets,,\n0,1,2\ntea,milk,\nmilk,,\ntea,jam,milk\n"),
        ("baskets.dat", "tea milk \nmilk\ntea jam milk\n"),
        ("long.csv", "order_id,item\n7,tea\n8,milk\n7,milk\n9,tea\n9,jam\n9,milk\nu1,tea\n"),
    ],
)
def test_basket_files(tmp_path, name, text):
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
