"""What the report and a run's summary ask for, as a shop's lists change."""

from adtarget_dagster.cli.summary import print_summary
from tests.audiences.shop import upload
from tests.report.reading import actions, read, section
from tests.sync.shop import ALL, Shop


def shop_of(project, platforms, to=()):
    shop = Shop(project, platforms, to, people=120)
    shop.contacts = shop.contacts.drop(columns="phone")
    shop.write()
    return shop


def test_removal_lists_come_first_by_name_until_they_are_confirmed(project, platforms, capsys):
    shop = shop_of(project, platforms)
    assert list(actions(read(project))) == ["Upload 3 audience lists"]
    upload(project)
    assert "Nothing is waiting" in (project.folder / "report.html").read_text("utf-8")

    shop.name, shop.opted_out = "coffee", [3]
    shop.write()
    (first, removals), (second, uploads) = actions(read(project)).items()
    assert (first, second) == ("Upload 3 removal lists first", "Upload 3 audience lists")
    assert "renamed or dropped" in removals and "adtarget uploaded --version 2" in removals
    for name in ("meta", "google", "x"):
        assert f"exports/beans/remove/{name}.csv" in removals and f"exports/coffee/{name}.csv" in uploads

    capsys.readouterr()
    print_summary(project.plan(), [], [], 0)
    assert capsys.readouterr().out.splitlines()[1:5] == [
        "What to do next",
        "1. Upload 3 removal lists first:",
        "   exports/beans/remove/meta.csv, google.csv, x.csv",
        "2. Upload 3 audience lists: coffee",
    ]
    upload(project)
    assert not actions(read(project))

    project.configure('[interests]\nfollows = "follows.csv"\nsegments = 1\n')  # no contacts, and so no `exports`
    assert "exports/coffee/remove/meta.csv" in project.command("run").stdout


def test_a_sync_is_asked_for_until_a_dropped_destination_is_empty(project, platforms):
    shop = shop_of(project, platforms, ["meta"])
    asked = actions(read(project))
    assert "waits for approval" in asked["Send 1 list with adtarget sync"]
    assert "meta.csv" not in asked["Upload 2 audience lists"]
    shop.sync(ALL)
    assert list(actions(read(project))) == ["Upload 2 audience lists"]

    shop.to = []
    shop.write()
    page = read(project)
    title, told = next(iter(actions(page).items()))
    assert title == "Send the removals with adtarget sync" and "123 is no longer a destination" in told
    assert "beans on Meta" in section(page, "sync")
    shop.sync()
    assert title not in actions(read(project)) and not shop.on("meta")


def test_lists_that_changed_after_a_sync_are_not_called_in_sync(project, platforms):
    (shop := shop_of(project, platforms, ["meta"])).sync(ALL)
    assert "Goes by sync" in section(page := read(project), "lists") and "Lists in sync" in section(page, "sync")

    shop.opted_out = [3]
    shop.write()
    assert "The platforms are behind" in (told := section(read(project), "sync")) and "Lists in sync" not in told


def test_an_abandoned_account_is_not_asked_about(project, platforms):
    shop = Shop(project, platforms, ["meta"])
    shop.sync(ALL)
    shop.to = []
    shop.write()
    assert project.invoke("sync", "--abandon", "123").exit_code == 0
    assert list(actions(read(project))) == ["Find more people for 1 campaign"]
