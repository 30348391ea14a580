"""The app in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.app.shop import LONG_NAME, MARKUP
from tests.browser import PHONE, overflowing
from tests.sync.shop import Shop

pytestmark = pytest.mark.browser
expect.set_options(timeout=120_000)  # CI's machine may be busy


def test_an_audience_is_built_compared_saved_and_uploaded(page, serve, shop):
    page.goto(serve(shop)[1])
    page.get_by_role("main").get_by_role("link", name="New audience").click()
    preview, loads = page.get_by_role("region", name="Preview"), []
    expect(preview).to_contain_text("Choose an item or a category")
    page.on("load", lambda _: loads.append(page.url))
    page.get_by_label("Item or category").fill("Tea")
    page.get_by_label("People", exact=True).fill("150")
    expect(preview).to_contain_text("150 people to show it to")
    page.get_by_role("button", name="Pin this version").click()
    page.get_by_label("Rule about").select_option("Country")
    page.get_by_label("Value").first.fill("Germany")
    page.get_by_label("People", exact=True).fill("110")
    expect(preview.locator(".big")).to_have_text(["110 people to show it to", "150 people to show it to"])
    expect(preview).to_contain_text("Country: DE")
    page.get_by_label("Name", exact=True).fill("tea")
    assert not loads and "Tea" not in shop.toml

    page.get_by_role("button", name="Save and run").click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    page.get_by_role("link", name="Get the lists").click(timeout=120_000)
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the list of tea for Meta").click()
    assert download.value.suggested_filename == "tea-meta-v2.csv"
    assert len(download.value.path().read_text().splitlines()) == 1 + 110
    page.get_by_role("checkbox", name="tea").check()
    page.get_by_label("Version").fill("2")
    page.keyboard.press("Enter")
    expect(page.get_by_role("row", name="tea")).to_contain_text("Uploaded: v2")
    page.get_by_role("link", name="Report").click()
    expect(page.get_by_role("heading", name="tea", exact=True)).to_be_visible()


def test_a_sync_sends_a_list_only_once_it_is_ticked(page, serve, project, platforms):
    (shop := Shop(project, platforms, to=["meta"])).export()
    page.goto(f"{serve(project)[1]}/lists")
    page.get_by_role("link", name="Review the sync").click()
    expect(page.get_by_role("main")).to_contain_text("Meta, account 123: 12 to add and 0 to remove")
    page.get_by_role("button", name="Send now").click()
    expect(page.locator("#job")).to_contain_text("needs approval")
    assert platforms.calls == 0

    page.get_by_role("link", name="Back to the sync").click()
    page.get_by_role("checkbox", name="Approve beans").check()
    page.get_by_role("button", name="Send now").click()
    expect(page.locator("#job")).to_contain_text("synced")
    assert shop.on("meta") == set(range(12))

    page.get_by_role("link", name="Back to the sync").click()
    expect(page.get_by_role("main")).to_contain_text("0 to add and 0 to remove")
    expect(page.get_by_role("checkbox")).to_have_count(0)


def test_the_keyboard_alone_builds_an_audience_and_enter_does_not_save(page, serve, shop):
    def tab_to(name):
        while page.evaluate("document.activeElement.name") != name:
            page.keyboard.press("Tab")
            assert page.evaluate("document.activeElement != document.body"), f"{name} cannot be reached"

    before = shop.toml
    page.goto(f"{serve(shop)[1]}/audience")
    tab_to("name")
    page.keyboard.type("best")
    tab_to("source")
    page.keyboard.press("ArrowUp")
    tab_to("k")
    page.keyboard.type("2x\n")
    expect(page.locator("#k-problem")).to_contain_text("Write a whole number")
    page.keyboard.press("Backspace")  # the focus has stayed
    page.keyboard.type("5\n")
    expect(page.locator("#preview")).to_contain_text(
        "25 people to show it to Drawn from the most valuable", use_inner_text=True
    )
    expect(page.locator("#k-problem")).to_be_empty()
    tab_to("person")
    page.keyboard.type("p7@example.com\n")
    expect(page.locator("#standing")).to_contain_text("who opted out")
    assert page.evaluate("[...document.querySelectorAll('input:not([type=hidden]), select, textarea')]"
                         ".every(field => field.labels.length || field.ariaLabel)")  # fmt: skip
    assert shop.toml == before


def test_the_form_works_without_scripts(browser, serve, shop):
    with browser.new_context(java_script_enabled=False) as context:
        (page := context.new_page()).goto(f"{serve(shop)[1]}/audience")
        page.get_by_label("Item or category").fill("Grinder")
        page.get_by_label("People", exact=True).fill("30")
        page.get_by_role("button", name="Preview").click()
        expect(page.locator("#preview")).to_contain_text("the likeliest buyers of Grinder")
        expect(page.get_by_label("Item or category")).to_have_count(2)


def test_names_stay_text_and_fit_a_phone(page, serve, shop):
    address, requests = serve(shop)[1], []
    page.on("request", lambda request: requests.append(request.url))
    page.set_viewport_size(PHONE)
    for path in ("/", "/lists", "/results", f"/audience?campaign={LONG_NAME}&compare={LONG_NAME}"):
        page.goto(address + path)
        assert overflowing(page) == [], path
    page.get_by_label("Item or category").first.fill(MARKUP)
    page.keyboard.press("Enter")
    expect(page.locator("#preview")).to_contain_text(f"Bought {MARKUP}")
    page.get_by_label("Item or category").first.fill(f'"><b>{MARKUP}')
    page.get_by_role("button", name="Save and run").click()
    expect(page.locator("#source-problem")).to_contain_text(f'"><b>{MARKUP}')
    assert page.locator("img, b").count() == 0 and all(url.startswith(address) for url in requests)


def test_an_empty_project_a_failed_run_and_a_stopped_server_say_so(page, serve, project, shop):
    project.configure('[orders]\nlines = "missing.csv"')
    address = serve(project)[1]
    for path, words in {"/results": "no results yet", "/audience": "not been read yet", "/": "no campaign yet"}.items():
        page.goto(address + path)
        expect(page.get_by_role("main")).to_contain_text(words)
    page.get_by_role("button", name="Read my data").click()
    expect(page.locator("#job")).to_contain_text("It did not finish")
    expect(page.locator("#job")).to_contain_text("missing.csv")
    page.goto(f"{address}/results")
    expect(page.get_by_role("main")).to_contain_text("The last update did not finish")
    expect(page.get_by_role("main")).not_to_contain_text("Every row was read")

    server, address = serve(shop)
    page.goto(f"{address}/audience")
    server.should_exit = True
    while server.servers[0].is_serving():
        page.wait_for_timeout(50)
    page.get_by_label("People", exact=True).fill("5")
    expect(page.get_by_role("alert")).to_contain_text("The app does not answer")
