import pytest

from adtarget_dagster.surveys.ads import Advertiser
from adtarget_dagster.surveys.ads.pitch import Pitch
from adtarget_dagster.surveys.ads.segment import Angle
from adtarget_dagster.surveys.ads.topics import AdTopic
from adtarget_dagster.surveys.ads.wording import Copywriter

YOGA, PLUM = AdTopic("yoga", "interest"), AdTopic("plum", "interest", ("jam",))


@pytest.mark.parametrize(
    ("topic", "brief", "phrase"),
    [
        (YOGA, "Yoga mats.", "yoga"),
        (YOGA, "Pilates mats.", None),
        (YOGA, "We don't teach yoga.", None),
        (YOGA, "Yoga is not for us.", None),
        (YOGA, "An alternative to yoga.", None),
        (YOGA, "A walk that calms like yoga.", None),
        (YOGA, "As calming as yoga.", None),
        (YOGA, "A yoga inspired walk.", None),
        (YOGA, "Mats, if you like yoga.", "yoga"),
        (YOGA, "A yoga-free retreat.", None),
        (AdTopic("trail running", "interest"), "Shoes for trail-running.", "trail-running"),
        (AdTopic("lemons", "interest"), "We bake lemon tarts.", None),
        (AdTopic("rock", "interest"), "A rock-solid case.", None),
        (AdTopic("phone", "thing"), "An app for your phone.", None),
        (PLUM, "Plum, pear and fig jams.", "plum jams"),
        (PLUM, "Plum brandy.", None),
        (AdTopic("dry", "interest", ("style", "wine"), is_adjective=True), "Dry white wines.", "dry wines"),
    ],
)
def test_a_topic_is_named_only_if_the_advertiser_offers_it(topic, brief, phrase):
    named = Pitch(Advertiser(brief=brief)).named(topic)
    assert (named and str(named)) == phrase


@pytest.mark.parametrize(
    ("item", "is_covered"),
    [
        ("Spotty Lunch Bag", True),
        ("Party Bunting", True),
        ("Tea Bags", False),
        ("Coffee Mug", False),
        ("Red Candles", False),
    ],
)
def test_a_brief_covers_the_items_of_the_kinds_that_it_names(item, is_covered):
    pitch = Pitch(Advertiser(brief="We sell bunting, coffee beans and lunch bags. We do not stock any candles."))
    assert pitch.covers(AdTopic(item, "purchase")) == is_covered


def test_a_site_names_topics_and_is_never_quoted():
    assert not Pitch(Advertiser(), "We once tried yoga.").named(YOGA)
    pitch = Pitch(Advertiser(), "We teach yoga. Yoga is on Mondays.")
    assert pitch.named(YOGA) and not pitch.sentences


@pytest.mark.parametrize(
    ("brief", "quotes"),
    [
        ("Tents for two. Target hikers aged 30. Our budget is $500.", ["Tents for two."]),
        ("Tents for two. We also sell stoves.", ["Tents for two.", "We sell stoves."]),
        ("Tone: playful\n- Tents for two\n- They are light.", ["Tents for two"]),
        ("Tents from St. Ives\nand Leeds.", ["Tents from St. Ives and Leeds."]),
        ("tents hiking camping", []),
        ("Tents for two. We don't carry stoves. Poles are not included. Pegs are sold out.", ["Tents for two."]),
        ("Tents that never leak.", ["Tents that never leak."]),
        ("Tents for women.", []),
        ("Tents at 20% off.", []),
        ("Light tents for two, built for " + "very " * 20 + "long walks.", ["Light tents for two"]),
        ("We mend any tent, for members only, " + "really " * 20 + "quickly.", []),
        ("We sell tents, stoves, " + "pegs, " * 20 + "and maps.", []),
    ],
)
def test_only_whole_public_sentences_are_quoted(brief, quotes):
    assert Pitch(Advertiser(brief=brief)).sentences == quotes


def test_a_sentence_on_other_goods_leads_no_ad():
    pitch = Pitch(Advertiser(brief="Gear for yoga and hikes. Our tents sleep four.", claims=("Ships in a day",)))
    writer, bodies = Copywriter(pitch), []
    while draft := writer.write(Angle(YOGA, None)):
        writer.accept(draft)
        bodies.append(draft.body)
    assert bodies and not any("tents" in body for body in bodies)
