import pytest

from tests.audiences.shop import upload


@pytest.fixture(scope="module")
def audiences(sample):
    return sample.query("from audiences").query("campaign in @sample.world.campaigns").reset_index()


def test_the_gate_admits_exactly_the_planted_eligible(sample):
    assert set(sample.query("from eligibility where barred_because is null").user_id) == sample.world.eligible


def test_each_audience_beats_a_random_one_on_the_planted_truth(sample, audiences):
    eligible = sample.world.eligible
    assert set(audiences.campaign) == set(sample.world.campaigns)
    for campaign, members in audiences.groupby("campaign").user_id:
        interested = sample.world.interested(campaign)
        assert members.nunique() == 300 and set(members) <= eligible
        assert len(interested & eligible) / len(eligible) < 0.2
        assert members.isin(interested).mean() > 0.85


def test_the_buyers_of_beans_are_coffee_fans(sample):
    members = sample.query("from audiences where campaign = 'beans'").user_id
    assert len(members) == 200 and members.isin(sample.world.interested("espresso")).mean() > 0.6


def test_members_carry_what_the_other_groups_know(sample, audiences):
    people = sample.world.people.set_index("user_id").loc[audiences.user_id].reset_index()
    assert (audiences.community == people.topic).mean() > 0.9
    linked = audiences.user_id.isin(sample.world.tables["identities"].user_id)
    assert audiences.predicted_ctr[~linked].isna().all() and audiences.predicted_ctr[linked].notna().mean() > 0.95
    espresso = audiences[audiences.campaign == "espresso"].dropna(subset="ecpm")
    assert espresso.ecpm.tolist() == pytest.approx((400 * espresso.predicted_ctr).tolist())
    given = audiences.assign(age=people.age, sex=people.gender).merge(
        sample.query("from ad_variants"), on=["campaign", "variant"]
    )
    assert len(given) > 450
    assert (
        (given.gender.isna() | (given.gender == given.sex))
        & given.age.between(given.age_min, given.age_max.fillna(130))
    ).all()


def test_predicted_ctr_is_nearer_the_fans_real_rate_than_everyones(sample, audiences):
    shown = sample.world.impressions.query("adid == 'coffee-video' and device not in @sample.world.bots")
    espresso = audiences[audiences.campaign == "espresso"]
    devices = sample.world.people.set_index("user_id").device[espresso.user_id]
    real, predicted = shown.p_true[shown.device.isin(devices)].mean(), espresso.predicted_ctr.mean()
    assert abs(predicted - real) < abs(predicted - shown.p_true.mean())


def test_the_planted_lift_is_found(sample, tmp_path):
    sample.build("exports", "campaign_lift")
    assert (sample.query("from campaign_lift").verdict == "not uploaded").all()
    upload(project := sample.copy_to(tmp_path))
    project.build("campaign_lift")
    lift = project.query("from campaign_lift where held_out > 0")
    assert len(lift) == 3
    assert (lift.verdict == "better").all()
    assert ((lift.lift_low < 0.34) & (lift.lift_high > 0.34)).all()


def test_match_rates_are_those_planted(sample):
    rates = sample.query("from match_rates where source = 'profiles'").set_index("joined_to").rate
    assert rates["contacts"] == len(sample.world.tables["contacts"]) / 3000
    assert rates["logs"] == pytest.approx(0.9, abs=0.02)
