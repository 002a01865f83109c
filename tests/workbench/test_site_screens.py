"""Sites, pages, questions and finders, in a browser."""

import pytest
from playwright.sync_api import expect

from tests.server import Reply, redirect
from tests.workbench.locators import column

pytestmark = pytest.mark.system

HOSTILE = "<script>window.taken = 1</script><img src=x onerror='window.taken = 1'>"


def crawl(page, site):
    page.open("site", url=site)
    page.get_by_role("button", name="Crawl").click()
    expect(page.get_by_text("no page in its scope is left")).to_be_visible()


def test_a_site_that_redirects_shows_its_broken_links(server, page):
    server.pages |= {
        "http://a.test/": redirect("http://www.a.test/", 301),
        "http://www.a.test/": '<a href="/x">Dead</a>',
    }
    crawl(page, "a.test")
    expect(page.get_by_role("heading", level=1)).to_have_text("www.a.test")
    expect(column(page, "anchor")).to_have_text(["Dead"])


def test_probes_are_not_pages_and_ports_are_sites(server, page):
    server.pages |= {"http://a.test/": '<a href="/d/b">B</a>', "http://a.test/d/b": "B", "http://a.test:81/": "Other"}
    page.open("site", url="a.test", view="check")
    page.get_by_role("button", name="Check the links").click()
    expect(page.get_by_text("Every link works.")).to_be_visible()
    assert any(len(url) > 35 for url in server.requested), "the check made a probe"
    page.get_by_role("link", name="Pages", exact=True).click()
    expect(column(page, "url")).to_contain_text(["http://a.test/", "http://a.test/d/b"])
    expect(column(page, "url")).to_have_count(2)
    page.get_by_role("link", name="Check and repair").click()
    expect(page.get_by_text("Every link works.")).to_be_visible()
    crawl(page, "http://a.test:81/")
    page.get_by_role("link", name="Sites").click()
    expect(column(page, "site")).to_have_text(["a.test", "a.test:81"])
    expect(column(page, "failed")).to_have_text(["0", "0"])


def test_a_crawl_takes_a_scope_and_a_limit(server, page):
    server.pages["http://a.test/d/"] = '<a href="/outside">x</a>' + "".join(f'<a href="{n}">x</a>' for n in range(9))
    page.open("site", url="a.test/d/")
    page.get_by_label("Scope").select_option("dir")
    page.get_by_label("Pages at most").fill("4")
    page.get_by_role("button", name="Crawl").click()
    expect(page.get_by_text("its page limit of 4 was reached")).to_be_visible()
    assert len([url for url in server.requested if "/d/" in url]) == 4
    assert "http://a.test/outside" not in server.requested


def test_links_in_include_those_through_a_redirect(server, page):
    server.pages |= {
        "http://a.test/": '<a href="/old">Before</a><a href="/new">After</a>',
        "http://a.test/old": redirect("http://a.test/new", 301),
        "http://a.test/new": "<title>New</title>",
    }
    crawl(page, "a.test")
    page.open("page", url="a.test/new")
    expect(column(page, "anchor", "Links in")).to_have_text(["Before", "After"])
    expect(column(page, "redirected_from")).to_contain_text(["http://a.test/old", "null"])


def test_the_picture_of_thousands_of_links_is_true(server, page, web):
    links = [f"/{folder}/{n}" for folder in "abc" for n in range(1000)] + ["/bad/500", "/bad/404", "/bad/404"]
    server.pages |= {"http://a.test/": "".join(f'<a href="{to}">x</a>' for to in links), "http://a.test/a/1": "Fine"}
    server.pages["http://a.test/bad/500"] = Reply(status=500)
    web.execute("SELECT 1 FROM page WHERE url IN ('a.test', 'a.test/a/1', 'a.test/bad/500', 'a.test/bad/404')")
    page.open("page", url="a.test")
    picture = page.get_by_role("group", name="Link picture")
    expect(picture).to_contain_text("3,003 links out, to 3,002 pages, 2 failing")
    assert [picture.locator(f"rect.{state}").count() for state in ("working", "failing", "unseen")] == [1, 1, 3]
    picture.get_by_text("a.test/bad/ (2)").click()
    expect(column(page, "verdict")).to_have_text(["error", "gone", "gone"])
    page.set_viewport_size({"width": 390, "height": 800})
    expect(picture).to_have_count(2)  # one side under the other


