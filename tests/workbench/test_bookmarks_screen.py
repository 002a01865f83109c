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
    expect(page.locator("td[data-column=tags]").first).to_contain_text("#shore")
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
    for text, key in (("c.test/new", "Tab"), ("New", "Tab"), ("Inland", "Enter")):
        page.keyboard.type(text)
        page.keyboard.press(key)
    row = page.get_by_role("row").filter(has_text="c.test/new")
    expect(row).to_contain_text("Inland")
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
    expect(page.locator("tbody")).to_contain_text("Urchins graze on kelp.")
    expect(page.locator("mark")).to_have_text(["Urchins"])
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
    expect(page.get_by_role("link", name="saved copy")).to_have_count(3)  # a notice is no copy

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
    press(page, "Show those")
    expect(page.locator("tbody tr")).to_have_count(1)
    expect(page.get_by_role("link", name="saved copy")).to_have_count(0)
    done = web.check_bookmarks(drop_dead=True)
    assert (done.repaired, done.dropped, len(done.dead)) == (0, 0, 1)


def test_a_duplicate_is_merged_only_while_its_original_is_the_same_page(server, page, web, collect):
    server.pages |= {"http://a.test/old": redirect("http://a.test/new", 301), "http://a.test/new": "New"}
    server.pages["http://b.test/"] = "Other"
    collect(*({"url": url, "folder": [name]} for url in ("http://b.test/", "http://a.test/old") for name in "AB"))
    page.open("bookmarks", view="check")
    press(page, "Check now")
    press(page, "Apply 2 sure repairs")
    expect(page.get_by_text("Changed", exact=True)).to_have_count(2)
    with web.bookmark_editor("me") as editor:
        editor.change(1, "http://c.test/", "", "A", [], "", [])
    page.reload()
    press(page, "Merge 1 duplicate")
    expect(page.get_by_role("log")).to_contain_text("merged")
    assert addresses(web) == ["http://c.test/", "http://b.test/", "http://a.test/new"]


def test_an_edit_that_changes_nothing_does_not_offer_to_undo_the_import(page, web, whole):
    web.import_bookmarks(whole)
    page.open("bookmarks")
    page.get_by_role("button", name="Edit").first.click()
    press(page, "Save")
    expect(page.get_by_role("log")).to_have_text("Nothing was changed.×")


def test_edits_of_a_folder_can_be_undone_from_where_they_lead(page, web, whole):
    web.import_bookmarks(whole)
    page.open("bookmarks", folder='["Coast"]')
    press(page, "Edit the folder")
    page.get_by_label("Folder, such as").fill("Shore")
    press(page, "Save")
    expect(page.get_by_role("heading", name="Shore")).to_be_visible()
    press(page, "Undo")
    expect(page.get_by_role("heading", name="Coast")).to_be_visible()
    press(page, "Delete the folder")
    expect(page.locator("tbody")).to_contain_text("Tides")
    press(page, "Undo")
    expect(page.get_by_role("heading", name="Coast")).to_be_visible()
    assert len(addresses(web)) == 3


@pytest.mark.parametrize("view", ["collection", "check"])
def test_an_edit_keeps_the_place_and_the_focus(page, web, collect, view):
    collect(*({"url": f"http://a.test/{n}", "title": f"Page {n}"} for n in range(45)))
    page.open("bookmarks", view=view)
    if view == "check":
        press(page, "Check now")
    row = page.get_by_role("row").filter(has_text="Page 40")
    row.get_by_role("button", name="Edit").press("Enter")
    page.get_by_label("Note").fill("Seen")
    page.get_by_role("button", name="Save").press("Enter")
    expect(page.get_by_role("log")).to_contain_text("edited 'Page 40'")
    expect(row.get_by_role("button", name="Edit")).to_be_focused()
    expect(row).to_be_in_viewport()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.get_by_role("log")).to_contain_text("deleted 1 bookmark")
    page.keyboard.press("Control+z")
    expect(page.get_by_role("log")).to_contain_text("Undone")
    expect(row).to_be_in_viewport()
    assert len(addresses(web)) == 45


