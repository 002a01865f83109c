import itertools
import ssl
import time

import pytest
import trustme

from tests.net.harness import closed_port
from tests.server import Answering, Reply, Server, redirect

A = "http://a.test"
HOME = '<title>Home</title><p>Welcome to our site about tea. <a href="more/">more</a>'


def health(web, path, columns="verdict"):
    return web.execute(f"SELECT {columns} FROM health WHERE url = ?", [A + path]).fetchone()


@pytest.mark.parametrize(
    ("reply", "verdict"),
    [
        ("<title>Tea</title>", "alive"),
        ("<title>Why a page is not found: the 404 status</title>", "alive"),
        (Reply("x" * 5000), "alive"),
        ("<title>File not found · Issue 12 · tools</title>", "alive"),
        ("<title>404 Not Found</title>" + "a " * 300, "alive"),
        ("<title>a.test is for sale</title>", "soft_404"),
        (redirect("/en/"), "alive"),
        (redirect("/docs/auth/", 301), "moved"),
        (redirect("/new", 302), "alive"),
        (redirect("/new", 301), "moved"),
        (Reply(status=410), "gone"),
        (redirect("/", 301), "soft_404"),
        ("<title>Page not found | Tea shop</title>", "soft_404"),
        (Reply("<title>Just a moment...</title>Checking your browser", 403), "blocked"),
        (Reply(status=429, headers={"Retry-After": 3600}), "blocked"),
        (redirect("/login?next=x"), "blocked"),
        (Reply(wait=3), "unknown"),
    ],
)
def test_verdict(reply, verdict, server, connect):
    server.pages.update({f"{A}/x": reply, f"{A}/new": "new", f"{A}/": HOME, f"{A}/login": "who are you?"})
    server.pages.update({f"{A}/en/": HOME, f"{A}/docs/auth/": "about tokens"})
    assert health(connect(maxpage=1000, timeout=1), "/x") == (verdict,)


def test_robots_txt_is_not_death(server, web):
    server.pages[f"{A}/robots.txt"] = "User-agent: *\nDisallow: /"
    assert health(web, "/x") == ("blocked",)


@pytest.mark.parametrize(
    "otherwise",
    [lambda url: HOME, lambda url: f"<p>Sorry, we have nothing at {url} today.", lambda url: redirect("/sorry")],
)
def test_a_site_that_answers_every_path(otherwise, server, web):
    server.pages = Answering({f"{A}/": HOME, f"{A}/sorry": "Sorry", f"{A}/d/real": "<p>A page about milk"}, otherwise)
    assert [health(web, path)[0] for path in ("/", "/d/real", "/d/old")] == ["alive", "alive", "soft_404"]


@pytest.fixture
def checks_over_weeks(connect, monkeypatch):
    """Gives the verdicts on the first of some URLs, which are checked together every five days."""

    def verdicts(*urls):
        web, found = connect(max_age=0, proxy=None), []
        sql = f"SELECT url, verdict, failing_since FROM health WHERE url IN ({', '.join('?' * len(urls))})"
        for _ in range(5):
            found += [row[1:] for row in web.execute(sql, urls) if row[0] == urls[0]]
            clock = itertools.count(time.time_ns() + 5 * 86400 * 10**9, 1000)
            monkeypatch.setattr(time, "time_ns", clock.__next__)
        assert found[0][1] is not None
        assert {since for _, since in found} == {found[0][1]}
        return [verdict for verdict, _ in found]

    return verdicts


def test_a_host_that_is_silent_for_weeks_while_others_answer_is_gone(server, checks_over_weeks):
    verdicts = checks_over_weeks(f"http://127.0.0.1:{closed_port()}/", server.url)
    assert verdicts == ["unknown"] * 3 + ["gone"] * 2


def test_weeks_in_which_nothing_answers_may_be_our_outage(server, checks_over_weeks):
    silent = [f"http://127.0.0.1:{closed_port()}/" for _ in range(2)]
    assert checks_over_weeks(*silent) == ["unknown"] * 5
    assert checks_over_weeks(silent[0], server.url) == ["unknown"] * 3 + ["gone"] * 2


def test_a_host_that_answers_at_all_is_never_gone_for_it(server, checks_over_weeks):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(context)
    with Server({"/": Reply(status=501)}) as failing, Server(tls=context) as untrusted:
        for url in (failing.url, untrusted.url):
            assert checks_over_weeks(f"{url}/", server.url) == ["unknown"] * 5


def test_failing_since_is_the_first_failure(server, connect):
    server.pages[f"{A}/x"] = ["fine", Reply(status=501)]
    web = connect(max_age=0)
    assert health(web, "/x", "verdict, failing_since") == ("alive", None)
    verdict, since = health(web, "/x", "verdict, failing_since")
    assert (verdict, since is not None) == ("unknown", True)
    assert health(connect(offline=True), "/x", "verdict, failing_since") == ("unknown", since)


def test_an_imported_page_says_nothing_about_today(server, connect, tmp_path):
    server.pages[f"{A}/x"] = ["<title>Then</title>", Reply(status=404)]
    first = connect(db=tmp_path / "first.db")
    first.execute("FETCH page(url = 'a.test/x')")
    first.export(tmp_path / "then.warc")
    web = connect()
    web.import_archive(tmp_path / "then.warc")
    sql = "SELECT title, h.verdict FROM page p JOIN health h ON h.url = p.final_url WHERE p.url = 'a.test/x'"
    assert web.execute(sql).fetchall() == [("Then", "gone")]
