"""The editor, the table and the tasks, in a browser."""

import re

import pytest
from playwright.sync_api import expect

from tests.server import Reply

pytestmark = pytest.mark.system

SLOW = "SELECT title FROM page WHERE url = 'slow.test'"


@pytest.fixture
def page(page):
    page.open("query")
    return page


def run(page, sql):
    page.get_by_label("SQL", exact=True).fill(sql)
    page.get_by_role("button", name="Run", exact=True).click()


def first_row(page):
    return page.locator("tbody tr").first.locator("td")


def test_a_hundred_thousand_rows_are_sorted_filtered_grouped_charted_and_downloaded(page):
    run(
        page,
        "SELECT value AS row_id, 'kind ' || (value % 3) AS kind, 9007199254740993 AS big FROM generate_series(1, 1e5)",
    )
    expect(page.get_by_role("status")).to_contain_text("100,000 rows")
    page.get_by_role("button", name="Next").click()
    expect(first_row(page)).to_have_text(["101", "kind 2", "9007199254740993"])
    for direction in ("ascending", "descending"):
        page.get_by_role("button", name="Row ID", exact=True).click()
        expect(page.locator("th").first).to_have_attribute("aria-sort", direction)
    page.get_by_label("Filter").fill("row_id<=10")
    expect(page.get_by_text("10 rows (from 100,000)")).to_be_visible()
    page.reload()
    expect(first_row(page).first).to_have_text("10")
    assert page.locator("tbody tr").count() == 10

    page.get_by_label("Group").select_option("kind")
    page.get_by_role("button", name="Chart").click()
    expect(page.get_by_role("img", name="Count by Kind").locator("title")).to_contain_text(["kind 1: 4", ": 3", ": 3"])
    page.get_by_role("button", name="4", exact=True).click()
    expect(page.locator("td[data-column=row_id]")).to_have_text(["1", "4", "7", "10"])
    page.get_by_text("Download", exact=True).click()
    with page.expect_download() as download:
        page.get_by_role("button", name="CSV").click()
    assert [line.split(",")[0] for line in download.value.path().read_text().split("\n")[:3]] == ["row_id", "1", "4"]

    page.get_by_role("button", name="Show SQL").click()
    page.get_by_role("link", name="Open in the editor").click()
    expect(page.get_by_label("SQL", exact=True)).to_contain_text("kind = 'kind 1'")
    page.get_by_role("button", name="Run", exact=True).click()
    expect(page.get_by_role("status")).to_contain_text("4 rows")
    assert "token" not in page.url


def test_the_links_of_a_dead_page_show_why_there_are_none(page):
    run(page, "SELECT anchor FROM link WHERE source_url = 'a.test/absent'")
    expect(page.locator(".note")).to_have_text("http://a.test/absent: HTTP 404 Not Found")
    page.open("page", url="a.test/absent")
    expect(page.get_by_text("None are known: HTTP 404 Not Found.")).to_be_visible()


def test_work_goes_on_and_is_cancelled_from_the_list(server, page):
    server.pages["http://slow.test/"] = Reply("late", wait=60)
    run(page, SLOW)
    expect(page.get_by_role("status")).to_contain_text("1 to go")
    page.reload()
    expect(page.get_by_role("status")).to_contain_text("1 to go")
    run(page, "SELECT 6 * 7")
    expect(page.get_by_role("cell")).to_have_text("42")
    page.get_by_role("link", name="Tasks 1").click()
    slow = page.get_by_role("article").filter(has_text="slow.test")
    expect(slow).to_contain_text("1 to go")
    slow.get_by_role("button", name="Cancel").click()
    expect(slow).to_contain_text("cancelled")
    page.get_by_role("link", name="SELECT 6 * 7").click()
    expect(page.get_by_role("cell")).to_have_text("42")


def test_rows_survive_the_deadline(server, serve, browser):
    server.pages |= {"http://slow.test/": Reply("late", wait=60), "http://a.test/": "<title>Early</title>"}
    page = browser.new_page()
    page.goto(serve("--deadline", "6").address + "#/query")
    run(page, "SELECT title FROM page WHERE url IN ('a.test', 'slow.test') AND verdict = 'ok'")
    expect(page.get_by_role("cell")).to_have_text("Early")
    expect(page.locator(".note.partial")).to_contain_text("deadline")


def test_a_double_click_inserts_once(page, web):
    web.execute("CREATE TABLE t(x)")
    page.get_by_label("SQL", exact=True).fill("INSERT INTO t VALUES (1)")
    page.get_by_role("button", name="Run", exact=True).dblclick(delay=100)
    expect(page.get_by_role("status")).to_contain_text("1 row changed")
    page.reload()
    expect(page.get_by_role("status")).to_contain_text("1 row changed")
    assert web.execute("SELECT count(*) FROM t").fetchall() == [(1,)]


