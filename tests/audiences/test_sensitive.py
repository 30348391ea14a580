import pytest

from adtarget_dagster.language.sensitive import Screen
from tests.audiences.shop import CAMPAIGN, open_shop


@pytest.mark.parametrize(
    ("text", "topic"),
    [
        ("Test strips for people with Diabetes", "health (diabetes)"),
        ("@GayTimes", "sexuality (gay)"),
        ("Which political party do you support?: Greens", "politics (political)"),
        ("churches_of_ohio", "religion (churches)"),
        ("For African-American families", "ethnicity (african american)"),
        ("Payday loans", "your list (payday loans)"),
        ("AIDS support group", "health (aids)"),
        ("Debt consolidation", "financial hardship (debt)"),
        ("Sportwetten", "gambling (sportwetten)"),
        ("Église catholique", "religion (eglise)"),
        ("Christian Dior and Band-Aids", None),
        ("我喜欢赌博游戏", "your list (赌博)"),
        ("Black coffee and healthy snacks for your party after the race", None),
        ("A selection of jewellery from Middlesex magazines", None),
        ("fresh roasted beans " * 200 + "Read our health and safety policy", None),
    ],
)
def test_words_are_found_whole(text, topic):
    assert Screen(["payday loan", "赌博", "c++ ("]).topic_of(text) == topic


def test_no_audience_is_built_on_a_sensitive_interest(project):
    items = {"ann": ["vigil", "cafe"], "bob": ["vigil"], "cy": ["cafe", "clinic"], "di": ["concert"]}
    project.write("follows.csv", "user_id,item\n" + "".join(f"{u},{i}\n" for u in items for i in items[u]))
    project.write("categories.csv", "item,category\nvigil,Candles\ncafe,Coffee\nclinic,Diabetes\nconcert,Music\n")
    project.write(
        "taxonomy.tsv",
        "Unique ID\tParent\tName\tTier 1\tTier 2\tExtension\n1\t\tCulture\tCulture\t\t\n"
        "2\t1\tCandles\tCulture\tCandles\tSCD\n3\t1\tMusic\tCulture\tMusic\t\n",
    )
    project.write("members.csv", "user_id,community\nann,Choir\nbob,Catholics\ncy,Choir\ndi,Catholics\n")
    sources = {
        "flagged": 'interest = "Candles"',
        "listed": 'interest = "clinic"',
        "faith": 'community = "catholics"',
        "allowed": 'interest = "Candles"\nallow_sensitive = true',
        "parent": 'interest = "Culture"',
        "choir": 'community = "Choir"',
    }
    project.configure(
        '[interests]\nfollows = "follows.csv"\ncategories = "categories.csv"\ntaxonomy = "taxonomy.tsv"\n'
        'communities = "members.csv"\n'
        + "".join(f'[[campaigns]]\nname = "{name}"\n{source}\n' for name, source in sources.items())
    )
    project.build("campaign_plans", "interest_profiles")
    audiences = project.query("from audiences")
    assert audiences.groupby("campaign").user_id.agg(set).to_dict() == {
        "allowed": {"ann", "bob"},
        "parent": {"di"},
        "choir": {"ann", "cy"},
    }
    assert set(project.query("select unnest(interests) as name from audiences").name) == {"Coffee", "Music"}
    assert set(audiences.community.dropna()) == {"Choir"}
    notes = project.query("from campaign_plans").set_index("campaign").note
    assert "SCD" in notes["flagged"] and "diabetes" in notes["listed"] and "religion" in notes["faith"]
    assert "Diabetes" in set(project.query("from interest_profiles").interest)


def test_a_survey_rule_gives_an_audience_unless_its_answer_is_sensitive(project):
    answers = ["Female,Free delivery\n", "Male,Halal recipes\n"] * 4 + [
        "Female,Halal recipes\n",
        "Male,Free delivery\n",
    ]
    project.write("survey.csv", "Gender,What matters most?\n" + "".join(answers) * 20)
    project.write("contacts.csv", "user_id,email,gender\nann,a@example.com,F\nbob,b@example.com,M\ncy,c@example.com,\n")
    settings = '[survey]\nresponses = "survey.csv"\n[audience]\ncontacts = "contacts.csv"\n'
    settings += '[[campaigns]]\nname = "tea"\nvariant = "{}"\n'
    project.configure(settings.format("Survey ad 1"))
    project.build("sensitive_topics")
    variants = project.query("select *, variant in (select name from sensitive_topics) as barred from ad_variants")
    assert variants.barred.tolist() == variants.rule.str.contains("Halal").tolist()
    assert variants.barred.any()
    for_women = variants[(variants.gender == "female") & ~variants.barred].variant.iloc[0]
    for variant, members in [(for_women, [["ann", for_women]]), (variants[variants.barred].variant.iloc[0], [])]:
        project.configure(settings.format(variant))
        project.build("audiences")
        assert project.query("select user_id, variant from audiences").to_numpy().tolist() == members


def test_a_sensitive_product_is_refused_whatever_its_audience(project):
    open_shop(project, CAMPAIGN + 'product = "Online casino"').build("audiences")
    assert project.query("from audiences").empty
    assert project.query("from sensitive_topics").topic.tolist() == ["gambling (casino)"]
