"""A job on each screen, with no mouse and no script that sets a field or the focus."""

import pytest
from playwright.sync_api import expect

from tests.server import redirect
from tests.workbench.locators import column

pytestmark = pytest.mark.system

MOST_TABS = 150
NAMES = ["Desk", "Arc", "Floor", "Spot", "Lantern", "Torch"]
STORY = "<title>Lamp</title><p>The lamps of the coast were lit by hand until the keepers left, and each has a log."


class Keys:
    def __init__(self, page):
        self.page = page

    def reach(self, role, name):
        wanted = self.page.get_by_role(role, name=name, exact=True)
        expect(wanted.first).to_be_visible()
        for _ in range(MOST_TABS):
            if wanted.evaluate_all("all => all.includes(document.activeElement)"):
                return
            self.page.keyboard.press("Tab")
        pytest.fail(f"Tab does not reach the {role} {name}")

    def press(self, name, role="button"):
        self.reach(role, name)
        self.page.keyboard.press("Space" if role == "checkbox" else "Enter")

    def follow(self, name):
        self.press(name, "link")

    def type(self, name, text, role="textbox"):
        self.reach(role, name)
        self.page.keyboard.press("Control+a")
        self.page.keyboard.type(text)


@pytest.fixture
def keys(server, page):
    items = "".join(f'<li><h3><a href="/{name}">{name}</a></h3><span class="price">${len(name)}.50' for name in NAMES)
    server.pages["http://a.test/"] = f'<title>Lamps</title><ul>{items}</ul><a href="/lost">Lost</a>'
    server.pages |= {f"http://a.test/{name}": STORY for name in NAMES}
    return Keys(page)


def test_a_list_is_extracted_arranged_downloaded_and_watched(server, page, keys):
    keys.type("A page with a list, a table or an article", "a.test\n")
    keys.press("Price")
    expect(column(page, "price").first).to_have_text("3.5")
    keys.type("Filter", "price>6", "searchbox")
    expect(column(page, "price")).to_have_text(["7.5"])
    keys.press("Show SQL")
    expect(page.locator("pre.sql")).to_contain_text("price > 6")
    for key in ("Tab", "Enter", "Tab"):  # into the menu of downloads
        page.keyboard.press(key)
    with page.expect_download() as download:
        page.keyboard.press("Enter")
    assert "Lantern" in download.value.path().read_text()

    keys.press("Watch")
    keys.type("Name", "prices\n")
    expect(page.get_by_text("the baseline is recorded")).to_be_visible()
    expect(page.get_by_role("heading", level=1)).to_have_text("prices")
    server.pages["http://a.test/"] = server.pages["http://a.test/"].replace("$7", "$9")
    keys.press("Run now")
    expect(column(page, "what_changed")).to_contain_text(["price: 7.5 → 9.5"])


def test_a_query_is_run_saved_and_found_among_the_tasks(page, keys):
    keys.follow("Query")
    keys.type("SQL", "SELECT title FROM page WHERE url = 'a.test'")
    keys.press("Run")
    expect(column(page, "title")).to_have_text(["Lamps"])
    keys.press("Save")
    keys.type("Name", "titles\n")
    expect(page.get_by_role("complementary")).to_contain_text("titles")
    keys.follow("Tasks")
    keys.follow("Query SELECT title FROM page WHERE url = 'a.test'")
    expect(column(page, "title")).to_have_text(["Lamps"])


def test_a_site_is_crawled_audited_asked_and_searched(server, page, keys):
    keys.follow("Sites")
    keys.type("Site", "a.test\n")
    keys.press("Crawl")
    expect(column(page, "anchor")).to_have_text(["Lost"])
    keys.follow("Duplicates")
    expect(page.locator("tbody")).to_contain_text("http://a.test/Torch")
    keys.follow("Audit")
    keys.press("Audit")
    expect(page.get_by_role("group", name="Findings")).to_contain_text("http://a.test/lost")

    keys.follow("Ask")
    keys.type("Question", "keepers\n")
    expect(page.locator("mark").first).to_have_text("keepers")
    keys.follow("Find")
    keys.follow("Home page")
    keys.type("Name", "Lamps\n")
    expect(page.locator("tbody")).to_contain_text("http://a.test/")

    keys.follow("Page")
    keys.type("Page", "a.test/Arc\n")
    server.pages["http://a.test/Arc"] = STORY.replace("hand", "night")
    keys.press("Fetch again")
    expect(page.get_by_text("Fetched.")).to_be_visible()
    keys.follow("Versions")
    expect(page.locator("ins")).to_contain_text("night")


def test_a_bookmark_is_added_repaired_deleted_and_brought_back(server, page, web, keys):
    server.pages["http://a.test/old"] = redirect("http://a.test/Arc", 301)
    keys.follow("Bookmarks")
    keys.press("Add")
    keys.type("Address", "a.test/old")
    keys.type("Title", "Arc\n")
    expect(page.locator("tbody")).to_contain_text("a.test/old")
    keys.follow("Check and repair")
    keys.press("Check now")
    keys.press("Apply 1 sure repair")
    expect(page.get_by_text("Changed", exact=True)).to_be_visible()
    keys.follow("Collection")
    keys.press("Select Arc", "checkbox")
    keys.press("Delete")
    keys.press("Undo")
    expect(page.locator("tbody")).to_contain_text("a.test/Arc")
    assert web.execute("SELECT href FROM bookmark").fetchall() == [("http://a.test/Arc",)]


def test_a_token_is_pasted(browser, bench):
    page = browser.new_page()
    page.goto(bench.url)
    Keys(page).type("Address or token", f"{bench.address}\n")
    expect(page.get_by_role("link", name="Query", exact=True)).to_be_visible()