def test_versions_and_their_differences(server, page):
    server.pages["http://a.test/"] = "<title>Tides</title><p>Stays<p>High at six"
    page.open("page", url="a.test", view="versions")
    expect(page.get_by_text("This page is not in the store.")).to_be_visible()
    assert "http://a.test/" not in server.requested
    page.get_by_role("button", name="Fetch it").click()
    expect(column(page, "version")).to_have_text(["1"])
    server.pages["http://a.test/"] = "<title>Tides</title><p>Stays<p>High at seven"
    page.get_by_role("button", name="Fetch again").click()
    expect(page.locator(".diff del")).to_have_text(["-High at six"])
    expect(page.locator(".diff ins")).to_have_text(["+High at seven"])
    page.get_by_role("link", name="Read").last.click()
    expect(page.frame_locator("iframe").get_by_text("High at six")).to_be_visible()


def test_an_audit_with_its_report(server, page):
    server.pages["http://a.test/"] = '<title>A site</title><h1>A</h1><a href="/x">Dead</a>'
    page.open("site", url="a.test", view="audit")
    page.get_by_role("button", name="Audit").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the report").click()
    assert "http://a.test/x" in download.value.path().read_text()
    page.open("site", url="a.test", view="audit")
    page.get_by_role("button", name="broken_link").click()
    expect(column(page, "rule", "Findings")).to_have_text(["broken_link"])


def test_a_screen_says_when_a_table_of_the_users_hides_what_it_reads(bench, page):
    bench.tables("query", sql="CREATE TABLE finding (x); CREATE TABLE watch_change (x)")
    page.open("site", url="a.test", view="audit")
    expect(page.get_by_role("alert")).to_contain_text("your own finding hides the built-in table")
    page.open("watches", name="any")
    expect(page.get_by_role("alert")).to_contain_text("your own watch_change hides the built-in table")


def test_asking_and_finding(server, page):
    server.pages |= {
        "http://a.test/": '<h2>Mammals</h2><ul><li><a href="/otter">Otter</a><li><a href="/seal">Seal</a>',
        "http://a.test/otter": '<title>Otter</title><h1 id="diet">Diet</h1><p>An otter eats urchins every day.',
    }
    crawl(page, "a.test")
    page.get_by_role("link", name="Ask", exact=True).click()
    page.get_by_label("Question").fill("who eats urchins?")
    page.keyboard.press("Enter")
    expect(page.locator("mark")).to_have_text(["eats", "urchins"])
    page.get_by_role("link", name="Find", exact=True).click()
    page.get_by_label("One or more URLs").fill("a.test/otter")
    page.get_by_role("button", name="Find").click()
    expect(page.locator("tbody")).to_contain_text('cited beside it by http://a.test/ under "Mammals"')
    page.get_by_role("link", name="Ask", exact=True).click()
    expect(page.locator("mark")).to_have_count(2)


def test_a_scheduled_watch_runs_by_itself(server, bench, page):
    server.pages["http://a.test/"] = "<title>Before</title>"
    sql = "SELECT url, title FROM page WHERE url = 'a.test'"
    bench.tables("views/start_watch", name="titles", sql=sql, key=["url"], seconds=1)
    server.pages["http://a.test/"] = "<title>After</title>"
    page.open("tasks")
    expect(page.get_by_role("article").filter(has_text="1 row").first).to_contain_text("Watch titles")
    page.get_by_role("link", name="Watches").click()
    page.get_by_role("link", name="titles").click()
    expect(column(page, "what_changed")).to_have_text(["title: Before → After"])
    page.get_by_role("button", name="Stop watching").click()
    page.get_by_role("button", name="Stop and delete").click()
    expect(page.get_by_text("Nothing is watched.")).to_be_visible()


