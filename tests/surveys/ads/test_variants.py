import numpy as np
import pytest
from pydantic import ValidationError

from adtarget_dagster.language.encoder import Encoder
from adtarget_dagster.settings import validate_settings
from adtarget_dagster.settings.surveys import Survey
from adtarget_dagster.surveys.ads import Advertiser, advertisers
from adtarget_dagster.surveys.ads.pitch import Pitch
from adtarget_dagster.surveys.ads.variants import write_ads
from adtarget_dagster.surveys.answers import is_english
from adtarget_dagster.surveys.segments import SurveySegments

BRIEF = "Kit for yoga, golf and skating."


def segments_and_ads(responses, brief=BRIEF, claims=(), product="Acme", **settings):
    survey, pitch = (
        Survey(responses="unused", **settings),
        Pitch(Advertiser(None, product, brief, claims, needs_ads=bool(product))),
    )
    segments = SurveySegments(responses, survey, Encoder()).for_campaign(pitch)
    return segments, list(write_ads(pitch, segments, survey, english=is_english(responses.items)))


def texts(*arguments, **settings):
    return [(ad["headline"], ad["body"]) for ad in segments_and_ads(*arguments, **settings)[1]]


def tastes(question="Which sport do you do?", age="Age", strength=0.7):
    random = np.random.default_rng(0)
    group, sports = np.arange(600) % 3, np.array(["Skating", "Yoga", "Golf"])
    sport = np.where(random.random(600) < strength, sports[group], random.choice(sports, 600, p=[0.1, 0.8, 0.1]))
    return {age: np.array(["13-17", "25-34", "65+"])[group], question: sport}


def test_a_segment_gives_the_topic_and_the_audience(read):
    answers = tastes()
    segments, ads = segments_and_ads(read(answers), claims=("Made in Leeds",))
    assert [(ad["headline"], ad["body"], ad["audience"], round(ad["share"], 2), ad["reliable"]) for ad in ads] == [
        ("For yoga lovers", f"{BRIEF} Made in Leeds. Discover Acme.", "Adults 25-34", 0.33, True),
        ("Calling all golf fans", f"{BRIEF} Made in Leeds. Take a look at Acme.", "Adults 65+", 0.33, True),
    ]
    older, golf = answers["Age"] == "65+", answers["Which sport do you do?"] == "Golf"
    row = segments[1].as_row()
    assert (row["people"], row["cares_about"]) == (200, ["golf"])
    assert row["sets_apart"] == [
        f"{golf[older].mean():.0%} answered “Which sport do you do? Golf”, "
        f"against {golf[~older].mean():.0%} of the others"
    ]


@pytest.mark.parametrize(("brief", "product"), [("Pilates mats and tennis rackets.", "Acme"), (None, None)])
def test_with_nothing_to_say_there_is_a_brief_and_no_ad(read, brief, product):
    segments, ads = segments_and_ads(read(tastes()), brief, product=product)
    assert not ads
    assert {segment.name for segment in segments} == {"Adults 25-34", "Adults 65+"}
    assert all("No ad" in segment.as_row()["brief"] for segment in segments)


def test_a_body_is_not_about_another_ads_topic(read):
    ads = dict(texts(read(tastes()), "A sports shop. We sell clubs for golf. We stock mats for yoga."))
    assert ads["For yoga lovers"].startswith("We stock mats") and ads["Calling all golf fans"].startswith("We sell")


def test_a_word_in_another_sense_is_no_topic(read):
    answers = tastes()
    genres = [*map({"Yoga": "Metal", "Golf": "Jazz", "Skating": "Pop"}.get, answers["Which sport do you do?"])]
    responses = read({"Age": answers["Age"], "What is your favorite music genre?": genres})
    assert texts(responses, "Garden chairs and tables with a metal frame.") == []
    assert texts(responses, "Rare metal albums on vinyl.")[0][0] == "For metal lovers"


def test_without_a_brief_an_ad_only_invites(read):
    assert texts(read(tastes()), None)[0] == ("For yoga lovers", "Yoga fans, take a look at Acme.")


