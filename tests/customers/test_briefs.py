from adtarget_dagster.customers.briefs import match_brief
from adtarget_dagster.language.encoder import Encoder


def test_an_empty_word_that_names_share_with_the_brief_matches_nothing():
    dairy = ["whole milk", "yogurt", "cream cheese"]
    names = [*dairy, "hair care products", "baby products", "frozen potato products", "instant food products", "soda"]
    assert {names[place] for place in match_brief("Dairy products", names, Encoder())} == set(dairy)
