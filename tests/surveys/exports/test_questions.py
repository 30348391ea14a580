import pytest

from tests.surveys.exports.tallies import counts


@pytest.mark.parametrize(
    ("header", "tea", "coffee"),
    [
        ("Drinks? - {}", ["Tea", ""], ["Coffee", "Coffee"]),
        ("Drinks? [{}]", ["x", ""], ["x", "x"]),
        ("Drinks?/{}", ["1", "0"], ["1", "1"]),
        ("Drinks? (choice={})", ["Checked", "Unchecked"], ["Checked", "Checked"]),
        ("Drinks? - {}", ["Tea", "Not selected"], ["Coffee", "Coffee"]),
        ("Drinks?", ["Tea", ""], ["Coffee", "Coffee"]),
    ],
)
def test_columns_of_tick_boxes_are_one_question(read, header, tea, coffee):
    rows = [[header.format("Tea"), header.format("Coffee")], *list(zip(tea, coffee, strict=True)) * 6]
    assert counts(read(rows)) == {"Drinks? Tea": 6, "Drinks? Coffee": 12}


@pytest.mark.parametrize(("header", "yes", "no"), [("({})", "TRUE", "FALSE"), ("/{}", 1, 0), ("[{}]", "Yes", "No")])
def test_ticks_given_both_joined_and_apart_count_once(read, header, yes, no):
    options = ["Tea", "Pods (e.g. A/B)"]
    rows = [["Tea", yes, no], [", ".join(options), yes, yes], ["", no, no]] * 4
    responses = read([["Drinks?", *(f"Drinks? {header.format(option)}" for option in options)], *rows])
    assert counts(responses) == {"Drinks? Tea": 8, "Drinks? Pods (e.g. A/B)": 4}


@pytest.mark.parametrize("separator", [";", ",", ", "])
def test_a_ranking_keeps_its_order(read, separator):
    orders = [["Price", "Speed", "Looks"], ["Speed", "Price", "Looks"], ["Price", "Looks", "Speed"]] * 4
    responses = read({"Rank these": list(map(separator.join, orders)), "Age": [30] * 12})
    assert {"Rank these [Price]: 1": 8, "Rank these [Looks]: 3": 8}.items() <= counts(responses).items()


def test_tick_boxes_that_were_never_shown_give_no_answers(read):
    columns = {"Drinks [Tea]": ["Y", "", "N/A"], "Drinks [Juice]": ["Y", "Y", "N/A"], "Drinks [Other]": [""] * 3}
    assert counts(read({name: cells * 4 for name, cells in columns.items()})) == {"Drinks: Tea": 4, "Drinks: Juice": 8}