def test_an_offer_is_made_only_in_the_words_of_a_claim(read):
    answers = tastes()
    offers = {"Yoga": "Free delivery", "Golf": "A free sample", "Skating": "Loyalty points"}
    responses = read(
        {"Age": answers["Age"], "Which offer would tempt you?": [*map(offers.get, answers["Which sport do you do?"])]}
    )
    assert texts(responses, "Tea, with free delivery.") == texts(responses, None) == []
    assert texts(responses, "Tea from Assam.", ("Free shipping over $30",)) == [
        ("Free shipping over $30", "Tea from Assam. Discover Acme.")
    ]


def test_findings_bear_on_the_campaign_and_skip_what_goes_without_saying(read):
    random = np.random.default_rng(0)
    women = np.arange(900) % 2 == 0

    def leaning(who, first, second):
        return np.where(who ^ (random.random(900) < 0.2), first, second)

    drink = leaning(women, "Espresso", "Lemonade")
    answers = {
        "Gender": np.where(women, "Female", "Male"),
        "What is your favourite drink?": drink,
        "What do you drink at work?": leaning(drink == "Espresso", "Espresso", "Water"),
        "Which sport do you watch?": leaning(women, "Tennis", "Darts"),
        "Which party did you vote for?": leaning(women, "Green", "Labour"),
    }
    for brief, first in (("Coffee beans.", "Espresso"), ("Rackets and balls.", "Tennis")):
        segments = {segment.name: segment for segment in segments_and_ads(read(answers), brief, variants=20)[0]}
        assert first in segments["Women 18+"].findings[0].consequent
        for finding in (finding for segment in segments.values() for finding in segment.findings):
            assert "party" not in finding.consequent
            assert not ("Espresso" in finding.antecedent[0] and "Espresso" in finding.consequent)


def test_chance_is_seldom_called_reliable(read):
    def finds_something(random):
        answers = {"Age": random.choice(["18-24", "25-34", "65+"], 300)}
        answers |= {
            f"Which {n} do you like?": random.choice([f"{n} {c}" for c in ("tops", "hats", "bags")], 300)
            for n in ("golf", "ski", "surf")
        }
        return any(segment.findings[0].reliable for segment in segments_and_ads(read(answers))[0])

    assert sum(finds_something(np.random.default_rng(seed)) for seed in range(10)) <= 1


def test_guesses_are_offered_as_guesses(read):
    segments, ads = segments_and_ads(read(tastes(strength=0.09)))
    assert ads
    assert not any(ad["reliable"] for ad in ads)
    assert "may be chance" in segments[0].as_row()["sets_apart"][0]


def test_other_languages_get_no_english(read):
    responses = read(tastes("Welchen Sport treiben Sie?", "Alter"))
    assert texts(responses, "Matten für Yoga.") == [("Yoga | Acme", "Matten für Yoga.")]
    assert Pitch(Advertiser(brief="Matten und Blöcke für Yoga.")).is_foreign
    assert not Pitch(Advertiser(brief="Crème brûlée for the café.")).is_foreign


def test_users_templates_and_phrases_are_plain_text(read):
    templates = {
        "headlines": ["Far too long to fit, {product} and {topic}", "{Topic}!"],
        "bodies": ["{product}: free {topic}"],
    }
    assert texts(read(tastes()), "Tea.", product="{topic}", phrases={"Golf": "golf tips"}, **templates) == [
        ("Golf tips!", "{topic}: free golf tips")
    ]
    with pytest.raises(ValidationError, match="unknown placeholder"):
        Survey(responses="unused", headlines=["{product.__class__}"])


def test_no_ad_aims_at_those_who_would_not_buy(read):
    sport = tastes()["Which sport do you do?"]
    buys = np.where((sport == "Golf") ^ (np.arange(600) % 7 == 0), "Yes", "No")
    _, ads = segments_and_ads(
        read({"Which sport do you do?": sport, "Would you buy?": buys}), consequent="Would you buy?"
    )
    assert [(ad["headline"], ad["consequent"]) for ad in ads] == [("For golf lovers", "Would you buy? Yes")]


def test_one_products_claims_do_not_pass_to_another(tmp_path):
    survey = {"responses": "unused", "product": "Tea", "claims": ["Organic"]}
    campaigns = [{"name": "a", "text": "Leaves"}, {"name": "b", "text": "Pots", "product": "Pots"}]
    settings = validate_settings({"survey": survey, "campaigns": campaigns}, tmp_path)
    assert [each.claims for each in advertisers(settings)] == [("Organic",), ()]
