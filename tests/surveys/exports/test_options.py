from collections import Counter

import numpy as np
import pytest

from adtarget_dagster.surveys.exports.options import split_options
from tests.surveys.exports.tallies import counts

OPTIONS = [
    "Price",
    "Durability, above all",
    "Books, magazines, and papers",
    "Cycling (road, gravel)",
    "No, I never do",
    "Over $1,000",
    "Friends, Family",
    "Style",
]


@pytest.mark.parametrize("separator", [";", "; ", ", ", ",", "|"])
@pytest.mark.parametrize("seed", range(5))
def test_options_that_hold_commas_are_recovered(separator, seed):
    random = np.random.default_rng(seed)
    ticks = random.random((120, len(OPTIONS))) < random.uniform(0.1, 0.7, len(OPTIONS))
    chosen = {separator.join(np.array(OPTIONS)[row]): list(np.array(OPTIONS)[row]) for row in ticks if row.any()}
    cells = Counter(separator.join(np.array(OPTIONS)[row]) for row in ticks if row.any())
    assert split_options(cells).options == chosen


@pytest.mark.parametrize(
    "chosen",
    [
        [["Radio", "Print", "Web"], ["Print", "Mail", "TV"], ["Web", "Cinema", "Posters"], ["Web"]],
        [["Radio", "Print"], ["Radio", "Print", "Web"], ["Web"], ["Web", "TV"], ["TV"]],
        [["Android", "iPhone"], ["Android"], ["Android", "Windows"], ["Windows"]],
        [["tea", "coffee, but only decaf"], ["tea"], ["tea", "juice"], ["juice"]],
        [["Yes, Android", "Yes, Windows"], ["Yes, Android"], ["Yes, Windows"], ["Not yet"]],
        [["Arts, Crafts, and Toys", "Music"], ["Music", "Sport"], ["Music"], ["Sport"]],
    ],
)
def test_a_handful_of_answers_is_split_rightly(chosen):
    cells = {", ".join(options): options for options in chosen}
    assert split_options(dict.fromkeys(cells, 1)).options == cells


@pytest.mark.parametrize(
    "options",
    [
        ["Yes", "Yes, often", "Yes, rarely", "No", "No, rarely"],
        ["Yes, I do", "Yes, I did", "No, I don't"],
        ["Portland, OR", "Portland, ME", "Salem, OR", "Austin, TX"],
        ["$0 - $24,999", "$25,000 - $49,999"],
        ["Some college; no degree", "Degree"],
        ["1,5 h", "1,0 h", "2,5 h"],
    ],
)
def test_single_choices_stay_whole(options):
    split = split_options(dict.fromkeys(options, 10))
    assert split is None or split.options == {option: [option] for option in options}


def test_spellings_of_an_option_are_one(read):
    cells = ["YouTube;Café", "Youtube", "YouTube", "Cafe\u0301", "Café;YOUTUBE;YouTube", "Cafe"] * 3
    assert counts(read({"Uses": cells})) == {"Uses: YouTube": 12, "Uses: Café": 9, "Uses: Cafe": 3}
