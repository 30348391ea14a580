import pandas as pd
import pytest

from adtarget_dagster.catalog import open_plan
from adtarget_dagster.preview import try_campaign
from adtarget_dagster.project import Project
from adtarget_dagster.settings import load_settings

REGULARS = ("House Blend - 250 g", "POSTAGE", "85123A", "Diabetes test strips")


def read_sheet(project, name):
    return pd.read_csv(project.folder / "exports" / name, encoding="utf-8-sig")


def test_the_samples_planted_rules_are_reliable_and_its_noise_is_not(sample):
    rules = sample.query("select antecedent, consequent from association_rules where reliable")
    found = {(*rule.antecedent, rule.consequent) for rule in rules.itertuples()}
    assert {tuple(" ".join(item) for item in rule) for rule in sample.world.rules} <= found
    assert not any(sample.world.noise_question in label for rule in found for label in rule)


def test_the_samples_ads_reach_the_sheet(sample):
    ads = sample.query("from ad_variants")
    assert {"Women 18+", "Adults 25-34"} <= set(ads.audience)
    assert list(read_sheet(sample, "ad_variants.csv").Headline) == list(ads.headline)


def test_the_samples_products_get_different_ads_in_their_own_words(sample):
    ads, campaigns = sample.query("from ad_variants"), load_settings(sample.folder).campaigns
    assert set(ads.campaign) == {campaign.name for campaign in campaigns}
    assert ads.body.is_unique
    for campaign, topic in {"espresso": "espresso", "gravel": "bikepacking", "serum": "skincare"}.items():
        assert ads.headline[ads.campaign == campaign].str.contains(topic).any()
    promised = (ads.headline + ads.body).str.contains("free delivery", case=False)
    assert set(ads.campaign[promised]) == {"espresso"}
    segments = sample.query("from survey_segments where campaign = 'gravel'").set_index("segment")
    assert "Bikepacking" in segments.sets_apart["Men 18+"][0] and segments.reliable["Men 18+"]


def test_the_sheets_hold_what_the_platforms_need(sample):
    ads, google, meta = (
        sample.query("from ad_variants"),
        *(read_sheet(sample, f"ads_{p}.csv") for p in ("google", "meta")),
    )
    for kind, least, length in (("Headline", 3, 30), ("Description", 2, 90)):
        for _, texts in google.filter(regex=rf"^{kind} \d+$").iterrows():
            assert len(texts.dropna()) == texts.nunique() >= least and max(map(len, texts.dropna())) <= length
    assert google.groupby(["Campaign", "Ad group"]).size().max() <= 3
    assert list(google.Labels) == list(meta["Ad Name"]) == list(ads.variant)
    assert (
        google["Final URL"].notna().all() and set(google.Status) == {"Paused"} and set(meta["Ad Status"]) == {"PAUSED"}
    )
    assert list(meta.Gender.fillna("")) == [{"female": "Women", "male": "Men"}.get(each, "") for each in ads.gender]
    assert meta["Age Min"].min() == 18 and set(meta.Countries) == {"US"}


@pytest.mark.parametrize(
    ("platform", "columns", "key"),
    [
        ("meta", ["Campaign Name", "Ad Set Name", "Ad Name"], "variant"),
        ("google", ["Campaign", "Ad group", "Headline 1", "Headline 2", "Description 1"], "headline"),
    ],
)
def test_a_variant_is_found_again_in_the_platforms_report(sample, project, platform, columns, key):
    report = read_sheet(sample, f"ads_{platform}.csv")[columns].assign(Impressions=5000, Clicks=100)
    project.write("report.csv", report.to_csv(index=False))
    project.configure('[ad_results]\nreport = "report.csv"')
    project.build("variant_results")
    found = project.query("select campaign, variant from variant_results")
    for campaign, name in sample.query(f"select campaign, {key} from ad_variants").to_numpy():
        assert found.variant[found.campaign == campaign].str.startswith(name).sum() == 1


