"""A failure that may be ours hides nothing that was stored."""

import socket

import pytest

import squeal
from squeal.net.names import Names
from squeal.pages.outages import WITNESS_WINDOW, UnansweredVisits
from squeal.store import visits
from squeal.store.database import Store
from squeal.store.writer import Visit, Writer
from tests.net.harness import closed_port
from tests.server import Reply, Server, redirect

LINKS = "SELECT source_url, dest_url FROM link ORDER BY 1, 2"


@pytest.fixture
def crawled(server, web):
    server.pages |= {
        "http://a.test/": '<title>Home</title>otters <a href="1">one</a> <a href="old">two</a>',
        "http://a.test/1": '<title>One</title><a href="/">home</a>',
        "http://a.test/old": redirect("/2", 301),
        "http://a.test/2": '<title>Two</title><a href="1">one</a>',
    }
    assert web.crawl("a.test").complete
    return web


def everything(web, folder):
    web.export(folder / "site.graphml")
    unbound = [web.execute(sql).fetchall() for sql in (LINKS, "SELECT url, title, verdict FROM page ORDER BY 1")]
    return unbound, web.rank(), web.search("otters"), (folder / "site.graphml").read_text()


@pytest.mark.parametrize("failure", ["no connection", "501", "cut body"])
def test_the_last_good_version_answers(failure, crawled, server, connect, tmp_path):
    before = everything(crawled, tmp_path)
    addresses = list(server.pages)
    if failure != "no connection":
        cut = Reply("<title>Ho", headers={"Content-Range": "bytes 0-8/100"}, status=206)
        server.pages |= dict.fromkeys(addresses, Reply(status=501) if failure == "501" else cut)
    failing = connect(max_age=0, **{"proxy": f"127.0.0.1:{closed_port()}"} if failure == "no connection" else {})
    for _ in range(2):
        sql = "SELECT DISTINCT verdict FROM page WHERE url IN (?, ?, ?, ?)"
        assert failing.execute(sql, addresses).fetchall() == [("error",)]

    offline = connect(offline=True)
    assert everything(offline, tmp_path) == everything(failing, tmp_path) == before
    cursor = offline.execute("SELECT title FROM page WHERE url = 'a.test/old'")
    assert cursor.fetchall() == [("Two",)]
    assert "last good version is shown for http://a.test/old" in cursor.notices[0]
    offline.prune()
    assert everything(offline, tmp_path) == before


@pytest.mark.parametrize(("status", "verdict"), [(429, "ok"), (999, "ok"), (401, "blocked"), (403, "blocked")])
def test_a_rate_limit_hides_nothing_but_a_login_does(status, verdict, crawled, server, connect):
    server.pages["http://a.test/1"] = Reply(status=status, headers={"Retry-After": "0"})
    sql = "SELECT verdict FROM page WHERE url = 'a.test/1'"
    assert connect(max_age=0).execute(sql).fetchall() == [("blocked",)]
    assert connect(offline=True).execute(sql).fetchall() == [(verdict,)]


def test_an_error_does_not_bring_back_a_page_that_was_gone(crawled, server, connect):
    server.pages["http://a.test/1"] = [Reply(status=404), Reply(status=501)]
    for expected in ("gone", "error"):
        connect(max_age=0).execute("FETCH page(url = 'a.test/1')")
        sql = "SELECT verdict FROM page WHERE url LIKE '%/1'"
        assert connect(offline=True).execute(sql).fetchall() == [(expected,)]


def test_crawling_a_site_that_is_down_fails_aloud(cli, monkeypatch):
    monkeypatch.delenv("SQUEAL_PROXY")
    with Server({"/": '<a href="1">one</a>', "/1": Reply("one", headers={"Connection": "close"})}) as site:
        assert cli("crawl", site.url)[0] == 0
    status, _, err = cli("crawl", site.url, "--max-age", "0")
    assert (status, "no seed could be fetched" in err, "connection refused" in err) == (3, True, True)
    assert cli("query", "--offline", LINKS)[1] == f"source_url,dest_url\n{site.url}/,{site.url}/1\n"


def test_a_crawl_that_loses_its_site_fails_aloud_and_goes_on_later(cli, monkeypatch):
    monkeypatch.delenv("SQUEAL_PROXY")
    closing = {"Connection": "close"}
    pages = {f"/{number}": Reply(f'<a href="{number + 1}">next</a>', headers=closing) for number in range(4)}
    with Server(dict(pages)) as site:

        def last_answer(handler):
            site.__exit__()
            return pages["/1"]

        site.pages["/1"] = last_answer
        status, _, err = cli("crawl", f"{site.url}/0", "--no-sitemaps", "--per-host", "1")
    assert (status, "could no longer be reached (connection refused)" in err) == (3, True)
    with Server(pages, port=site.port) as site:
        assert cli("crawl", f"{site.url}/0", "--no-sitemaps")[0] == 0
    assert site.requested == ["/2", "/3", "/4"]


def test_a_resolver_that_fails_in_the_middle_of_a_run(server, tmp_path, monkeypatch):
    working = True

    async def look_up(name):
        if not working:
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return ["127.0.0.1"]

    def break_resolver(handler):
        nonlocal working
        working = False
        return f'<a href="http://b.test:{server.port}/">b</a> <a href="http://c.test:{server.port}/">c</a>'

    server.pages["/"] = break_resolver
    monkeypatch.setattr("squeal.net.client.Names", lambda _, *rest: Names(look_up, *rest))
    with squeal.connect(tmp_path / "web.db", delay=0, allow_private=True) as web:
        sql = "SELECT verdict FROM link JOIN page ON url = dest_url WHERE source_url = ?"
        assert web.execute(sql, [f"http://a.test:{server.port}/"]).fetchall() == [("error",)] * 2


def test_a_second_crawl_says_that_all_was_fresh(crawled, cli):
    status, _, err = cli("crawl", "a.test")
    assert (status, "fresh" in err, "--max-age 0" in err) == (0, True, True)
    assert "fresh" not in cli("crawl", "a.test", "--max-age", "0")[2]


@pytest.mark.parametrize(("windows_later", "counts"), [(-2, False), (-0.5, True), (0.5, True), (2, False)])
def test_only_an_answer_near_a_silence_shows_that_the_network_was_up(windows_later, counts):
    unanswered = UnansweredVisits()
    unanswered.held.append(Visit("http://a.test/", "http://a.test/", 0, "error"))
    unanswered.note_answer("http://b.test/", int(windows_later * WITNESS_WINDOW))
    assert bool(unanswered.release_witnessed()) == counts


def test_reading_the_past_takes_steps_in_proportion_to_the_history(tmp_path):
    def steps(versions):
        store, url, taken = Store(tmp_path / str(versions)), "http://a.test/", []
        Writer(store).write([Visit(url, url, at, "ok", 200 + at % 2) for at in range(versions)])
        store.db.set_progress_handler(lambda: bool(taken.append(1)), 10)
        assert visits.count_pages(store, versions // 2) == 1
        store.close()
        return len(taken)

    assert steps(400) < 5 * steps(100)
