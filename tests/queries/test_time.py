"""Freshness, versions, and reading the past."""

import time

import pytest

import squeal
from tests.server import Reply, redirect

URL = "http://a.test/"


def ask(web, columns="title"):
    return web.execute(f"SELECT {columns} FROM page WHERE url = ?", [URL]).fetchone()


def test_a_fresh_page_is_reused_by_any_connection(server, connect):
    server.pages[URL] = ["<title>1</title>", "<title>2</title>"]
    assert (ask(connect()), ask(connect()), ask(connect(max_age=0))) == (("1",), ("1",), ("2",))


def test_304_keeps_the_body_and_makes_it_fresh(server, connect):
    server.pages[URL] = [Reply("<title>1</title>", headers={"ETag": '"v1"'}), Reply(status=304)]
    first_seen, first_checked = ask(connect(), "fetched_at, checked_at")
    time.sleep(0.005)
    title, status, seen, checked = ask(connect(max_age=0), "title, status, fetched_at, checked_at")
    assert (title, status, seen) == ("1", 200, first_seen)
    assert checked > first_checked
    assert server.log[-1].headers["If-None-Match"] == '"v1"'


def test_a_failure_is_retried_by_the_next_statement_and_the_old_copy_survives(server, connect):
    server.pages[URL] = ["<title>1</title>", Reply(status=403), "<title>1</title>"]
    web = connect()
    (first_seen,) = ask(web, "fetched_at")
    assert ask(connect(max_age=0), "verdict, title") == ("blocked", None)
    assert web.execute("SELECT title FROM page_version").fetchall() == [("1",)]
    assert ask(web, "title, fetched_at") == ("1", first_seen)
    assert web.execute("SELECT count(*) FROM page_version").fetchall() == [(1,)]


def test_503_then_200_is_one_good_row(server, web):
    server.pages[URL] = [Reply(status=503), "<title>1</title>"]
    assert ask(web) == ("1",)


def test_gone_is_remembered_and_too_big_only_for_the_same_limit(server, connect):
    server.pages["http://a.test/big"] = "x" * 500
    sql = "SELECT verdict FROM page WHERE url IN ('a.test', 'a.test/big') ORDER BY url"
    for _ in range(2):
        assert connect(maxpage=100).execute(sql).fetchall() == [("gone",), ("too_big",)]
    assert len(server.requested) == 2
    assert connect().execute(sql).fetchall() == [("gone",), ("ok",)]


def test_as_of_reads_pages_links_and_versions_as_they_were(server, connect):
    server.pages[URL] = ['<title>1</title><a href="old">x</a>', '<title>2</title><a href="new">x</a>']
    web = connect(max_age=0)
    then = web.execute("SELECT fetched_at FROM page JOIN link ON source_url = url WHERE url = 'a.test'").fetchone()[0]
    time.sleep(0.005)
    ask(web)
    web.execute("CREATE TABLE later AS SELECT 1")
    past = connect(as_of=then)
    assert ask(past) == ("1",)
    assert past.execute("SELECT dest_url FROM link").fetchall() == [(f"{URL}old",)]
    assert past.execute("SELECT count(*) FROM link WHERE dest_url = 'a.test/new'").fetchall() == [(0,)]
    assert past.execute("SELECT title FROM page_version, later").fetchall() == [("1",)]
    assert web.execute("SELECT title FROM page_version ORDER BY fetched_at").fetchall() == [("1",), ("2",)]
    with pytest.raises(squeal.PartialAnswer, match="as-of"):
        ask(connect(as_of="2001-01-01"))
    assert len(server.requested) == 2


def test_offline_uses_any_age_and_skips_the_rest(server, connect):
    server.pages[URL] = "<title>1</title>"
    ask(connect())
    server.log.clear()
    with pytest.raises(squeal.PartialAnswer, match="offline") as caught:
        connect(offline=True, max_age=0).execute("SELECT title, verdict FROM page WHERE url IN ('a.test', 'b.test')")
    assert set(caught.value.rows) == {("1", "ok"), (None, "skipped")}
    assert server.log == []


def test_equal_bodies_are_stored_once(server, web):
    server.pages.update({f"{URL}1": "same", f"{URL}2": "same"})
    web.execute("SELECT 1 FROM page WHERE url IN ('a.test/1', 'a.test/2')")
    assert web.execute("SELECT count(*) FROM squeal_body").fetchall() == [(1,)]


def test_a_redirect_to_a_stored_page_is_no_fresher_than_that_page(server, web):
    server.pages.update({URL: "<title>1</title>", f"{URL}go": redirect("/")})
    (checked,) = ask(web, "checked_at")
    time.sleep(0.005)
    assert web.execute("SELECT checked_at FROM page WHERE url = 'a.test/go'").fetchall() == [(checked,)]


def test_a_clock_that_was_put_back_does_not_freeze_a_page(server, connect, monkeypatch):
    server.pages[URL] = ["<title>1</title>", "<title>2</title>"]
    with monkeypatch.context() as patch:
        ahead = time.time_ns() + 3600 * 10**9
        patch.setattr(time, "time_ns", lambda: ahead)
        ask(connect())
    assert ask(connect(max_age=0)) == ask(connect()) == ("2",)