def test_customers_segments_get_ads_where_there_is_no_survey(project):
    lines = ["user_id,time,item,amount"]
    for n in range(40):
        lines += [f"loyal{n},2026-{month:02}-{1 + n % 20:02},{item},9" for month in range(1, 10) for item in REGULARS]
        lines += [f"new{n},2026-09-{10 + n % 9},STARTER KIT,20"]
    project.write("orders.csv", "\n".join(lines))
    project.configure(
        '[orders]\nlines = "orders.csv"\n[[campaigns]]\nname = "all"\nproduct = "Kiln"\nclaims = ["Ships in a day"]\n'
        '[[campaigns]]\nname = "kits"\nitems = ["STARTER KIT"]'
    )
    project.build("audiences")
    regulars, newcomers = "See why our regulars choose House Blend.", "See why newcomers go for Starter Kit."
    assert project.rows("select campaign, segment, headline, body from ad_variants") == [
        ["all", "Loyal customers", "Shop House Blend", f"{regulars} Ships in a day. Shop Kiln."],
        ["all", "New customers", "Discover Starter Kit", f"{newcomers} Ships in a day. Shop Kiln."],
        ["kits", "New customers", "Shop Starter Kit", newcomers],
    ]
    [apart] = project.query("from customer_segments where campaign = 'kits'").sets_apart[0]
    assert apart == "100% bought “STARTER KIT” last time, against 0% of the other customers"
    given = project.query("select distinct user_id[:3], variant from audiences where campaign = 'all' order by 1")
    assert given.to_numpy().tolist() == [["loy", "Customer ad 1"], ["new", "Customer ad 2"]]

    sheet = read_sheet(project, "ads_meta.csv")
    trial = try_campaign(open_plan(project.folder), "all", {"product": "Another"})
    assert trial.plan["members"] and trial.members.variant.isna().all()  # it writes no ads
    assert read_sheet(project, "ads_meta.csv").equals(sheet)


def test_a_survey_without_any_pattern_builds_empty_tables(project):
    project.write("responses.csv", "user_id,Colour,Size\nu1,Red,S\nu2,Red,M\nu3,Blue,S\nu4,Blue,M\n")
    project.configure('[survey]\nresponses = "responses.csv"')
    project.build("association_rules", "ad_variants")
    assert project.query("from frequent_itemsets").empty
    assert project.outcome("association_rules").summary.startswith("No rule passes")
    assert project.outcome("ad_variants").summary.startswith("No ad was written")

    Project(project.folder).erased.add(["u2"])
    project.build("survey_answers")
    assert set(project.query("from survey_answers").respondent) == {"1", "3", "4"}


def test_ads_from_sensitive_answers_stay_out_of_the_sheet(project):
    def headlines(settings):
        project.configure(
            '[survey]\nresponses = "responses.csv"\nclaims = ["Baking tins", "Halal recipes"]\n' + settings
        )
        project.build("ad_variants")
        return list(read_sheet(project, "ad_variants.csv").Headline)

    answers = ["Male,Halal recipes\n", "Female,Baking\n"] * 4 + ["Female,Halal recipes\n", "Male,Baking\n"]
    project.write("responses.csv", "Your gender identity,What do you like?\n" + "".join(answers) * 20)
    assert headlines("") == ["Love baking?"]
    assert project.query("from ad_variants").sensitive.dropna().tolist() == ["religion (halal)"]
    assert project.outcome("ad_variants").summary.endswith("as sensitive (religion): 1 ad.")
    assert headlines('[audience]\nsensitive = ["baking"]') == []
    assert headlines('product = "Diabetes test strips"') == []
    campaign = '[[campaigns]]\nname = "food"\nvariant = "Survey ad 1"\nallow_sensitive = true'
    assert headlines(campaign) == ["Love baking?", "For fans of halal recipes"]
