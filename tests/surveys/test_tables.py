import csv

from adtarget_dagster.project import Project


def test_the_samples_planted_rules_are_reliable_and_its_noise_is_not(sample):
    rules = sample.query("select antecedent, consequent from association_rules where reliable")
    found = {(*rule.antecedent, rule.consequent) for rule in rules.itertuples()}
    assert {tuple(" ".join(item) for item in rule) for rule in sample.world.rules} <= found
    assert not any(sample.world.noise_question in label for rule in found for label in rule)


def test_the_samples_ads_reach_the_sheet(sample):
    ads = sample.query("from ad_variants")
    assert {"Women 18+", "Adults 25-34"} <= set(ads.audience)
    with (sample.folder / "exports/ad_variants.csv").open(encoding="utf-8-sig") as sheet:
        assert [row["Headline"] for row in csv.DictReader(sheet)] == list(ads.headline)


def test_the_samples_winner_and_loser_are_found(sample):
    verdicts, world = sample.query("from variant_results").set_index("variant").verdict, sample.world
    assert list(verdicts[[world.control, world.winner, world.loser]]) == ["control", "better", "worse"]


def test_a_survey_without_any_pattern_builds_empty_tables(project):
    project.write("responses.csv", "user_id,Colour,Size\nu1,Red,S\nu2,Red,M\nu3,Blue,S\nu4,Blue,M\n")
    project.configure('[survey]\nresponses = "responses.csv"')
    project.build("ad_variants")
    assert project.query("from frequent_itemsets").empty
    assert project.outcome("association_rules").summary.startswith("No rule passes")
    assert project.outcome("ad_variants").summary.startswith("No ad was written")

    Project(project.folder).erased.add(["u2"])
    project.build("survey_answers")
    assert set(project.query("from survey_answers").respondent) == {"1", "3", "4"}


def test_ads_from_sensitive_answers_stay_out_of_the_sheet(project):
    def headlines(settings):
        project.configure('[survey]\nresponses = "responses.csv"\n' + settings)
        project.build("ad_variants")
        with (project.folder / "exports/ad_variants.csv").open(encoding="utf-8-sig") as sheet:
            return [row["Headline"] for row in csv.DictReader(sheet)]

    answers = ["Male,Halal recipes\n", "Female,Baking\n"] * 4 + ["Female,Halal recipes\n", "Male,Baking\n"]
    project.write("responses.csv", "Your gender identity,What do you like?\n" + "".join(answers) * 20)
    assert headlines("") == ["Love baking?"]
    assert project.query("from ad_variants").sensitive.dropna().tolist() == ["religion (halal)"]
    assert project.outcome("ad_variants").summary.endswith("as sensitive (religion): 1 ad.")
    assert headlines('[audience]\nsensitive = ["baking"]') == []
    assert headlines('product = "Diabetes test strips"') == []
    campaign = '[[campaigns]]\nname = "food"\nvariant = "Survey ad 1"\nallow_sensitive = true'
    assert headlines(campaign) == ["Love baking?", "Into halal recipes?"]