def test_a_view_of_a_dropped_table_is_marked(page):
    run(page, "CREATE TABLE t(x); CREATE VIEW v AS SELECT x FROM t; DROP TABLE t")
    page.get_by_text("v broken").click()
    expect(page.get_by_text("no such table: main.t")).to_be_visible()
    expect(page.get_by_role("heading", name="The Web")).to_be_visible()


def test_a_shared_query_runs_only_when_asked_and_survives_back(server, page):
    server.pages["http://a.test/"] = "<title>A page</title>"
    sql = "SELECT url FROM page WHERE url = 'a.test' -- 100% + more"
    page.open("query", sql=sql)
    expect(page.get_by_label("SQL", exact=True)).to_have_text(sql)
    expect(page.get_by_role("heading", name="The Web")).to_be_visible()
    assert "http://a.test/" not in server.requested
    page.get_by_role("button", name="Run", exact=True).click()
    page.get_by_role("link", name="http://a.test/").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("A page")
    page.go_back()
    expect(page.get_by_label("SQL", exact=True)).to_have_text(sql)
    expect(page.get_by_role("cell")).to_contain_text("http://a.test/")


def test_back_returns_to_the_query_before_and_from_an_example(page):
    for number in ("11", "22"):
        run(page, f"SELECT {number}")
        expect(page.get_by_role("cell")).to_have_text(number)
    page.get_by_text("Examples").click()
    page.get_by_role("button", name="Who links to a page").click()
    expect(page.get_by_label("SQL", exact=True)).to_contain_text("dest_url")
    for number in ("22", "11"):
        page.go_back()
        expect(page.get_by_label("SQL", exact=True)).to_have_text(f"SELECT {number}")
        expect(page.get_by_role("cell")).to_have_text(number)


def test_the_editor_completes_underlines_remembers_and_saves(page, web):
    web.execute("CREATE TABLE otters(whiskers)")
    editor = page.get_by_label("SQL", exact=True)
    editor.fill("SELECT '🦦',\n  '🦦', titel FROM page")
    expect(page.locator(".cm-lintRange-error")).to_have_text("titel")
    editor.fill("SELECT 1 FROM otters o WHERE o.")
    editor.press_sequentially("wh")
    page.get_by_role("option", name="whiskers").click()
    editor.press("Control+Enter")
    expect(page.get_by_role("status")).to_contain_text("0 rows")
    expect(page.locator(".cm-lintRange-error")).to_have_count(0)

    page.get_by_role("button", name="Save", exact=True).click()
    page.get_by_label("Name", exact=True).fill("Whiskered")
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Whiskered", exact=True)).to_be_visible()
    page.open("query")
    page.get_by_role("button", name="Whiskered", exact=True).click()
    expect(editor).to_contain_text("WHERE o.whiskers")
    page.get_by_role("heading", name="History").click()
    expect(page.get_by_role("button", name=re.compile(r"^SELECT 1 FROM otters"))).to_be_visible()


def test_without_the_token_or_with_a_false_one(browser, bench):
    page = browser.new_page()
    page.goto(bench.url)
    page.get_by_label("Address or token").fill(bench.address)
    page.get_by_role("button", name="Open").click()
    expect(page.get_by_role("button", name="Get its data")).to_be_visible()
    page.goto(f"{bench.url}/?token=false#/query")
    expect(page.get_by_role("heading", name="The Web")).to_be_visible()
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(247, 247, 244)"


def test_running_closes_the_completions_and_a_chart_comes_into_sight(page):
    page.open("query", sql="WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 99) ")
    page.get_by_role("textbox", name="SQL").click()
    page.keyboard.press("Control+End")
    page.keyboard.type("SELECT i, i * i AS square FROM n ORDER BY i, cou")
    page.keyboard.press("Control+Space")
    expect(page.get_by_role("listbox")).to_be_visible()
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("listbox")).to_have_count(0)
    for _ in ", cou":
        page.keyboard.press("Backspace")
    page.keyboard.press("Control+Enter")
    page.get_by_role("button", name="Chart").click()
    expect(page.get_by_role("img", name="Square by I")).to_be_in_viewport(ratio=0.9)


def test_a_chart_stays_readable_when_the_window_narrows(page):
    page.open("query", sql="SELECT 'otters' AS name, 3 AS n")
    page.get_by_role("button", name="Run", exact=True).click()
    page.get_by_role("button", name="Chart").click()
    expect(page.locator(".chart")).to_have_css("height", "22px")
    page.set_viewport_size({"width": 390, "height": 800})
    expect(page.locator(".chart")).to_have_css("height", "22px")
