from datetime import UTC, datetime

import pytest

from tests.server import Reply, redirect

URL = "http://a.test/"


@pytest.fixture
def history(put):
    put({URL: "<p>Tides<p>Low"}, day=2)
    put({URL: "<p>Tides<p>Rising<p><a href=old>More</a>"}, day=4)
    put({URL: "<p>Tides<p>High\x1b[2J<p><a href=new>More</a>"}, day=6)


def test_the_last_two_versions(cli, history, server):
    status, out, _ = cli("diff", "a.test")
    assert (status, server.log) == (0, [])
    assert out.splitlines() == [
        f"--- {URL}\t2020-01-04 12:00:00 UTC",
        f"+++ {URL}\t2020-01-06 12:00:00 UTC",
        "@@ -1,3 +1,3 @@",
        " Tides",
        "-Rising",
        "+High\\u001b[2J",
        " More",
        f"link added: {URL}new",
        f"link removed: {URL}old",
    ]
    assert "-<p>Tides<p>Rising" in cli("diff", URL, "--source")[1]


@pytest.mark.parametrize(
    ("since", "until", "days"),
    [("2020-01-03", None, (2, 6)), (None, "2020-01-04", (2, 4)), ("2019-01-01", "2020-01-05", (2, 4))],
)
def test_dates_choose_the_versions_current_then(web, history, since, until, days):
    diff = web.diff(URL, since, until)
    assert (diff.old_fetched_at.day, diff.new_fetched_at.day) == days


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["b.test"], 2, "no version of http://b.test/ is stored"),
        ([URL, "--as-of", "2020-01-03"], 0, "only one version"),
        ([URL, "--until", "2019-01-01"], 2, "the first is from 2020-01-02"),
        ([URL, "--since", "soon"], 2, "expected a date"),
        ([URL, "--since", "2020-01-05", "--until", "2020-01-03"], 2, "is later than"),
    ],
)
def test_nothing_to_compare(cli, history, arguments, status, message):
    ended, out, err = cli("diff", *arguments)
    assert (ended, out) == (status, "")
    assert message in err


def test_one_changed_line_of_code_is_one_line(put, web):
    for day, port in ((2, 80), (4, 443)):
        put({URL: f"<p>Set\nthis<pre>host a\n<b>port</b>  {port}\n</pre>and\nrestart"}, day=day)
    assert web.diff(URL).lines[3:] == [" Set this", " host a", "-port 80", "+port 443", " and restart"]


def test_a_link_that_was_pointed_elsewhere_shows_in_a_sites_changes(put, web):
    put({URL: "<a href=old>Pay</a>"}, day=2)
    put({URL: "<a href=new>Pay</a><a href=also></a>"}, day=4)
    assert web.changes("a.test", "2020-01-03") == [(URL, "source", "links: 2 added, 1 removed")]


def test_a_sites_changes(server, connect):
    def page(text="Words", menu="Menu", tag="p"):
        return f"<nav>{menu}</nav><main><{tag}>{text}</main>"

    before = {name: page() for name in ("same", "text", "frame", "source", "gone", "failing", "redirected")}
    after = {"same": page(), "text": page("Others"), "frame": page(menu="New"), "source": page(tag="div")}
    after |= {"failing": Reply(status=403), "redirected": redirect("/same"), "back": page(), "new": page()}
    web = connect(max_age=0)
    for pages, asked in ((before, [*before, "back"]), (after, [*before, "back", "new"])):
        since = datetime.now(UTC)
        server.pages = {f"http://a.test/{name}": reply for name, reply in pages.items()}
        web.executemany("FETCH page(url = ?)", [[f"a.test/{name}"] for name in asked] + [["b.test"]])
    found = web.changes("a.test", since)
    assert [change.change for change in found] == sorted({*before, *after} - {"same"})
    assert all(change.url.endswith(f"/{change.change}") for change in found)
    assert {change.change for change in web.changes("a.test", "1d")} == {"new", "redirected"}


