"""Previews, look-ups and saving, through the form as a browser without scripts posts it."""

import re

import pytest
from filelock import FileLock

from adtarget_dagster import api
from adtarget_dagster.app.jobs import Jobs
from adtarget_dagster.audiences.ledger_head import ledger_file
from adtarget_dagster.project import Project
from tests.app.shop import LONG_NAME, form_of, words

CACHES = ("lock", "checked", "digests.json", "code.json", "vectors.sqlite")
NEW = {"source": "items", "items": "Coffee", "k": "40"}
GERMANS = {"rule_column": "country", "rule_test": "=", "rule_value": "germany"}


@pytest.fixture
def no_runs(monkeypatch):
    monkeypatch.setattr(Jobs, "_carry_out", lambda jobs, job: None)


def test_the_preview_is_that_of_the_command_and_tells_the_audience_apart(client, shop):
    shown = words(client.post("/audience", data=NEW | GERMANS | {"compare": LONG_NAME}), "preview")
    tried = api.preview("new", project=shop.folder, items=["Coffee"], k=40, where="country = 'DE'")
    assert f"{tried.overlap[LONG_NAME]} people in both" in shown and "40 people to show it to" in shown
    assert f"{tried.plan['expected_buyers']:.0f} of them should buy" in shown and tried.members.reason[39] in shown
    assert (
        f"Opted out −1 Without consent −13 Those who do not meet its condition −{tried.plan['removed_by_where']}"
        in shown
    )
    assert "Country: DE 100% 33%" in shown


def test_a_person_is_looked_up_by_id_or_address_and_never_named(client, shop):
    form = NEW | GERMANS | {"prospects": "on"}
    members = api.preview("new", project=shop.folder, items=["Coffee"], k=40, where="country = 'DE'", prospects=True)
    first = int(members.members.user_id[0][1:])
    for person, answer in {
        f"P{first}@example.com": "In. They are number 1. Has not bought it",
        "p7@example.com": "among the people who opted out",
        "c0001": "who do not meet its condition: “Country is DE”.",
        "c0006": "bought it already",
        "c0603": "never ordered",
        "nobody@example.com": "Not found",
    }.items():
        page = client.post("/audience", data=form | {"person": person})
        assert answer in words(page, "standing") and "example.com" not in page.text


@pytest.mark.parametrize(
    ("fields", "place", "message"),
    [
        ({"k": "many"}, "k-problem", "Write a whole number of people"),
        ({"items": "Cofee"}, "source-problem", "This audience names 'Cofee', which is no item"),
        ({"name": "a/b"}, "name-problem", "It names a folder"),
        ({"name": LONG_NAME.lower()}, "name-problem", "Another campaign has that name"),
        (GERMANS | {"rule_column": "orders"}, "rules-problem", "For Orders so far, write a number"),
        (GERMANS | {"rule_column": "circle", "rule_value": "Other"}, "rules-problem", "says of religion"),
        ({"rule_column": "circle", "rule_test": "~", "rule_value": "CATH"}, "rules-problem", "says of religion"),
        ({"items": "Diabetes test strips"}, "preview", "No audience, since it touches on health"),
        ({"name": ""}, "name-problem", "Give the campaign a name"),
    ],
)
def test_a_mistake_is_shown_beside_its_field_and_is_not_saved(client, shop, fields, place, message):
    before = shop.toml
    page = client.post("/audience", data=NEW | {"name": "new", "do": "save"} | fields)
    assert page.status_code == 422 and message in words(page, place)
    assert shop.toml == before


def test_look_alikes_of_mostly_unknown_people_are_doubted(client):
    form = {"source": "seed_users", "k": "40", "seed_users": "c0002\nann@example.org\nbob@example.org"}
    assert "Only 1 of the 3 seed users" in words(client.post("/audience", data=form), "preview")


def test_a_rule_is_offered_only_on_what_is_known_of_somebody(client):
    page = client.get("/audience").text
    assert '<option value="country"' in page and '<option value="gender"' not in page


def test_the_pages_say_how_old_the_data_is(client):
    assert all(re.search(r"Orders: .+ to .+ days old", words(client.get(path))) for path in ("/", "/results"))


def test_sensitive_values_are_not_suggested_or_shown(client):
    page = client.get("/audience", params={"campaign": LONG_NAME}).text
    assert '<option value="Green tea">' in page and '<option value="DE">' in page
    assert not any(word in page for word in ("Diabetes", "diabetic", "Catholic"))


def test_trying_changes_nothing_waits_for_no_run_and_heeds_a_new_opt_out(client, shop):
    def files():
        kept = ((path, content) for path, content in shop.contents().items() if not path.name.endswith(CACHES))
        return {path: content for path, content in kept if "preview" not in path.parts}

    project, form = Project(shop.folder), NEW | {"holdout": "20", "person": "c0002"}
    shop.write("opt_outs.csv", "email\np2@example.com\n")
    before = files()
    with project.run_lock, ledger_file(project).lock, FileLock(project.state / "records/opt_outs.lock"):
        page = client.post("/audience", data=form)
    assert "who opted out" in words(page, "standing") and "Opted out −2" in words(page, "preview")
    assert files() == before


def test_an_erased_person_is_gone_from_the_previews_and_their_drafts(client, shop):
    form = NEW | {"k": "600", "person": "c0002"}
    assert words(client.post("/audience", data=form), "standing").startswith("In.")
    assert shop.command("forget", "c0002").returncode == 0
    assert not list(shop.folder.glob(".adtarget/tables/preview/all/*/"))
    assert words(client.post("/audience", data=form), "standing").startswith("Not found")


def test_saving_keeps_what_others_changed_and_stops_at_a_clash(client, shop, no_runs):
    file, form = shop.folder / "adtarget.toml", form_of(client.get("/audience", params={"campaign": LONG_NAME}))
    file.write_text(theirs := file.read_text().replace("k = 120", "k = 110  # less"))
    assert "The preview has their changes" in words(client.post("/audience", data=form), "preview")
    assert "Someone else changed the same setting" in words(
        client.post("/audience", data=form | {"k": 9, "do": "save"})
    )
    assert "is saved" in words(client.post("/audience", data=form | GERMANS | {"do": "save"}))
    assert file.read_text() == theirs.replace("# less\n", "# less\nwhere = \"country = 'DE'\"\n")


def test_saved_addresses_are_hidden_and_kept(client, shop, no_runs):
    keys = 'seed_users = ["p2@example.com", "p4@example.com"]\nwhere = "user_id != \'p9@example.com\'"'
    file = shop.write("adtarget.toml", shop.toml.replace('items = ["Coffee"]', keys))
    page, before = client.get("/audience", params={"campaign": LONG_NAME}), file.read_text()
    assert "has their changes" not in client.post("/audience", data=form_of(page)).text
    assert "example.com" not in page.text and "as the seed users do" in words(page, "preview")
    assert "hidden here" in words(client.post("/audience", data=form_of(page) | GERMANS | {"do": "save"}))
    client.post("/audience", data=form_of(page) | {"k": "1,000", "do": "save"})
    assert file.read_text() == before.replace("k = 120", "k = 1000")
    file.write_text(before.replace("p4@", "p6@"))
    mine = form_of(page) | {"seed_users": "c0008", "do": "save"}
    assert "Someone else changed the same setting" in words(client.post("/audience", data=mine))
