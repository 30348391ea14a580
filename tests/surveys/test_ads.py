import numpy as np
import pytest
from pydantic import ValidationError

from adtarget_dagster.errors import UserError
from adtarget_dagster.itemsets.mining import mine
from adtarget_dagster.settings.surveys import Survey
from adtarget_dagster.surveys.ads.audience import Demographic
from adtarget_dagster.surveys.ads.topics import AdTopic, find_topics
from adtarget_dagster.surveys.ads.variants import ad_variants, find_ideas
from adtarget_dagster.surveys.ads.wording import Copywriter, width
from adtarget_dagster.surveys.responses import Item
from adtarget_dagster.surveys.rules import association_rules


@pytest.mark.parametrize(
    ("question", "row", "answer", "topic"),
    [
        ("Which sports do you do?", "", "Cycling (road or track)", AdTopic("cycling", "interest")),
        ("What matters most to you?", "", "Durability, above all", AdTopic("durability", "benefit")),
        ("What matters most to you?", "", "Made locally", AdTopic("made locally", "slogan")),
        ("Which offer would tempt you?", "", "10% off", AdTopic("10% off", "offer")),
        ("Which type of pie do you bake?", "", "Sweet Potato", AdTopic("sweet potato pie", "interest")),
        ("Which brand do you wear?", "", "Acme", AdTopic("Acme", "interest")),
        ("Do you enjoy hiking?", "", "Yes", AdTopic("hiking", "interest")),
        ("How important is this to you?", "Fast delivery", "Very important", AdTopic("fast delivery", "benefit")),
        ("How important is this to you?", "Fast delivery", "Not important", None),
        ("Do you enjoy hiking?", "", "No", None),
        ("How often do you ride?", "", "Weekends", None),
        ("What do you dislike?", "", "Queues", None),
        ("Why did you choose us?", "", "I saw it online", None),
        ("What is your religion?", "", "Buddhist", None),
        ("Which of these apply to you?", "", "Diabetes", None),
        ("What do you spend?", "", "$25 to $50", None),
    ],
)
def test_topics(question, row, answer, topic):
    item = Item(question, answer, question, row)
    assert find_topics([item], {}).get(item.label) == topic


@pytest.mark.parametrize("kind", ["interest", "benefit", "offer", "slogan"])
@pytest.mark.parametrize("phrase", ["tea", "hand-stitched leather saddles", "東京の新しい喫茶店めぐり"])
def test_copy_fits_whole_and_never_repeats(kind, phrase):
    writer = Copywriter("Northwind Outfitters")
    ads = list(filter(None, (writer.write(AdTopic(phrase, kind), AdTopic("long walks", "interest")) for _ in range(4))))
    assert phrase in ads[0][0].lower()
    assert all(width(headline) <= 30 and width(body) <= 90 and phrase in body.lower() for headline, body in ads)
    assert len({headline for headline, _ in ads}) == len(ads)


def test_users_templates_and_phrases_are_plain_text():
    writer = Copywriter("{topic}", ["Far too long to fit, {product} and {topic}", "{Topic}!"], ["{product}: {topic}"])
    assert writer.write(AdTopic("tea", "interest"), None) == ("Tea!", "{topic}: tea")
    with pytest.raises(ValidationError, match="unknown placeholder"):
        Survey(responses="unused", headlines=["{product.__class__}"])


@pytest.mark.parametrize(
    ("age", "audience"),
    [
        ("Under 18", None),
        ("13-17", None),
        ("18 or younger", None),
        ("16-24", Demographic(None, 18, 24)),
        ("Secret", None),
        ("Alle 18", None),
    ],
)
def test_minors_are_never_an_audience(age, audience):
    assert Demographic.of([Item("Age", age, "age", role="age")]) == audience


def test_metas_targeting_spec():
    assert Demographic("female", 70).meta_targeting(["de", "UK"]) == {
        "age_min": 65,
        "age_max": 65,
        "genders": [2],
        "geo_locations": {"countries": ["DE", "GB"]},
        "user_age_unknown": False,
        "targeting_automation": {"advantage_audience": 0},
    }
    with pytest.raises(UserError, match="'XX', which is no country"):
        Demographic().meta_targeting(["XX"])


def write_ads(responses, **settings):
    survey = Survey(responses="unused", **settings)
    rules = association_rules(responses, mine(responses.chosen, 15, max_length=3), consequent=survey.consequent)
    return ad_variants(responses, find_ideas(responses, rules, survey), survey, "Acme")


def tastes(question="Which sport do you do?", age="Age", strength=0.7):
    random = np.random.default_rng(0)
    group, sports = np.arange(600) % 3, np.array(["Skating", "Yoga", "Golf"])
    sport = np.where(random.random(600) < strength, sports[group], random.choice(sports, 600, p=[0.1, 0.8, 0.1]))
    return {age: np.array(["13-17", "25-34", "65+"])[group], question: sport}


def test_rules_give_the_text_and_the_audience(read):
    ads = write_ads(read(tastes()), phrases={"Golf": "a round of golf"})
    assert [(ad["headline"], ad["audience"], round(ad["share"], 2), ad["reliable"]) for ad in ads] == [
        ("Love a round of golf?", "Adults 65+", 0.33, True),
        ("Into yoga?", "Adults 25-34", 0.33, True),
    ]


def test_guesses_are_offered_as_guesses(read):
    ads = write_ads(read(tastes(strength=0.05)))
    assert ads
    assert not any(ad["reliable"] for ad in ads)


def test_other_languages_get_no_english(read):
    ads = write_ads(read(tastes("Welchen Sport treiben Sie?", "Alter")))
    assert {(ad["headline"], ad["body"]) for ad in ads} == {(f"{s} | Acme", f"{s}. Acme.") for s in ("Yoga", "Golf")}


def test_no_ad_aims_at_those_who_would_not_buy(read):
    sport = tastes()["Which sport do you do?"]
    buys = np.where((sport == "Golf") ^ (np.arange(600) % 7 == 0), "Yes", "No")
    ads = write_ads(read({"Which sport do you do?": sport, "Would you buy?": buys}), consequent="Would you buy?")
    assert [ad["headline"] for ad in ads] == ["Love golf?"]


def test_a_higher_minimum_age_holds_for_ads_too():
    young, older = (Item("Age", band, "age", role="age") for band in ("18-20", "18-29"))
    assert [Demographic.of(items, 21) for items in ([], [young], [older])] == [
        Demographic(None, 21),
        None,
        Demographic(None, 21, 29),
    ]
