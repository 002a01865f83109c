"""A whole cycle of recommendations, through the extension and through the workbench."""

import time

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.system

FOLDER = "Recommended by Squeal"
SEA = "otter kelp urchin tide fur dive shellfish coast pup raft forage reef".split()  # noqa: SIM905
SKY = "comet orbit telescope nebula planet eclipse galaxy meteor lunar quasar solar crater".split()  # noqa: SIM905


@pytest.fixture
def collection(server, web, tmp_path):
    for name, words in (("sea", SEA), ("sky", SKY)):
        for n in range(30):
            text = " ".join(f"{word} {name}{n}x{place}" for place, word in enumerate(words) if (place + n) % 4)
            server.pages[f"http://{name}.test/{n}"] = f"<title>{name} {n}</title><p>{text}"
    web.executemany("SELECT 1 FROM page WHERE url = ?", [[url] for url in server.pages])
    links = "".join(f'<DT><A HREF="http://sea.test/{n}">Mine</A>' for n in range(3))
    path = tmp_path / "bookmarks.html"
    path.write_text(f"<!DOCTYPE NETSCAPE-Bookmark-file-1><DL><DT><H3>Sea</H3><DL>{links}</DL></DL>")
    return path


def feedback(web):
    return dict(web.execute("SELECT url, feedback FROM recommendation WHERE feedback IN ('add', 'delete', 'read')"))


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_the_extension(browser, bench, web, collection):
    web.import_bookmarks(collection)
    worker = browser.service_workers[0] if browser.service_workers else browser.wait_for_event("serviceworker")
    options = browser.new_page()
    options.goto(worker.url.replace("background.js", "options.html"))

    def bookmarks(method, *arguments):
        return options.evaluate("([method, args]) => chrome.bookmarks[method](...args)", [method, arguments])

    def recommended():
        (folder,) = bookmarks("search", {"title": FOLDER})
        interests = bookmarks("getSubTree", folder["id"])[0]["children"]
        assert interests[0]["title"] == "Sea"
        return [item for interest in interests for item in interest["children"]]

    def recommend():
        options.get_by_role("button", name="Recommend now").click()
        expect(options.get_by_role("status")).to_contain_text("open recommendations", timeout=60_000)

    own = bookmarks("create", {"parentId": "1", "title": "Coast"})
    untouched = bookmarks("create", {"parentId": own["id"], "title": "Mine", "url": "http://sea.test/0"})
    options.get_by_label("address").fill("http://elsewhere.test/?token=x")
    options.get_by_role("button", name="Save and sync").click()
    expect(options.get_by_role("status")).to_contain_text("Paste the whole address")
    options.get_by_label("address").fill(bench.address)
    recommend()
    moved, deleted, read, *rest = first = recommended()
    assert {item["url"] for item in first} == {one.url for one in web.recommendations()}

    bookmarks("move", moved["id"], {"parentId": own["id"]})
    bookmarks("remove", deleted["id"])
    browser.new_page().goto(read["url"])
    wait_for(lambda: feedback(web) == {moved["url"]: "add", deleted["url"]: "delete", read["url"]: "read"})
    assert web.execute("SELECT folder FROM bookmark WHERE url = ?", [moved["url"]]).fetchall() == [("Coast",)]

    web.feedback(rest[0]["url"], "delete")  # as from the workbench
    recommend()
    second = {item["url"] for item in recommended()}
    assert second == {one.url for one in web.recommendations()}
    assert second - {item["url"] for item in first}
    assert not second & {moved["url"], deleted["url"], rest[0]["url"]}
    assert [item["id"] for item in bookmarks("getChildren", own["id"])] == [untouched["id"], moved["id"]]

    said = feedback(web)
    bookmarks("removeTree", bookmarks("search", {"title": FOLDER})[0]["id"])
    wait_for(lambda: bookmarks("search", {"title": FOLDER}))
    assert feedback(web) == said, "deleting the folder is no verdict on its pages"


def test_the_workbench(browser, bench, web, collection):
    page = browser.new_page()
    page.goto(f"{bench.address}#/bookmarks")
    page.locator("input[type=file]").set_input_files(collection)
    expect(page.get_by_text("3 imported, 0 skipped.")).to_be_visible()
    page.get_by_role("button", name="Recommend now").click()
    page.get_by_role("button", name="Add", exact=True).first.click(timeout=60_000)
    expect(page.get_by_text("Added", exact=True)).to_be_visible()
    page.get_by_role("button", name="Delete").first.click()
    expect(page.get_by_text("Deleted")).to_be_visible()
    assert sorted(feedback(web).values()) == ["add", "delete"]
    with page.expect_download() as download:
        page.get_by_role("button", name="Export").click()
    assert FOLDER in download.value.path().read_text()
