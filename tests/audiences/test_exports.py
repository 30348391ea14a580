import pytest

from adtarget_dagster.audiences.readmitting import readmit
from adtarget_dagster.errors import UserError
from tests.audiences.shop import CAMPAIGN, contacts, email_hash, listed, open_shop, sha, upload, user


def emails(*numbers):
    return set(map(email_hash, numbers))


def test_removals_pile_up_until_they_are_confirmed(project):
    open_shop(project).build("exports")
    assert listed(project, "beans/x.csv") == emails(*range(10))
    assert "under X's minimum of 100" in project.outcome("exports").checks[0].detail

    for opted_out in ("p1@example.com", "p1@example.com\np2@example.com"):
        project.write("in/opt_outs.csv", f"email\n{opted_out}\n")
        project.build("exports")
    assert listed(project, "beans/x.csv") == emails(0, *range(3, 12))
    assert listed(project, "beans/remove/x.csv") == emails(1, 2)
    assert listed(project, "beans/remove/google.csv") == emails(1, 2) | {sha("+14155550101"), sha("+14155550102")}

    upload(project, ["beans"], ["x"])
    project.build("exports")
    assert project.rows("select platform, to_remove from exports") == [["Meta", 2], ["Google", 2], ["X", 0]]

    # One comes back, and one changes their number: neither's address may be removed.
    project.write("in/opt_outs.csv", "email\np2@example.com\n")
    readmit(project.plan(), ["p1@example.com"])
    project.write("in/contacts.csv", contacts().replace("+1 415 555 0100", "+1 212 555 0100"))
    project.build("exports")
    numbers = {sha("14155550100"), sha("14155550102"), sha("14155550111")}
    assert listed(project, "beans/remove/meta.csv") == emails(2, 11) | numbers

    open_shop(project, campaigns="").build("exports")
    assert not listed(project, "beans/x.csv")
    assert listed(project, "beans/remove/x.csv") == emails(0, 1, *range(3, 12))


@pytest.mark.parametrize("spoil", [lambda path: path.unlink(), lambda path: path.write_text("email\nnonsense\n")])
def test_with_no_readable_suppression_list_nothing_is_exported_and_no_removal_is_lost(project, spoil):
    open_shop(project).build("exports")
    spoil(project.folder / "in/opt_outs.csv")
    with pytest.raises(UserError):
        project.build("exports")
    assert not list(project.folder.glob("exports/*/*.csv"))
    project.write("in/opt_outs.csv", f"user_id\n{user(4)}\n")
    project.build("exports")
    assert listed(project, "beans/remove/x.csv") == emails(4)


def test_priorities_make_campaigns_exclusive(project):
    priorities = {"second": "priority = 2\n", "first": "priority = 1\n", "free": ""}
    open_shop(project, "".join(CAMPAIGN.replace("beans", name) + line for name, line in priorities.items()))
    project.build("campaign_overlap")
    assert project.query("select user_id from audiences where campaign = 'second'").user_id.tolist() == [
        user(number) for number in range(10, 20)
    ]
    shared = project.query("select campaign, other, shared, jaccard from campaign_overlap where shared > 0")
    assert shared.to_numpy().tolist() == [["first", "free", 10, 1.0], ["free", "first", 10, 1.0]]


def test_lift_counts_the_uploaded_members_even_after_buyers_are_suppressed(project):
    open_shop(project, CAMPAIGN + "holdout = 0.4\n", audience='conversions = "in/bought.csv"')
    project.write("in/bought.csv", "user_id,email\ndevice-zero,\nperson-00,\n,p1@example.com\nperson-39,\n")
    project.build("exports")
    arms = project.query("select user_id, holdout from audiences").set_index("user_id").holdout
    assert listed(project, "beans/x.csv") == {email_hash(n) for n in range(10) if not arms[user(n)]}
    upload(project)
    project.write("in/opt_outs.csv", "user_id\nperson-00\nperson-01\n")
    project.build("campaign_lift")
    (lift,) = project.query("from campaign_lift").itertuples()
    assert (lift.basis, lift.held_out, lift.shown) == ("confirmed uploads", arms.sum(), 10 - arms.sum())
    assert (lift.held_out_converted, lift.shown_converted) == (arms[:2].sum(), 2 - arms[:2].sum())
    later = project.query("select user_id, holdout from audiences").set_index("user_id").holdout
    assert later[:8].equals(arms[2:])


def test_an_unknown_source_is_refused_with_the_nearest_name(project):
    open_shop(project, CAMPAIGN.replace("roastery", "roastry"))
    with pytest.raises(UserError, match="interest 'roastry'") as raised:
        project.build("audiences")
    assert "roastery" in raised.value.private


def test_a_brief_gives_each_person_one_place_and_a_sensitive_brief_gives_none(project):
    bios = {"ann": "espresso", "ann-2": "espresso", "bob": "espresso and jazz", "cy": "diabetes nurse", "di": "golf"}
    project.write("profiles.csv", "user_id,text\n" + "".join(f"{name},{bio}\n" for name, bio in bios.items()))
    project.write("contacts.csv", "user_id,handle\nann-2,@Ann\nbob,bob\ncy,cy\n")
    project.write("identities.csv", "user_id,alias\nann,ann-2\n")
    project.configure("""
        social = { profiles = "profiles.csv" }
        audience = { contacts = "contacts.csv", identities = "identities.csv" }
        campaigns = [{ name = "beans", text = "espresso", k = 2 }, { name = "strips", text = "diabetes tests" }]
    """)
    project.build("exports", "campaign_plans")
    assert project.rows("select campaign, user_id from audiences") == [["beans", "ann"], ["beans", "bob"]]
    assert listed(project, "beans/x_handles.csv") == {sha("ann"), sha("bob")}
    assert "strips: No audience, since it touches on health (diabetes)" in project.outcome("campaign_plans").summary


def test_an_ad_that_the_logs_lack_is_named(project):
    campaigns = "".join(CAMPAIGN.replace("beans", ad) + f'ad = {{ ad = "{ad}" }}\n' for ad in ("video", "vidoe"))
    open_shop(project, campaigns, '\n[clicks]\nlogs = "log.csv"\nuser = "device"\nad_fields = ["ad"]\n')
    rows = [f"2026-03-01 10:{n:02},{user(n)},video,{int(n % 7 == 0)}" for n in range(40)]
    project.write("log.csv", "\n".join(["timestamp,device,ad,click", *rows]))
    project.build("member_clicks")
    assert "never show the ad of vidoe, so" in project.outcome("member_clicks").checks[0].detail