def test_hostile_text_stays_text_on_every_screen(server, bench, page):
    text = HOSTILE.replace("<", "&lt;")
    items = "".join(f'<li><a href="javascript:window.taken={n}">{text}</a> <b>{n} {text}</b>' for n in range(4))
    table = f"<table><tr><th>{text}<th>n<tr><td>{text}<td>1<tr><td>b<td>2</table>"

    def publish(extra):
        server.pages[
            "http://a.test/"
        ] = f"""<title>{HOSTILE}{extra}</title><h1>{text}</h1><p>{f"otters {text} " * 9}{extra}
            <ul>{items}</ul>{table}<a href="/gone">{text}</a>"""

    publish("")
    sql = "SELECT url, title, 1 AS n FROM page WHERE url = 'a.test'"
    bench.tables("views/start_watch", name=HOSTILE, sql=sql, key=["url"])
    publish("again")
    bench.tables("views/run_watch", name=HOSTILE)
    bench.tables("audit", url="a.test")
    bench.tables("views/save_query", name=HOSTILE, text=HOSTILE)
    asked, found = bench.call("ask", question="otters")["id"], bench.call("search", words="otters")["id"]
    queried = bench.call("query", sql=f'CREATE TABLE "{HOSTILE}" AS {sql}; SELECT title, n FROM "{HOSTILE}"')["id"]
    for screen, given in [
        ("extract", {"url": "a.test"}),
        (
            "extract",
            {"url": "a.test", "view": "pick", "fields": '[{"name": "x", "selector": "h1", "attribute": null}]'},
        ),
        ("query", {"task": queried, "rows.chart": 1}),
        ("ask", {"task": asked}),
        ("find", {"what": "search", "task": found}),
        *(("page", {"url": "a.test", "view": view}) for view in ("links", "copy", "versions")),
        *(("site", {"url": "a.test", "view": view}) for view in ("broken", "pages")),
        ("watches", {}),
        ("watches", {"name": HOSTILE}),
        ("tasks", {}),
    ]:
        page.open(screen, **given)
        page.reload()
        expect(page.locator("main")).to_contain_text("<img src=x")
        expect(page.locator("main progress:visible")).to_have_count(0)
        assert page.locator("main script, main img[src], a[href^=javascript]").count() == 0, screen
        assert page.evaluate("window.taken") is None


def test_guesses_at_a_moved_page_are_not_failed_pages(server, bench):
    links = '<a href="/d/lost">Lost</a><a href="/old">Old</a>'
    server.pages |= {"http://a.test/": links, "http://a.test/old": redirect("/end", 301), "http://a.test/was": "Was"}
    bench.tables("views/fetch", url="a.test/was")
    del server.pages["http://a.test/was"]
    bench.json("POST", "views/fetch?max_age=0", {"url": "a.test/was"})
    bench.tables("check", url="a.test")
    assert "http://a.test/d/" in server.requested, "the check made a guess"
    pages = bench.tables("views/site_part", url="a.test", part="pages")["pages"]
    assert [url.removeprefix("http://a.test") for url, *_ in pages] == ["/", "/d/lost", "/end", "/was"]
    assert bench.tables("views/sites")["sites"][0][:3] == ["a.test", 4, 3]


def test_advice_names_the_controls_and_not_the_command_line(server, page):
    def says(button, advice):
        page.get_by_role("button", name=button, exact=True).click()
        expect(page.get_by_text(advice)).to_be_visible()

    table = "<table><tr><th>Town<th>People<tr><td>Alby<td>1,250<tr><td>Bry<td>80<tr><td>Cley<td>9</table>"
    server.pages |= {"http://a.test/": table * 2, "http://b.test/": '<div id="root"></div><script src="/a"></script>'}
    page.open("ask", question="Where?")
    says("Ask", "no pages; a crawl, on the Sites screen, adds some")
    page.open("bookmarks", view="check")
    says("Check now", "no bookmarks; import a file under “Collection”")
    page.open("bookmarks", view="recommendations")
    says("Recommend now", "; import a file under “Collection”")
    page.open("extract", url="a.test")
    says("Fetch it", "this is table 1; the page has 1 other with data")
    page.open("site", url="a.test")
    says("Crawl", "; “Fetch fresh pages again too” checks them")
    page.open("query", sql="SELECT * FROM link WHERE source_url = 'b.test'")
    says("Run", "; “Run scripts”, at the top, runs the scripts")


def test_the_task_list_counts_no_rows_for_a_crawl_and_keeps_the_focus(server, page, bench):
    server.pages |= {"http://a.test/": "Home", "http://b.test/": Reply("Slow", wait=20)}
    bench.tables("crawl", url="a.test")
    bench.json("POST", "crawl?wait_ms=0", {"url": "b.test"})
    page.open("tasks")
    page.get_by_role("button", name="Cancel").press("Enter")
    expect(page.get_by_role("link", name="Crawl b.test")).to_be_focused()
    expect(page.locator(".task").last).to_contain_text("1 fetched")
    expect(page.locator(".task").last).not_to_contain_text("row")