def test_a_new_bookmark_gets_a_title_a_copy_and_its_marks(server, page, web, whole):
    server.pages["http://a.test/guide"] = "<title>A guide to pools</title>"
    web.import_bookmarks(whole)
    page.open("bookmarks")
    press(page, "Add")
    page.keyboard.type("a.test/guide")
    page.keyboard.press("Tab")
    expect(page.get_by_text("You have this page already, in Coast.")).to_be_visible()
    page.get_by_label("Unread").check()
    press(page, "Save")
    page.get_by_role("link", name="unread 1").click()
    expect(page.locator("tbody tr")).to_contain_text(["A guide to pools"])
    expect(page.get_by_role("link", name="Saved copy")).to_have_count(1)
    press(page, "Edit")
    page.get_by_label("Unread").uncheck()
    press(page, "Save")
    expect(page.get_by_text("None.")).to_be_visible()


def test_many_folders_open_a_level_at_a_time_and_every_tag_can_be_reached(page, collect):
    collect(*({"url": f"http://a.test/{n}", "folder": [f"F{n % 2}", f"G{n}"], "tags": [f"t{n}"]} for n in range(70)))
    page.open("bookmarks")
    folders = page.get_by_role("navigation", name="Folders").get_by_role("link")
    expect(folders).to_contain_text(["All", "F0 35", "F1 35"])
    press(page, "Folders and tags")
    for key in ("Tab", "Tab", "Tab", "Enter"):  # past Undo and All
        page.keyboard.press(key)
    expect(folders).to_have_count(38)
    page.get_by_text("30 more").click()
    page.get_by_role("link", name="t8 1", exact=True).click()
    expect(page.locator("tbody tr")).to_contain_text(["a.test/8"])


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


def test_the_collection_sorts_by_folder_and_by_tags(page, collect):
    filed = {"One": ("Sea", []), "Two": ("Air", ["wet"]), "Three": ("Land", ["dry"])}
    collect(*({"url": f"http://a.test/{n}", "title": n, "folder": [f], "tags": t} for n, (f, t) in filed.items()))
    page.open("bookmarks")
    press(page, "Folder")
    expect(page.locator(".bookmark a")).to_have_text(["Two", "Three", "One"])
    press(page, "Tags")
    expect(page.locator(".bookmark a")).to_have_text(["Three", "Two", "One"])


def test_what_a_filter_hides_is_not_deleted(page, web, collect):
    collect(*({"url": f"http://a.test/{name}"} for name in ("books", *"abcde")))
    page.open("bookmarks")
    expect(page.get_by_label("Group")).to_contain_text("Group by Last fetch")
    page.get_by_label("Group").select_option("folder")
    expect(page.get_by_role("columnheader")).to_contain_text(["Folder", "Count"])
    expect(page.get_by_role("columnheader")).to_have_count(2)
    page.get_by_label("Group").select_option("")
    press(page, "Select all")
    expect(page.get_by_text("6 selected")).to_be_visible()
    page.get_by_label("Filter").fill("book")
    expect(page.locator("tbody tr")).to_have_count(1)
    expect(page.get_by_text("6 selected")).to_have_count(0)
    press(page, "Select all")
    page.get_by_text("1 selected").locator("..").get_by_role("button", name="Delete").click()
    expect(page.get_by_role("log")).to_contain_text("deleted 1 bookmark")
    assert len(addresses(web)) == 5


def test_the_last_findings_do_not_call_an_unchecked_bookmark_offline(page, collect):
    collect({"url": "http://a.test/"})
    page.open("bookmarks", view="check", stored=1)
    expect(page.locator("td[data-column=reason]")).to_have_text(["it has not been checked yet"])


def test_a_long_reason_is_shown_whole(server, page, collect):
    target = "http://a.test/" + "long-name/" * 60
    server.pages |= {"http://a.test/old": redirect(target, 301), target: "New"}
    collect({"url": "http://a.test/old"})
    page.open("bookmarks", view="check")
    press(page, "Check now")
    assert page.locator("td[data-column=reason] > div").evaluate("cell => cell.scrollHeight == cell.clientHeight")


def test_a_tag_is_not_split_in_a_small_window(page, collect):
    collect({"url": "http://a.test/", "title": "Long " * 30, "tags": ["oceanography", "marine", "invertebrates"]})
    page.set_viewport_size({"width": 1024, "height": 700})
    page.open("bookmarks")
    assert page.get_by_role("link", name="#oceanography").evaluate("tag => tag.getClientRects().length") == 1
