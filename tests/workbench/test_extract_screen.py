"""Point and click, in a browser."""

import pytest
from playwright.sync_api import expect

from tests.server import Reply
from tests.workbench.locators import column

pytestmark = pytest.mark.system

STORY = "The lamps of the coast were lit by hand until the keepers left, and each one has a log of its own. " * 4


def shop(names, following=""):
    items = "".join(
        f'<li class="item"><h3><a href="/{name}">{name}</a></h3><span class="price">${len(name)}.50</span>'
        for name in names
    )
    return f"<title>Lamps</title><h1>Lamps</h1><ul>{items}</ul>" + (
        following and f'<a rel="next" href="{following}">Next</a>'
    )


@pytest.fixture
def lamps(server):
    server.pages["http://a.test/"] = shop(["Desk", "Arc", "Floor", "Spot"], "/?page=2")
    server.pages["http://a.test/?page=2"] = shop(["Lantern"])


def paste(page, url):
    page.get_by_role("textbox").fill(url)
    page.keyboard.press("Enter")


def test_a_pasted_url_shows_its_records_tables_and_article(server, page, lamps):
    towns = "<table><tr><th>Town<th>People<tr><td>Alby<td>1,250<tr><td>Bry<td>80</table>"
    server.pages["http://a.test/"] += f"<article><p>{STORY}<p>{STORY}</article>{towns}"
    paste(page, "a.test")
    expect(column(page, "price")).to_have_text(["4.5", "3.5", "5.5", "4.5"])
    expect(column(page, "People")).to_have_text(["1250", "80"])
    expect(page.locator(".prose")).to_contain_text("lit by hand")
    page.get_by_role("button", name="Follow the pager").first.click()
    expect(column(page, "price")).to_have_count(5)
    page.reload()
    expect(column(page, "price")).to_have_count(5)


def test_clicks_make_columns_and_then_a_view_and_a_watch(server, page, web, lamps):
    paste(page, "a.test")
    page.get_by_role("link", name="Pick your own columns").click()
    stored = page.frame_locator("iframe")
    stored.get_by_text("Arc").click()
    stored.get_by_text("$5.50").click()
    expect(column(page, "price")).to_have_text(["4.5", "3.5", "5.5", "4.5"])
    expect(stored.locator("[data-squeal-picked]")).to_have_count(8)
    page.get_by_label("Name of column 1").fill("lamp")
    page.keyboard.press("Enter")
    expect(column(page, "lamp")).to_have_count(4)
    page.get_by_role("button", name="Follow the pager").click()
    expect(column(page, "lamp").last).to_have_text("Lantern")

    page.get_by_role("button", name="Save as a view").click()
    page.get_by_label("Name", exact=True).fill("lamps")
    page.keyboard.press("Enter")
    expect(page.get_by_text("The view lamps is saved.")).to_be_visible()
    assert web.execute("SELECT * FROM lamps").fetchall()[-2:] == [("Spot", 4.5), ("Lantern", 7.5)]

    page.get_by_role("button", name="Watch").click()
    page.get_by_label("Name", exact=True).fill("prices")
    page.keyboard.press("Enter")
    expect(page.get_by_text("the baseline is recorded")).to_be_visible()
    expect(page.get_by_label("Run it again")).to_have_value("86400")
    server.pages["http://a.test/?page=2"] = shop(["Lantern"]).replace("$7", "$9")
    page.get_by_role("button", name="Run now").click()
    expect(column(page, "what_changed")).to_have_text(["price: 7.5 → 9.5"])
    expect(column(page, "lamp")).to_have_text(["Lantern"])


