"""The lists beyond a campaign's own, the values, and the asset."""

from datetime import date, timedelta

import dagster as dg
import pandas as pd
import pytest

from tests.audiences.shop import email_hash, sha, user
from tests.defs.deployment import Deployment
from tests.sync.shop import ALL, Shop


def test_files_for_tiktok_linkedin_and_xs_phones(project, platforms):
    shop = Shop(project, platforms, to=[], people=1)
    shop.write()
    settings = project.toml
    project.configure(settings.replace("[audience]", '[audience]\nplatforms = ["tiktok", "linkedin", "x_phones"]'))
    project.run("exports")
    assert {file.name: file.read_text().split() for file in project.folder.glob("exports/beans/*")} == {
        "tiktok.csv": ["Email_SHA256,Phone_SHA256", f"{email_hash(0)},{sha('14155550100')}"],
        "linkedin.csv": [
            "email,firstname,lastname,jobtitle,employeecompany,country,googleaid",
            f"{email_hash(0)},,,,,,",
        ],
        "x_phones.csv": [sha("+14155550100")],
    }
    project.write("opt_outs.csv", "email\np0@example.com\n")
    project.run("opt_outs")
    assert {file.parent.name for file in project.folder.glob("exports/beans/**/*.csv")} == {"remove"}


def test_exclusion_lists_and_values(project, platforms):
    shop = Shop(project, platforms, ["meta"], people=30)
    days = {n: [date(2026, 6, 1) - timedelta(ago) for ago in range(n * 3, 400, 20 + n)] for n in range(30)}
    orders = [(user(n), day, 10 + n) for n in days for day in days[n]]
    project.write("orders.csv", pd.DataFrame(orders, columns=["user_id", "time", "amount"]))
    shop.campaign = 'holdout = 0.3\nexclude_buyers_days = 14\nexclusion_lists = ["holdout", "buyers"]'
    shop.extra, shop.opted_out = 'value_based = true\n[orders]\nlines = "orders.csv"\n', [1]
    assert shop.states(ALL) == {"synced"}

    held_out = set(project.query("select user_id from audiences where holdout").user_id)
    assert set(map(user, shop.on("meta", "beans-exclude-holdout"))) == held_out != set()
    assert shop.on("meta", "beans-exclude-buyers") == {0, 2, 3, 4}
    assert shop.on("meta") == {n for n in range(5, 30) if user(n) not in held_out}
    spend, rows = (
        dict(project.query("select user_id, expected_spend from customers").values),
        platforms.list_of("meta").rows,
    )
    sent = {user(n): float(rows[email_hash(n)]["lookalike_value"]) for n in shop.on("meta")}
    assert sent == pytest.approx({name: spend[name] for name in sent}, abs=0.01) and max(sent.values()) > 1

    project.run("campaign_lift")
    [lift] = project.query("select campaign, held_out, verdict from campaign_lift").itertuples()
    assert (lift.campaign, lift.held_out) == ("beans", len(held_out)) and lift.verdict != "not uploaded"

    leaver = min(shop.on("meta", "beans-exclude-holdout"))
    project.write("opt_outs.csv", f"email\np2@example.com\np{leaver}@example.com\n")
    assert shop.states(export=False) == {"synced"}  # with no run
    assert shop.on("meta", "beans-exclude-buyers") == {0, 3, 4}
    assert leaver not in shop.on("meta", "beans-exclude-holdout")


def test_the_sensor_syncs_what_is_approved_and_the_report_shows_it(project, platforms):
    shop = Shop(project, platforms, ["google"])
    shop.write()
    project.run("report")
    with dg.DagsterInstance.ephemeral() as instance:
        deployment = Deployment(project, instance)
        assert deployment.tick("list_changes").asset_selection == [dg.AssetKey("synced_lists")]
        [shown] = deployment.run("sync").asset_materializations_for_node("synced_lists")
        assert "needs approval; 12 people" in shown.metadata["beans on Google 123"].value and not platforms.calls
        assert deployment.tick("list_changes") == "No sync is due."

        assert deployment.run("sync", {"ops": {"synced_lists": {"config": {"approve": ["beans"]}}}}).success
        report = (project.folder / "report.html").read_text()
        assert shop.is_in_sync() and "61 to 70%" in report and "is out of date" not in report
        assert "By sync to Google." in report and "have changed since" not in report

        shop.opted_out, platforms.token = [1], "a newer one"
        shop.export()
        project.run("report")
        assert "have changed since it was synced" in (project.folder / "report.html").read_text()
        assert deployment.tick("list_changes").run_key
        assert not deployment.run("sync").success
