import pytest

from adtarget_dagster.surveys.ads.topics import AdTopic, find_topics
from adtarget_dagster.surveys.responses import SurveyItem


@pytest.mark.parametrize(
    ("question", "row", "answer", "topic"),
    [
        ("Which sports do you do?", "", "Cycling (road or track)", AdTopic("cycling", "interest")),
        ("What matters most to you?", "", "Durability, above all", AdTopic("durability", "benefit")),
        ("What matters most to you?", "", "Made locally", AdTopic("made locally", "slogan")),
        ("Which offer would tempt you?", "", "10% off", AdTopic("10% off", "offer")),
        ("Which type of pie do you bake?", "", "Sweet Potato", AdTopic("sweet potato", "interest", ("pie",))),
        ("Which brand do you wear?", "", "Acme", AdTopic("Acme", "thing")),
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
        ("What is the most you like to pay?", "", "Less than $20", None),
        ("How spicy do you like it?", "", "Mild", None),
    ],
)
def test_only_a_thing_a_benefit_or_an_offer_is_a_topic(question, row, answer, topic):
    item = SurveyItem(question, answer, question, row)
    assert find_topics([item], {}).get(item.label) == topic


@pytest.mark.parametrize(
    "options", [("Tea A", "Tea B"), ("Design 1", "Design 2"), ("Sample 417", "Sample 862"), ("Brand X", "Brand Y")]
)
def test_a_label_is_no_topic(options):
    items = [SurveyItem("Which is your favourite?", option, "q") for option in (*options, "PlayStation 5")]
    assert [topic.phrase for topic in find_topics(items, {}).values()] == ["PlayStation 5"]


def test_a_lukewarm_mark_makes_no_fan():
    items = [SurveyItem("Your view? [Yoda]", f"{how} favorably", "Your view?", "Yoda") for how in ("Very", "Somewhat")]
    assert list(find_topics(items, {})) == [items[0].label]