def test_columns_can_be_picked_by_keyboard(page, lamps):
    paste(page, "a.test")
    page.get_by_role("link", name="Pick your own columns").press("Enter")
    expect(page.frame_locator("iframe").get_by_text("Arc")).to_be_visible()
    while page.evaluate("document.activeElement.localName") != "iframe":
        page.keyboard.press("Tab")
    for key in ("ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(column(page, "title")).to_have_text(["Desk", "Arc", "Floor", "Spot"])
    page.go_back()
    expect(column(page, "title")).to_have_count(0)


def test_the_stored_page_runs_nothing_and_requests_nothing(server, page):
    server.pages[
        "http://a.test/"
    ] = r"""<link rel=stylesheet href=/x><link rel=prefetch href=/x><script src=/x></script>
        <style>@\69mport "http://b.test/x"; h1 { background: \75rl(http://b.test/x) }</style>
        <script>parent.taken = 1</script><body onload="parent.taken = 1"><img src=/x onerror="parent.taken = 1">
        <iframe src=/x></iframe><h1>Title</h1><a href=/x target=_top>Leave</a>
        <form action=/x><button>Send</button></form>"""
    paste(page, "a.test")
    page.get_by_role("link", name="Pick your own columns", exact=True).click()
    answered = []
    page.on("response", lambda response: answered.append(response.url))
    page.reload()
    for text in ("Leave", "Send", "Title"):
        page.frame_locator("iframe").get_by_text(text).click()
    expect(page.get_by_role("cell")).to_have_text(["Leave", "Send", "Title"])
    assert [url for url in answered + server.requested if url.endswith("/x")] == []
    assert page.evaluate("window.taken") is None


def test_a_script_shell_offers_to_run_its_scripts(server, page):
    script = f"document.querySelector('#root').innerHTML = `{shop(['Desk', 'Arc', 'Floor'])}`"
    server.pages["http://a.test/"] = '<div id="root"></div><script src="/app.js"></script>'
    server.pages["http://a.test/app.js"] = Reply(script, headers={"Content-Type": "text/javascript"})
    paste(page, "a.test")
    page.get_by_role("button", name="Run its scripts").click()
    expect(column(page, "price")).to_have_text(["4.5", "3.5", "5.5"], timeout=60_000)
    expect(page.get_by_label("Run scripts")).to_be_checked()


def test_a_page_that_fails_says_why(page):
    paste(page, "a.test/absent")
    expect(page.get_by_text("http://a.test/absent: HTTP 404 Not Found")).to_be_visible()


def test_back_returns_to_each_page_that_was_pasted(server, page, lamps):
    server.pages["http://b.test/"] = shop(["Rug", "Mat", "Runner"])
    paste(page, "a.test")
    expect(column(page, "price")).to_have_count(4)
    paste(page, "b.test")
    expect(column(page, "price")).to_have_count(3)
    page.go_back()
    expect(column(page, "price")).to_have_count(4)
    page.go_back()
    expect(page.get_by_role("heading", name="A page's data, as rows")).to_be_visible()


def test_picked_columns_outlast_another_tab_and_another_fetch(server, page, lamps):
    paste(page, "a.test")
    page.get_by_role("link", name="Pick your own columns", exact=True).click()
    for text in ("Lamps", "Arc"):
        page.frame_locator("iframe").get_by_text(text).click()
    expect(page.get_by_label("Name of column 2")).to_have_value("title_2")
    expect(page.get_by_text("the same in every row")).to_have_count(1)
    page.get_by_role("link", name="What was found").click()
    expect(column(page, "price")).to_have_count(4)
    page.get_by_role("link", name="Pick your own columns", exact=True).click()
    expect(column(page, "title_2")).to_have_count(4)
    server.pages["http://a.test/"] = shop(["Wall", "Clip", "Bulb"])
    page.get_by_role("button", name="Fetch again").click()
    expect(column(page, "title_2")).to_have_text(["Wall", "Clip", "Bulb"])


def test_a_pager_can_be_followed_again_when_its_answer_is_gone(page, bench, lamps):
    bench.call("extract", url="a.test")
    page.open("extract", url="a.test", all_records="0123")
    page.get_by_role("button", name="Follow the pager").click()
    expect(column(page, "price")).to_have_count(5)


def test_json_has_records_and_nothing_to_click(server, page):
    server.pages["http://a.test/"] = Reply(
        '[{"n": 1}, {"n": 2}, {"n": 3}]', headers={"Content-Type": "application/json"}
    )
    paste(page, "a.test")
    expect(column(page, "n")).to_have_count(3)
    expect(page.locator("main h2")).to_have_text(["Records"])
    page.get_by_role("link", name="Pick your own columns").click()
    expect(page.get_by_text("Only an HTML page has parts to click")).to_be_visible()


def test_a_column_can_stay_text_and_a_wrong_key_can_be_mended(page, lamps):
    paste(page, "a.test")
    page.get_by_role("link", name="Pick your own columns", exact=True).click()
    page.frame_locator("iframe").get_by_text("$5.50").click()
    page.get_by_label("As text").check()
    expect(column(page, "price")).to_have_text(["$4.50", "$3.50", "$5.50", "$4.50"])
    page.get_by_role("button", name="Watch").click()
    page.get_by_label("Name", exact=True).fill("prices")
    page.get_by_label("The column that tells rows apart").fill("cost")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text("no such column for the key: cost")


def test_more_can_be_loaded_and_the_picked_columns_stay(server, page):
    script = "document.querySelector('ul').append(document.querySelector('li').cloneNode(true))"
    more = f'<button onclick="grow()">Load more</button><script>function grow() {{ {script} }}</script>'
    server.pages["http://a.test/"] = shop(["Desk", "Arc", "Floor"]) + more
    paste(page, "a.test")
    expect(page.get_by_text("“Load more”, on the Extract screen, presses it")).to_be_visible()
    page.get_by_role("link", name="Pick your own columns", exact=True).click()
    page.frame_locator("iframe").get_by_text("Arc").click()
    expect(column(page, "title")).to_have_count(3)
    page.get_by_role("button", name="Load more").click()
    page.get_by_label("Times at most").fill("2")
    page.keyboard.press("Enter")
    expect(column(page, "title")).to_have_count(5, timeout=60_000)
    expect(page.get_by_text("give “Load more” a higher number")).to_be_visible()
    server.pages["http://a.test/"] = shop(["Wall", "Clip", "Bulb"]) + more
    page.get_by_role("button", name="Fetch again").click()
    expect(column(page, "title")).to_have_text(["Wall", "Clip", "Bulb", "Wall", "Wall"], timeout=60_000)
    page.get_by_role("button", name="Watch").click()
    expect(page.get_by_role("dialog")).to_contain_text("It does not press “Load more”")


def test_a_phone_shows_how_to_pick_before_the_page(page, lamps):
    page.set_viewport_size({"width": 390, "height": 800})
    paste(page, "a.test")
    page.get_by_role("link", name="Pick your own columns", exact=True).click()
    expect(page.locator("iframe")).to_be_visible()
    expect(page.get_by_text("Click what you want")).to_be_in_viewport()
