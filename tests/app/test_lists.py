import time

from starlette.testclient import TestClient

from adtarget_dagster.app.server import create_app
from tests.app.shop import LONG_NAME, downloads, words
from tests.sync.shop import Shop


def opt_out_a_member(shop):
    [member] = shop.query("from audiences where rank = 1").user_id
    shop.write("opt_outs.csv", f"user_id\n{member}\n")


def test_an_outdated_list_is_never_handed_out_and_removals_come_first(client, shop):
    [link] = downloads(client.get("/lists"))
    taken = client.get(link)
    assert taken.content == (shop.folder / "exports" / LONG_NAME / "meta.csv").read_bytes()
    assert taken.headers["content-disposition"].endswith("-meta-v1.csv")

    opt_out_a_member(shop)
    assert client.get(link).status_code == 409
    page = client.get("/lists")
    [removal] = downloads(page)
    assert "Upload 1 removal list first" in words(page) and len(client.get(removal).text.splitlines()) == 2

    shop.run()
    removal, new_link = downloads(client.get("/lists"))
    assert removal.endswith("&remove") and client.get(link).status_code == 409
    upload = {"platform": "meta", "campaign": LONG_NAME}
    assert "Nothing was recorded" in words(client.post("/uploaded", data=upload | {"version": "9"}))
    assert "removal list first" in words(client.post("/uploaded", data=upload | {"version": "1"}))
    page = client.post("/uploaded", data=upload | {"version": new_link.rpartition("=")[2]})
    assert downloads(page) == [new_link] and "have changed" not in words(page)


def test_removal_lists_are_offered_while_the_settings_are_broken(client, shop):
    shop.write("adtarget.toml", "[orders")
    opt_out_a_member(shop)
    assert [link.endswith("&remove") for link in downloads(client.get("/lists"))] == [True]
    assert "is not valid TOML" in words(client.get("/"))


def test_only_the_projects_sheets_and_lists_can_be_downloaded(client, shop):
    assert (
        client.get("/download?sheet=ad_variants.csv").content == (shop.folder / "exports/ad_variants.csv").read_bytes()
    )
    for asked in ("sheet=../contacts.csv", "campaign=..&platform=meta&version=1"):
        assert client.get(f"/download?{asked}").status_code == 409


def test_a_sync_adds_people_only_to_the_version_that_was_approved(project, platforms):
    def send(version):
        client.post("/sync", data={"approve": "beans", "version": version})
        while not app.state.jobs.latest.is_over:
            time.sleep(0.1)
        return words(client.get("/progress"))

    with TestClient(app := create_app(project.folder), "http://127.0.0.1") as client:
        (shop := Shop(project, platforms, to=["meta"])).export()
        assert "12 to add and 0 to remove" in (page := words(client.get("/sync"))) and "Approve beans" in page
        assert not any("platform=meta" in link for link in downloads(client.get("/lists")))
        shop.opted_out = [0]
        shop.export()
        assert "Waiting for approval" in (page := send(1)) and "Done" not in page
        assert "Done" in send(2) and shop.on("meta") == set(range(1, 12))
        assert "must come off" not in words(client.get("/lists"))
        shop.opted_out = [0, 1]
        shop.write()
        assert "must come off your lists on Meta" in words(client.get("/lists"))