@pytest.fixture
def edited(server, connect):
    """A site on which each page but one changes the field that it is named after. Gives a time before that."""

    def page(title="Tides", head="", **reply):
        return Reply(f"<title>{title}</title>{head}<p>Words", **reply)

    before = {name: page() for name in ("same", "title", "canonical", "noindex", "header", "status")}
    after = {
        "same": page(),
        "title": page("Tide tables"),
        "canonical": page(head="<link rel=canonical href=/same>"),
        "noindex": page(head="<meta name=robots content=noindex>"),
        "header": page(headers={"X-Robots-Tag": "noindex"}),
        "status": Reply(status=501),
    }
    web = connect(max_age=0)
    for pages in (before | {"moved": redirect("/same", 302)}, after | {"moved": redirect("/same", 301)}):
        since = datetime.now(UTC)
        server.pages = {f"{URL}{name}": reply for name, reply in pages.items()}
        web.executemany("FETCH page(url = ?)", [[url] for url in server.pages])
    return since


FIELDS = {
    "canonical": ("canonical", f"(none) -> {URL}same"),
    "header": ("noindex", "0 -> 1"),
    "moved": ("status", "302 -> 301"),
    "noindex": ("noindex", "0 -> 1"),
    "status": ("status", "200 -> 501"),
    "title": ("title", "Tides -> Tide tables"),
}


def test_the_fields_of_one_page(cli, web, edited):
    for name, (field, detail) in FIELDS.items():
        assert cli("diff", URL + name)[1].splitlines()[-1] == f"{field}: {detail}"
    assert cli("diff", f"{URL}title", "--format", "csv")[1].endswith("title,Tides -> Tide tables\n")
    assert web.diff(f"{URL}status", until=edited).fields == web.diff(f"{URL}same").fields == []
    assert web.diff(f"{URL}status", since=edited).fields == [("status", 200, 501)]
    assert len(web.diff(f"{URL}title")) == 6  # as released


def test_the_fields_of_a_site(web, edited):
    expected = [(URL + name, *change) for name, change in FIELDS.items()]
    found = web.changes("a.test", edited)
    assert [change for change in found if change.change != "source"] == expected
    assert len(found) == len(expected) + 4
    sql = "SELECT url, field, coalesce(old, '(none)') || ' -> ' || new FROM page_change ORDER BY url"
    assert web.execute(sql).fetchall() == expected
    assert web.execute("SELECT field FROM page_change WHERE url = 'a.test/status' AND new = 501").fetchall() == [
        ("status",)
    ]


@pytest.mark.parametrize("start", ["<a href=a>a</a><a href=b>b</a>", redirect("/a")])
def test_a_sites_changes_are_by_default_those_of_the_latest_crawl(server, cli, start):
    def crawl(**pages):
        server.pages |= {URL + name: text for name, text in pages.items()}
        assert cli("crawl", URL, "--max-age", 0)[0] == 0
        status, out, err = cli("diff", URL, "--whole-site")
        assert status == 0 and "since the previous crawl" in err
        return [row.removeprefix(URL).split(",")[:2] for row in out.splitlines()[1:]]

    server.pages[URL] = start
    assert ["b", "new"] in crawl(a="One <a href=b>b</a>", b="One")
    assert crawl(a="Two <a href=b>b</a>") == [["a", "text"]]
    assert crawl(b="Two <a href=c>c</a>", c="One") == [["b", "text"], ["c", "new"]]
    assert crawl() == []


def test_when_the_latest_crawl_is_not_known(cli, history):
    for arguments in (["a.test/other"], ["a.test", "--until", "2020-01-05"], ["a.test", "--as-of", "2020-01-05"]):
        status, _, err = cli("diff", *arguments, "--whole-site")
        assert status == 2 and "--since 7d" in err


def test_a_route_that_is_stored_is_a_page_of_its_own(web, put):
    routed = URL + "#/tides"
    put({URL: "<p>Home", routed: "<p>Low"}, day=2)
    put({routed: "<p>High"}, day=4)
    assert web.diff(routed).lines[-2:] == ["-Low", "+High"]
    assert web.rank(seeds=[routed])[0].url == routed
    assert list(web.execute("SELECT content_similarity(?, ?)", [routed, URL])) == [(0,)]
