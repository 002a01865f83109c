"""A whole cycle of recommendations, through the extension and through the workbench."""

import time

import pytest
from playwright.sync_api import expect

from tests.server import redirect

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


class Extension:
    def __init__(self, browser):
        worker = browser.service_workers[0] if browser.service_workers else browser.wait_for_event("serviceworker")
        self.options = browser.new_page()
        self.options.goto(worker.url.replace("background.js", "options.html"))

    def bookmarks(self, method, *arguments):
        return self.options.evaluate("([method, args]) => chrome.bookmarks[method](...args)", [method, arguments])

    def folder(self):
        (folder,) = self.bookmarks("search", {"title": FOLDER})
        return folder["id"]

    def recommended(self):
        interests = self.bookmarks("getSubTree", self.folder())[0]["children"]
        assert interests[0]["title"] == "Sea"
        return [item for interest in interests for item in interest["children"]]

    def press(self, name="Save and sync", outcome="open recommendations"):
        self.options.get_by_role("button", name=name).click()
        expect(self.options.get_by_role("status")).to_contain_text(outcome, timeout=60_000)


@pytest.fixture
def extension(browser, bench, web, collection):
    """With one cycle's recommendations in its folder."""
    web.import_bookmarks(collection)
    extension = Extension(browser)
    extension.options.get_by_label("address").fill(bench.address)
    extension.press("Recommend now")
    return extension


def test_the_extension(browser, extension, web):
    bookmarks, recommended = extension.bookmarks, extension.recommended
    own = bookmarks("create", {"parentId": "1", "title": "Coast"})
    untouched = bookmarks("create", {"parentId": own["id"], "title": "Mine", "url": "http://sea.test/0"})
    moved, deleted, read, *rest = first = recommended()
    assert {item["url"] for item in first} == {one.url for one in web.recommendations()}

    bookmarks("move", moved["id"], {"parentId": own["id"]})
    bookmarks("remove", deleted["id"])
    browser.new_page().goto(read["url"])
    wait_for(lambda: feedback(web) == {moved["url"]: "add", deleted["url"]: "delete", read["url"]: "read"})
    assert web.execute("SELECT folder FROM bookmark WHERE url = ?", [moved["url"]]).fetchall() == [("Coast",)]

    web.rate_recommendation(rest[0]["url"], "delete")  # as from the workbench
    extension.press("Recommend now")
    second = {item["url"] for item in recommended()}
    assert second == {one.url for one in web.recommendations()}
    assert second - {item["url"] for item in first}
    assert not second & {moved["url"], deleted["url"], rest[0]["url"]}
    assert [item["id"] for item in bookmarks("getChildren", own["id"])] == [untouched["id"], moved["id"]]

    said = feedback(web)
    bookmarks("removeTree", extension.folder())
    wait_for(lambda: bookmarks("search", {"title": FOLDER}))
    assert feedback(web) == said, "deleting the folder is no verdict on its pages"

    extension.options.get_by_label("address").fill("http://elsewhere.test/?token=x")
    extension.press(outcome="Paste the whole address")


def test_a_visit_that_redirects_is_a_read(server, browser, extension, web):
    url = extension.recommended()[0]["url"]
    server.pages[url] = redirect("http://sky.test/0", 301)
    browser.new_page().goto(url)
    wait_for(lambda: feedback(web) == {url: "read"})


def test_two_profiles(launch, extension, bench, web):
    other = Extension(launch("other"))
    other.options.get_by_label("address").fill(bench.address)
    other.press()
    moved, deleted, *rest = extension.recommended()
    extension.bookmarks("move", moved["id"], {"parentId": "1"})
    extension.bookmarks("remove", deleted["id"])
    other.bookmarks("remove", other.recommended()[0]["id"])
    extension.press()
    other.press()
    assert feedback(web) == {moved["url"]: "add", deleted["url"]: "delete"}
    assert [item["url"] for item in other.recommended()] == [item["url"] for item in rest]


