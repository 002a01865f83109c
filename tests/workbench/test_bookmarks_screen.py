"""Bookmarks, in a browser."""

import json

import pytest
from playwright.sync_api import expect

from tests.bookmarks.whole import ICON, WHOLE
from tests.server import Reply, redirect

pytestmark = pytest.mark.system

HOSTILE = "<img src=x onerror='window.taken = 1'>"


@pytest.fixture
def whole(tmp_path):
    (tmp_path / "whole.html").write_text(WHOLE)
    return tmp_path / "whole.html"


@pytest.fixture
def collect(web, tmp_path):
    def collect(*marks):
        (tmp_path / "marks.json").write_text(json.dumps(marks))
        web.import_bookmarks(tmp_path / "marks.json")

    return collect


def addresses(web):
    return [href for (href,) in web.execute("SELECT href FROM bookmark")]


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_an_import_goes_to_the_owner_that_is_filled_in_and_all_of_it_shows(page, web, whole):
    page.open("bookmarks")
    page.get_by_label("Owner").fill("ann")
    page.locator("input[type=file]").set_input_files(whole)
    expect(page.get_by_text("3 imported, 0 skipped.")).to_be_visible()
    assert web.execute("SELECT DISTINCT owner FROM bookmark").fetchall() == [("ann",)]
    page.get_by_role("link", name="ann", exact=True).click()
    expect(page.get_by_role("navigation", name="Folders").get_by_role("link")).to_contain_text(
        ["All", "Things that live in pools", "Later 0"]
    )
    expect(page.locator("td[data-column=title]")).to_contain_text(["#crabs", "", "Read in spring", "Tides"])
    expect(page.get_by_role("separator")).to_have_count(2)
    expect(page.locator(".icon img")).to_have_attribute("src", ICON)
    press(page, "Export")
    with page.expect_download() as download:
        press(page, "Download")
    assert download.value.path().read_text() == WHOLE


def test_adding_editing_tagging_moving_and_deleting_with_undo(page, web, whole):
    web.import_bookmarks(whole)
    page.open("bookmarks")
    press(page, "Add")
    page.keyboard.type("c.test/new\tNew\tInland\n")
    row = page.get_by_role("row").filter(has_text="c.test/new")
    row.get_by_role("button", name="Edit").click()
    page.get_by_label("Title", exact=True).fill("Newer")
    page.keyboard.press("Enter")
    for action, typed in (("Tag", "fresh, wet\n"), ("Move", "Coast/Later\n")):
        page.get_by_label("Select Newer").check()
        page.get_by_label("Select Tides").check()
        press(page, action)
        page.keyboard.type(typed)
        expect(page.get_by_role("log")).to_contain_text("2 bookmarks" + " to Coast/Later" * (action == "Move"))
    sql = "SELECT title, tags FROM bookmark WHERE folder = 'Coast/Later'"
    assert web.execute(sql).fetchall() == [("Tides", "fresh,wet"), ("Newer", "fresh,wet")]

    page.get_by_role("link", name="Later 2").click()
    expect(page.get_by_text("2 rows")).to_be_visible()
    press(page, "Select all")
    page.get_by_text("2 selected").locator("..").get_by_role("button", name="Delete").click()
    expect(page.get_by_text("None.")).to_be_visible()
    page.reload()
    press(page, "Undo: deleted 2 bookmarks")
    expect(row).to_contain_text("Newer")
    assert len(addresses(web)) == 4


@pytest.mark.parametrize("death", [Reply(status=404), redirect("http://a.test/", 301)], ids=["gone", "sent home"])
def test_a_dead_page_is_found_by_its_text_and_read(server, page, web, collect, death):
    server.pages |= {"http://a.test/old": "<title>Old</title><p>Urchins graze on kelp.", "http://a.test/": "Home"}
    collect({"url": "http://a.test/old", "title": "Über C++"}, {"url": "http://a.test/"})
    web.check_bookmarks()
    server.pages["http://a.test/old"] = death
    web.check_bookmarks()
    page.open("bookmarks")
    page.get_by_label("Words").fill("urchin über c++")
    page.keyboard.press("Enter")
    expect(page.locator("mark")).to_have_text(["Urchins graze on kelp."])
    page.get_by_role("link", name="Saved copy").click()
    expect(page.frame_locator("iframe").get_by_text("Urchins graze on kelp.")).to_be_visible()


def test_repairs_are_reviewed_and_only_hopeless_bookmarks_deleted(server, page, web, collect):
    notice = redirect("http://n.test/notice", 301)
    server.pages |= {"http://a.test/old": redirect("http://a.test/new", 301), "http://a.test/new": "<title>New</title>"}
    server.pages |= {"http://n.test/otters": notice, "http://n.test/seals": notice}
    server.pages["http://n.test/notice"] = "<title>Sorry</title><p>This site has closed."
    server.pages |= {f"http://m.test/{name}": redirect("http://m.test/all", 301) for name in ("one", "two")}
    server.pages["http://m.test/all"] = "<title>All</title><p>Everything"
    saved = ["a.test/old", "n.test/otters", "n.test/seals", "m.test/one", "m.test/two"]
    collect(*({"url": f"http://{url}"} for url in saved))
    page.open("bookmarks", view="check")
    press(page, "Check now")
    expect(page.locator("td[data-column=verdict]")).to_have_text(["moved", "soft 404", "soft 404", "moved", "moved"])
    assert addresses(web) == [f"http://{url}" for url in saved]

    press(page, "Apply 1 sure repair")
    press(page, "Delete 2 dead bookmarks with no repair")
    expect(page.get_by_text("Deleted", exact=True)).to_have_count(2)
    page.reload()
    expect(page.get_by_text("Left for you to look at: 2 unsure repairs.")).to_be_visible()
    page.get_by_role("button", name="Apply", exact=True).last.click()
    expect(page.get_by_text("Changed", exact=True)).to_have_count(2)
    assert addresses(web) == ["http://a.test/new", "http://m.test/one", "http://m.test/all"]


def test_a_dead_bookmark_with_an_unsure_repair_is_kept(server, page, web, collect):
    server.pages["http://a.test/"] = '<title>Home</title><a href="/new/kelp-survey.html">Kelp</a>'
    server.pages["http://a.test/new/kelp-survey.html"] = "<title>Kelp survey</title><p>All about it"
    collect({"url": "http://a.test/old/kelp-survey.html", "title": "Kelp survey"}, {"url": "http://a.test/lost"})
    page.open("bookmarks", view="check")
    press(page, "Check now")
    press(page, "Delete 1 dead bookmark with no repair")
    expect(page.get_by_text("Left for you to look at: 1 unsure repair.")).to_be_visible()
    assert addresses(web) == ["http://a.test/old/kelp-survey.html"]
    done = web.check_bookmarks(drop_dead=True)
    assert (done.repaired, done.dropped, len(done.dead)) == (0, 0, 1)


def test_hostile_text_stays_text(page, collect):
    texts = {"title": HOSTILE, "note": HOSTILE, "tags": [HOSTILE], "folder": [HOSTILE]}
    collect(
        {"url": "javascript:window.taken=1", **texts, "attributes": {"icon": "x"}}, {"url": "http://a.test/", **texts}
    )
    for given in ({}, {"folder": json.dumps([HOSTILE])}, {"view": "check"}):
        page.open("bookmarks", **given)
        if "view" in given:
            press(page, "Check now")
        expect(page.locator("tbody")).to_contain_text(HOSTILE)
        assert page.locator("main img, a[href^=javascript]").count() == 0
        assert page.evaluate("window.taken") is None
