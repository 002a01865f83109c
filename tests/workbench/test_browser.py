import json

import pytest
from playwright.sync_api import expect

from tests.server import Reply, redirect

pytestmark = pytest.mark.system

SCRIPT = "<script>window.taken = 1</script><img src=x onerror='window.taken = 1'>"


@pytest.fixture
def page(browser, bench):
    page = browser.new_page()
    page.goto(bench.address)
    return page


def run(page, sql):
    page.get_by_label("SQL").fill(sql)
    page.get_by_role("button", name="Run").click()


def test_a_query_with_its_pages_and_download(server, page):
    server.pages["http://a.test/"] = "".join(f'<a href="/{n}">link {n}</a>' for n in range(150))
    run(page, "SELECT anchor, 9007199254740993 AS big FROM link WHERE source_url = 'a.test' ORDER BY position")
    expect(page.get_by_role("status")).to_contain_text("150 rows, 1 fetched")
    page.get_by_role("button", name="Next").click()
    expect(page.locator("tbody tr").first.locator("td")).to_have_text(["link 100", "9007199254740993"])
    with page.expect_download() as download:
        page.get_by_label("Download").select_option("csv")
    assert len(download.value.path().read_text().splitlines()) == 151
    assert "token" not in page.url


def test_an_empty_answer_shows_its_cause(page):
    run(page, "SELECT anchor FROM link WHERE source_url = 'a.test/absent'")
    expect(page.locator(".note")).to_have_text("http://a.test/absent: HTTP 404 Not Found")


def test_cancel(server, page):
    server.pages["http://slow.test/"] = Reply("late", wait=60)
    run(page, "SELECT title FROM page WHERE url = 'slow.test'")
    expect(page.get_by_role("status")).to_contain_text("1 to go")
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_role("alert")).to_contain_text("cancelled")
    run(page, "SELECT 6 * 7")
    expect(page.get_by_role("cell")).to_have_text("42")


@pytest.mark.parametrize("leave", ["reload", "close"])
def test_leaving_cancels(server, bench, page, leave):
    server.pages["http://slow.test/"] = Reply("late", wait=60)
    with page.expect_response("**/api/query?*") as started:
        run(page, "SELECT title FROM page WHERE url = 'slow.test'")
    task = started.value.json()["id"]
    expect(page.get_by_role("status")).to_contain_text("1 to go")
    getattr(page, leave)()
    assert bench.json("GET", f"tasks/{task}")["state"] == "cancelled"


def test_back_returns_from_an_example_to_what_was_written(page):
    page.get_by_label("SQL").fill("SELECT 'mine'")
    page.get_by_label("Examples").select_option("Who links to a page")
    page.go_back()
    expect(page.get_by_label("SQL")).to_have_value("SELECT 'mine'")


def test_searching_and_checking_bookmarks(server, bench, web, page, tmp_path):
    server.pages |= {"http://a.test/old": redirect("http://a.test/new", 301), "http://a.test/new": "<title>New</title>"}
    marks = [{"url": "http://a.test/old", "title": "Über C++", "tags": ["code"]}, {"url": "http://a.test/code"}]
    (tmp_path / "marks.json").write_text(json.dumps(marks))
    web.import_bookmarks(tmp_path / "marks.json", owner="ann")
    page.goto(f"{bench.url}/#/bookmarks")
    page.get_by_label("Words").fill("CODE c++ über")
    page.get_by_label("Owner").fill("ann")
    page.get_by_role("button", name="Show").click()
    expect(page.locator("td[data-column=title]")).to_have_text(["Über C++"])
    page.get_by_role("link", name="Check").click()
    page.get_by_label("Drop dead ones").check()
    page.get_by_role("button", name="Check now").click()
    expect(page.get_by_text("2 bookmarks checked, 1 repaired, 1 dropped.")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the repaired copy").click()
    copy = download.value.path().read_text()
    assert (copy.count("HREF="), 'HREF="http://a.test/new"' in copy) == (1, True)


def test_a_shared_address_does_not_run_its_query(browser, page, web):
    page.get_by_label("SQL").fill("CREATE TABLE t(x) -- 100% + more")
    other = browser.new_page()
    other.goto(page.url.replace("/#", "/?token=false#"))
    expect(other.get_by_label("SQL")).to_have_value("CREATE TABLE t(x) -- 100% + more")
    expect(other.get_by_role("heading", name="The Web")).to_be_visible()
    web.execute("CREATE TABLE t(x)")


def test_without_the_token(browser, bench):
    page = browser.new_page()
    page.goto(bench.url)
    page.get_by_label("Address or token").fill(bench.address)
    page.get_by_role("button", name="Open").click()
    expect(page.get_by_label("SQL")).to_be_visible()


def test_fetched_text_stays_text(server, bench, page):
    escaped = SCRIPT.replace("<", "&lt;")
    server.pages["http://a.test/"] = f"""<title>{SCRIPT}</title><h1>{escaped}</h1>
        <a href="javascript:window.taken=1">{escaped}</a> <a href="/b">{escaped}</a>"""
    page.goto(f"{bench.url}/#/page?url=a.test")
    expect(page.get_by_text("This page is not in the store.")).to_be_visible()
    assert "http://a.test/" not in server.requested
    page.get_by_role("button", name="Fetch it").click()
    expect(page.get_by_role("heading", level=1)).to_have_text(SCRIPT)
    expect(page.get_by_role("cell", name="javascript:window.taken=1")).to_be_visible()
    assert page.locator("main script, main img, a[href^=javascript]").count() == 0
    assert page.evaluate("window.taken") is None


def test_a_site_and_a_finder(server, page):
    server.pages["http://a.test/"] = '<h2>Mammals</h2><ul><li><a href="/otter">Otter</a><li><a href="/seal">Seal</a>'
    page.get_by_role("link", name="Sites").click()
    page.get_by_role("textbox", name="Site").fill("a.test")
    page.get_by_role("button", name="Show").click()
    page.get_by_role("button", name="Crawl").click()
    expect(page.get_by_role("cell", name="Otter", exact=True)).to_be_visible()
    page.get_by_role("link", name="Find", exact=True).click()
    page.get_by_label("One or more URLs").fill("a.test/otter")
    page.get_by_role("button", name="Find").click()
    expect(page.locator("tbody")).to_contain_text('cited beside it by http://a.test/ under "Mammals"')


def test_the_shared_palette_is_loaded(page):
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(247, 247, 244)"
