from unittest.mock import patch

import pytest

from adtarget_dagster.cli.forget import forget
from adtarget_dagster.errors import UserError
from tests.audiences.shop import CAMPAIGN, email_hash, listed, open_shop, upload, user

HUB = "adtarget_dagster.language.model.hf_hub_download"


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
    assert "SCD" in notes["flagged"] and "health" in notes["listed"] and "religion" in notes["faith"]
    assert "Diabetes" in set(project.query("from interest_profiles").interest)


def test_a_survey_rule_gives_an_audience_unless_its_answer_is_sensitive(project):
    answers = ["Female,Free delivery\n", "Male,Halal recipes\n"] * 4 + [
        "Female,Halal recipes\n",
        "Male,Free delivery\n",
    ]
    project.write("survey.csv", "Gender,What matters most?\n" + "".join(answers) * 20)
    project.write("contacts.csv", "user_id,email,gender\nann,a@example.com,F\nbob,b@example.com,M\ncy,c@example.com,\n")
    settings = '[survey]\nresponses = "survey.csv"\nphrases = {{ "Halal recipes" = "halal recipes" }}\n'
    settings += '[audience]\ncontacts = "contacts.csv"\n'
    settings += '[[campaigns]]\nname = "tea"\nvariant = "{}"\nclaims = ["Free delivery"]\nabout = "Tea."\n'
    project.configure(settings.format("Survey ad 1"))
    project.build("sensitive_topics")
    variants = project.query("select *, variant in (select name from sensitive_topics) as barred from ad_variants")
    assert variants.barred.tolist() == variants.rule.str.contains("Halal").tolist()
    assert variants.barred.any()
    for_women = variants[(variants.gender == "female") & ~variants.barred].variant.iloc[0]
    for variant, members in [(for_women, [["ann", for_women]]), (variants[variants.barred].variant.iloc[0], [])]:
        project.configure(settings.format(variant))
        project.build("audiences")
        assert project.rows("select user_id, variant from audiences") == members


def test_a_sensitive_product_is_refused_whatever_its_audience(project):
    open_shop(project, CAMPAIGN + 'product = "Online casino"').build("audiences")
    assert project.query("from audiences").empty
    assert project.query("from sensitive_topics").topic.tolist() == ["gambling (casino)"]


def test_a_category_is_refused_for_its_meaning_with_the_reason_and_the_remedy(project):
    project.write("follows.csv", "user_id,item\nann,BOWEL REGULARITY\nbob,Biscuits\n")
    campaigns = {"a": 'interest = "BOWEL REGULARITY"', "b": 'interest = "Biscuits"'}
    settings = '[interests]\nfollows = "follows.csv"\n'
    settings += "".join(f'[[campaigns]]\nname = "{name}"\n{source}\n' for name, source in campaigns.items())
    project.configure(settings)
    project.build("campaign_plans")
    assert project.query("from audiences").user_id.tolist() == ["bob"]
    note = project.query("from campaign_plans").set_index("campaign").note["a"]
    assert 'health (like "' in note and "allow_sensitive = true" in note


def test_without_the_model_nobody_is_offered_and_leavers_are_still_removed(project):
    open_shop(project).run("exports")
    upload(project)
    project.write("in/opt_outs.csv", f"user_id\n{user(3)}\n")
    project.configure(project.toml + '\n[language]\nmodel = "acme/absent"\n')
    with patch(HUB, side_effect=ConnectionError), pytest.raises(UserError, match="could not be downloaded"):
        project.run("exports")
    assert listed(project, "beans/x.csv") == set()
    assert listed(project, "beans/remove/x.csv") == {email_hash(3)}


def test_an_erasure_deletes_the_cached_vectors(project):
    open_shop(project).build("exports")
    assert any(project.plan().project.text_vectors.iterdir())
    forget([user(0)], project.folder, rebuild=False)
    assert not project.plan().project.text_vectors.exists()


def test_no_campaign_or_item_of_the_sample_is_refused(sample):
    assert sample.query("from items where sensitive not null").empty
    assert "campaign" not in set(sample.query("from sensitive_topics").kind)


def tea_campaign(project, column, values, where):
    """Write a contact for each value, all of whom follow Tea, and give the settings of a campaign for them."""
    rows = [f"u{n},u{n}@example.com,{value}" for n, value in enumerate(values)]
    project.write("contacts.csv", "\n".join([f"user_id,email,{column}", *rows]))
    project.write("follows.csv", "user_id,item\n" + "".join(f"u{n},Tea\n" for n in range(len(values))))
    settings = '[interests]\nfollows = "follows.csv"\n[audience]\ncontacts = "contacts.csv"\n'
    return settings + f'[[campaigns]]\nname = "a"\ninterest = "Tea"\nwhere = "{where}"\n'


def test_a_pattern_cannot_pick_out_values_that_are_sensitive_by_meaning_alone(project):
    tags = ["vip; weak bladder", "vip; tea lover", "newsletter", "wholesale"]
    settings = tea_campaign(project, "tags", tags, "tags like '%{}%'")
    project.configure(settings.format("vip"))
    project.build("audiences")
    assert set(project.query("from audiences").user_id) == {"u0", "u1"}
    project.configure(settings.format("ladder"))
    with pytest.raises(UserError, match="says of health"):
        project.build("audiences")


def test_a_condition_cannot_find_a_sensitive_list_by_elimination(project):
    lists = ["Debt advice", "Debt advice", "News", "News", "News", "Trade"]
    settings = tea_campaign(project, "list", lists, "list <> '{}'")
    project.configure(settings.format("Trade"))
    project.build("audiences")
    assert len(project.query("from audiences")) == 5
    project.configure(settings.format("News"))
    with pytest.raises(UserError, match="says of financial hardship"):
        project.build("audiences")


def test_look_alikes_are_refused_if_what_they_share_is_sensitive(project):
    subjects = ["mosque quran ramadan family", "tennis racket court serve", "piano violin cello concert"]
    subjects += [f"hobby{n} club{n}" for n in range(7)]
    rows = [f"u{n},{subjects[n % 10]}" for n in range(100)]
    project.write("profiles.csv", "\n".join(["user_id,text", *rows]))
    project.write("laxative_buyers.csv", "user_id\nu2\nu12\n")
    seeds = {"a": '["u0", "u10"]', "b": '["u1", "u11"]', "c": '"laxative_buyers.csv"'}
    campaigns = "".join(f'[[campaigns]]\nname = "{name}"\nk = 5\nseed_users = {each}\n' for name, each in seeds.items())
    project.configure('[social]\nprofiles = "profiles.csv"\n' + campaigns)
    project.build("audiences")
    assert set(project.query("from audiences").campaign) == {"b"}
    topics = project.query("from sensitive_topics").set_index("campaign").topic
    assert topics["a"].startswith("religion (its best matches mention") and topics["c"] == "health (laxative)"
