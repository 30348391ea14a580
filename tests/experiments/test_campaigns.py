from datetime import UTC, datetime, timedelta

import pytest

from adtarget_dagster.audiences.ledger import open_ledger
from adtarget_dagster.audiences.platforms import PLATFORMS
from adtarget_dagster.errors import UserError
from adtarget_dagster.project import Project
from adtarget_dagster.stats.power import detectable_lift
from adtarget_dagster.warehouse.engine import connect
from tests.audiences.shop import CAMPAIGN, open_shop, user, version

START = datetime(2026, 3, 10, 12, tzinfo=UTC)


def export(project, k, more=""):
    open_shop(
        project, CAMPAIGN.replace("10", str(k)) + "holdout = 0.4\n", audience='conversions = "in/orders.csv"' + more
    )
    project.build("exports")


def confirm(project, at):
    with connect() as db, open_ledger(Project(project.folder), db) as ledger:
        ledger.confirm("beans", PLATFORMS, version(project), at)


def lift(project, header, rows):
    project.write("in/orders.csv", "\n".join([header, *rows]))
    project.build("campaign_lift")
    [row] = project.query("select *, shown_converted + held_out_converted as bought from campaign_lift").itertuples()
    return row


def test_each_member_counts_from_their_own_confirmed_upload_whatever_the_shop_credits(project):
    export(project, 10)
    orders = [
        f"{user(0)},2026-03-09,beans",  # before the upload
        f"{user(1)},2026-03-10 11:00:00,beans",
        f"{user(2)},2026-03-10,(direct)",  # on its day, so it counts
        f"{user(3)},2026-03-11,newsletter",  # counts
        f"{user(4)},,beans",
        f"{user(12)},2026-03-11,beans",  # before the upload that they joined
        f"{user(13)},2026-03-16,beans",  # counts
    ]
    waiting = lift(project, "user_id,Order date,campaign", orders)
    assert (waiting.verdict, waiting.shown + waiting.held_out) == ("not uploaded", 10)

    confirm(project, START)
    export(project, 20)
    confirm(project, START + timedelta(days=5))
    export(project, 30)  # never uploaded
    for dates in ("Order date", "Transaction time (UTC)"):
        found = lift(project, f"user_id,{dates},campaign", orders)
        assert (found.shown + found.held_out, found.bought, found.first_version, found.last_version) == (20, 3, 1, 2)
    assert (
        "20 members uploaded or held out since 10 Mar 2026, from each one's upload to 16 Mar 2026"
        in project.outcome("campaign_lift").summary
    )

    with pytest.raises(UserError, match='time = "Ship date"'):
        lift(project, "user_id,Ship date,Invoice date", [f"{user(0)},2026-03-09,2026-03-08"])
    export(project, 30, '\ntime_format = "DD/MM/YYYY"')
    assert lift(project, "email,date", ["p0@example.com,11/03/2026", "p1@example.com,09/03/2026"]).bought == 1


def test_conversions_that_end_before_the_upload_give_no_verdict(project):
    export(project, 20)
    confirm(project, START)
    found = lift(project, "user_id,date", [f"{user(0)},2026-03-09"])
    assert (found.verdict, found.shown + found.held_out) == ("no data yet", 20)
    project.build("experiment_results", "experiment_segments")
    assert project.query("from experiment_results").empty
    assert lift(project, "user_id,date", [f"{user(0)},2026-03-10"]).verdict == "unclear"


def test_a_hold_out_is_an_experiment_on_the_orders_with_the_cost_and_end_that_it_is_given(project):
    orders = [f"{user(number)},2026-03-{day},10" for number in range(20) for day in ("01", "12", "25")]
    project.write("in/orders.csv", "\n".join(["user_id,time,amount", *orders]))
    stated = '[orders]\nlines = "in/orders.csv"\n[[experiments]]\nname = "beans"\ncost = 50\nend = 2026-03-20\n'
    open_shop(project, CAMPAIGN.replace("10", "20") + "holdout = 0.4\n" + stated)
    project.build("exports", "experiment_results", "experiment_segments")
    assert project.query("from experiment_results").empty
    confirm(project, START)
    project.build("campaign_lift", "experiment_results", "experiment_segments")
    found = project.query("select metric, mean, control_mean, cost, status, verdict from experiment_results")
    assert found.to_numpy().tolist() == [
        ["conversion", 1, 1, 50, "final", "unclear"],
        ["revenue", 10, 10, 50, "final", "unclear"],
    ]
    assert project.query("select shown_converted + held_out_converted from campaign_lift").squeeze() == 20


def test_a_plan_says_what_its_hold_out_could_show(project):
    open_shop(project, CAMPAIGN.replace("10", "40") + "holdout = 0.4\n")
    project.build("campaign_plans")
    [plan] = project.query("from campaign_plans").itertuples()
    assert plan.detectable_lift == detectable_lift(40 - plan.held_out, plan.held_out, 0.02) > 10
    assert f"20% takes {plan.members_needed:,} members" in project.outcome("campaign_plans").summary