def test_edited_recommendations_and_a_renamed_folder(extension, web):
    moved, edited, *_ = extension.recommended()
    folder = extension.folder()
    extension.bookmarks("update", moved["id"], {"url": moved["url"] + "#diet"})
    extension.bookmarks("move", moved["id"], {"parentId": "1"})
    extension.bookmarks("update", edited["id"], {"url": "http://mine.test/"})
    extension.bookmarks("move", folder, {"parentId": "1"})
    extension.bookmarks("update", folder, {"title": "Tips"})
    web.rate_recommendation(edited["url"], "delete")
    extension.press()
    assert feedback(web) == {moved["url"]: "add", edited["url"]: "delete"}
    assert extension.folder() == folder
    assert "http://mine.test/" in [item["url"] for item in extension.recommended()]


def test_installing_again_and_a_second_folder_of_that_name(extension, web):
    first = extension.recommended()
    extension.options.evaluate("navigator.locks.request('sync', () => chrome.storage.local.clear())")
    extension.press()
    assert extension.recommended() == first
    imported = extension.bookmarks("create", {"parentId": "1", "title": FOLDER})
    extension.bookmarks("create", {"parentId": imported["id"], "url": first[0]["url"]})
    extension.bookmarks("remove", first[0]["id"])
    extension.press()
    assert feedback(web) == {first[0]["url"]: "delete"}


def test_what_is_done_while_the_server_is_down_reaches_its_owner(extension, bench, serve, web, collection):
    web.import_bookmarks(collection, owner="ann")
    moved, *_ = first = extension.recommended()
    assert {one.url for one in web.recommend(owner="ann")} == {item["url"] for item in first}
    bench.stop()
    extension.bookmarks("move", moved["id"], {"parentId": "1"})
    extension.bookmarks("removeTree", extension.folder())
    extension.press(outcome="does not answer")
    extension.options.reload()
    expect(extension.options.get_by_role("status")).to_contain_text("The last sync failed")
    extension.options.get_by_label("address").fill(serve().address)
    extension.options.get_by_label("Whose").fill("ann")
    extension.press()
    assert moved["url"] not in [one.url for one in web.recommendations(owner="me")]
    assert feedback(web) == {moved["url"]: "add"}


def test_only_a_mistake_is_a_refusal_after_which_feedback_is_dropped(browser):
    is_refusal = """async (kind) => {
        const { ask, Refused } = await import("./server.js");
        globalThis.fetch = async () => Response.json({ error: { kind, message: "no" } });
        return ask({}, "rate_recommendation").catch((error) => error instanceof Refused);
    }"""
    page, kinds = (
        Extension(browser).options,
        ["ProgrammingError", "DataError", "OperationalError", "Cancelled", "Error"],
    )
    assert [kind for kind in kinds if page.evaluate(is_refusal, kind)] == ["ProgrammingError", "DataError"]


def test_the_workbench(page, web, collection):
    web.import_bookmarks(collection)
    page.open("bookmarks", view="recommendations")
    page.get_by_role("button", name="Recommend now").click()
    page.get_by_role("button", name="Add", exact=True).first.click(timeout=60_000)
    expect(page.get_by_text("Added", exact=True)).to_be_focused()
    first = {one.url for one in web.recommendations()}
    with page.expect_response("**/api/recommendations?*"):
        time.sleep(1)  # a second click at once would count as a double-click
        page.get_by_role("button", name="Recommend now").click()
    second = {one.url for one in web.recommendations()} - first
    assert len(second) >= 3 and all(url.startswith("http://sea.test/") for url in second)
    expect(page.get_by_text("new", exact=True)).to_have_count(len(second))
    page.get_by_role("button", name="Delete").first.click()
    expect(page.get_by_text("Deleted")).to_be_visible()
    assert sorted(feedback(web).values()) == ["add", "delete"]

    page.get_by_role("link", name="Collection").click()
    for is_asked_for in (False, True):
        page.get_by_role("button", name="Export").click()
        page.get_by_label("Add the open recommendations").set_checked(is_asked_for)
        with page.expect_download() as download:
            page.get_by_role("button", name="Download", exact=True).click()
        assert (FOLDER in download.value.path().read_text()) == is_asked_for
