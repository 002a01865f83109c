"""What `page`, `redirect` and `resource` say about ordinary and awkward sites."""

import gzip
import hashlib
import json
import socket
import time

import pytest

from tests.server import Reply, redirect

A = "http://a.test"


def page(web, columns, url=f"{A}/"):
    return web.execute(f"SELECT {columns} FROM page WHERE url = ?", [url]).fetchone()


def test_columns_of_a_good_page(server, web):
    html = '<html lang="en"><title> Tea\n time </title><link rel="canonical" href="/tea"><h1>Café</h1><p>Hot'
    server.pages[f"{A}/"] = Reply(html, headers={"X-Robots-Tag": "otherbot: nofollow, squeal: noindex"})
    cursor = web.execute("SELECT * FROM page p WHERE url = 'a.test' AND p.when = fetched_at")
    row = dict(zip([column[0] for column in cursor.description], cursor.fetchone(), strict=True))
    expected = {
        "url": f"{A}/",
        "final_url": f"{A}/",
        "status": 200,
        "verdict": "ok",
        "error": None,
        "content_type": "text/html",
        "title": "Tea time",
        "contents": html,
        "bytes": len(html.encode()),
        "md5": hashlib.md5(html.encode()).hexdigest(),
        "canonical_url": f"{A}/tea",
        "noindex": 1,
        "needs_javascript": 0,
        "lang": "en",
        "valid": "y",
    }
    assert {name: row[name] for name in expected} == expected
    assert "Café\nHot" in row["text"]
    assert "# Café" in row["markdown"]
    assert json.loads(row["headers"])["content-type"] == "text/html; charset=utf-8"
    assert page(web, "fetched_at > datetime('now', '-1 minute')") == (1,)


def test_a_binary_body_has_a_size_and_no_text(server, web):
    server.pages[f"{A}/"] = Reply(b"\x89PNG\r\n\x1a\n\0\0", headers={"Content-Type": "image/png"})
    assert page(web, "verdict, bytes, contents, text") == ("ok", 10, None, None)


def test_one_dead_host_costs_one_row(server, connect):
    server.pages.update({"/1": "one", "/3": "three"})
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        urls = [f"{server.url}/1", f"http://127.0.0.1:{unused.getsockname()[1]}/2", f"{server.url}/3"]
        sql = "SELECT status, verdict, error FROM json_each(?) JOIN page ON url = value ORDER BY key"
        first, second, third = connect(proxy=None).execute(sql, [json.dumps(urls)])
    assert first == third == (200, "ok", None)
    assert second[:2] == (None, "error")
    assert "refused" in second[2]


@pytest.mark.parametrize(
    ("reply", "status", "verdict", "valid"),
    [
        (Reply('<a href="x">x</a>', 404), 404, "gone", "n"),
        (Reply("no", 403), 403, "blocked", "n"),
        (Reply("<title>Just a moment...</title>Checking your browser<script>x()</script>", 503), 503, "blocked", "n"),
        (Reply("x" * 5000), 200, "too_big", "b"),
        (Reply(status=304), 304, "error", "n"),
        (redirect("/"), 302, "error", "n"),
        (redirect("mailto:x@a.test"), None, "refused", "n"),
    ],
)
def test_a_failure_has_a_reason_and_no_content(reply, status, verdict, valid, server, connect):
    server.pages[f"{A}/"] = reply
    web = connect(maxpage=1000)
    assert page(web, "status, verdict, valid, error > ''") == (status, verdict, valid, 1)
    assert page(web, "coalesce(title, text, contents, bytes, md5)") == (None,)
    assert web.execute("SELECT * FROM link WHERE source_url = 'a.test'").fetchall() == []


def drip(handler):
    handler.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 900\r\n\r\n")
    for _ in range(900):
        handler.wfile.write(b"x")
        time.sleep(0.05)


def endless(handler):
    handler.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
    for _ in range(100_000):
        handler.wfile.write(b"x" * 65536)


def test_bad_servers_cost_one_row_each(server, connect):
    server.pages.update(
        {
            f"{A}/bomb": Reply(gzip.compress(bytes(50_000_000), 1), headers={"Content-Encoding": "gzip"}),
            f"{A}/drip": drip,
            f"{A}/endless": endless,
            f"{A}/fine": "fine",
            f"{A}/loop": redirect("/loop2"),
            f"{A}/loop2": redirect("/loop"),
            f"{A}/onward": lambda handler: redirect(handler.path + "x" if "?" in handler.path else "?x"),
        }
    )
    names = json.dumps(["bomb", "drip", "endless", "fine", "loop", "onward"])
    sql = "SELECT verdict, error FROM json_each(?) JOIN page ON url = 'a.test/' || value ORDER BY key"
    verdicts, errors = zip(*connect(timeout=1.5, maxpage="1MB").execute(sql, [names]), strict=True)
    assert verdicts == ("too_big", "error", "too_big", "ok", "error", "error")
    assert errors[4:] == ("redirect loop", "more than 20 redirects")


def test_large_pages_are_parsed_by_a_worker_with_the_same_result(server, web):
    server.pages[f"{A}/"] = "".join(f'<p><a href="/{number}">link {number}</a>' for number in range(12_000))
    sql = "SELECT count(*), max(position), max(anchor) FROM link WHERE source_url = 'a.test'"
    assert web.execute(sql).fetchall() == [(12_000, 12_000, "link 9999")]


@pytest.mark.parametrize("value", ["mailto:x@a.test", "not a url", "", "/relative", "file:///etc/passwd", 7])
def test_what_cannot_be_fetched_is_refused_and_not_stored(value, server, web):
    assert page(web, "verdict", value) == ("refused",)
    assert web.execute("SELECT count(*) FROM page").fetchall() == [(0,)]
    assert server.log == []


def test_links_are_relative_to_where_the_redirect_landed(server, web):
    server.pages.update({f"{A}/guide": redirect("/guide/", 301), f"{A}/guide/": '<a href="setup">set up</a>'})
    sql = "SELECT source_url, final_source_url, dest_url FROM link WHERE source_url = 'a.test/guide'"
    assert web.execute(sql).fetchall() == [(f"{A}/guide", f"{A}/guide/", f"{A}/guide/setup")]
    assert page(web, "status", f"{A}/guide/") == (200,)
    assert server.requested == [f"{A}/guide", f"{A}/guide/"]
    for unbound_or_backwards in ("1", "dest_url = 'a.test/guide/setup'"):
        assert web.execute(f"SELECT source_url FROM link WHERE {unbound_or_backwards}").fetchall() == [(f"{A}/guide/",)]


def test_meta_refresh_is_a_hop_except_inside_noscript(server, web):
    refresh = '<meta content="0; URL=/new" http-equiv="Refresh">'
    server.pages.update(
        {
            f"{A}/": redirect("/old"),
            f"{A}/old": refresh,
            f"{A}/new": "<title>New</title>",
            f"{A}/article": f"<title>Article</title><noscript>{refresh}</noscript><p>All of it",
        }
    )
    hops = web.execute("SELECT hop, from_url, status, to_url FROM redirect WHERE url = 'a.test'").fetchall()
    assert hops == [(1, f"{A}/", 302, f"{A}/old"), (2, f"{A}/old", 200, f"{A}/new")]
    assert (page(web, "title"), page(web, "title", f"{A}/article")) == (("New",), ("Article",))


def test_cookies_last_for_one_redirect_chain(server, web):
    def gate(handler):
        return "<title>In</title>" if handler.headers.get("Cookie") == "ok=1" else redirect("/consent?" + handler.path)

    def consent(handler):
        return redirect(handler.path.partition("?")[2], **{"Set-Cookie": "ok=1; Path=/"})

    server.pages.update({f"{A}/1": gate, f"{A}/2": gate, f"{A}/consent": consent, f"{A}/plain": "plain"})
    assert web.execute("SELECT title FROM page WHERE url IN ('a.test/1', 'a.test/2')").fetchall() == [("In",)] * 2
    page(web, "title", f"{A}/plain")
    assert "Cookie" not in server.log[-1].headers


def test_paths_keep_their_case_and_hosts_do_not(server, web):
    web.execute("SELECT 1 FROM page WHERE url IN ('a.test/v/aB3', 'a.test/v/Ab3', 'HTTP://A.TEST:80/v/aB3')")
    assert sorted(server.requested) == [f"{A}/v/Ab3", f"{A}/v/aB3"]


def test_resources_are_listed_and_not_fetched(server, web):
    server.pages[f"{A}/"] = """<link rel="dns-prefetch" href="//cdn.test"><meta content="Bakery.org">
        <script src="s.js"></script><img srcset="/i/w_80,h_80/cat.png 1x, /i/cat@2x.png 2x">"""
    assert web.execute("SELECT kind, url FROM resource WHERE source_url = 'a.test'").fetchall() == [
        ("script", f"{A}/s.js"),
        ("image", f"{A}/i/w_80,h_80/cat.png"),
        ("image", f"{A}/i/cat@2x.png"),
    ]
    assert server.requested == [f"{A}/"]


def test_robots_txt_is_obeyed_and_kept_between_connections(server, connect):
    server.pages.update(
        {f"{A}/robots.txt": "User-agent: *\nDisallow: /shop/\nAllow: /shop/help", f"{A}/shop/help": "x"}
    )
    assert page(connect(), "verdict", f"{A}/shop/cart") == ("disallowed",)
    assert page(connect(), "verdict", f"{A}/shop/help") == ("ok",)
    assert [request.target for request in server.log] == [f"{A}/robots.txt", f"{A}/shop/help"]


def test_a_page_that_breaks_the_parser_is_one_row(server, web, monkeypatch):
    server.pages[f"{A}/"] = "odd"
    monkeypatch.setattr("squeal.pages.content.read_response", lambda *arguments: 1 / 0)
    assert page(web, "verdict, error LIKE '%ZeroDivisionError%'") == ("error", 1)


def test_the_body_of_a_4xx_reply_can_be_read(server, web, connect):
    message = '{"error": "page must be\n a number"}'
    server.pages |= {
        "http://a.test/api": Reply(message, 422, {"Content-Type": "application/problem+json"}),
        "http://a.test/old": redirect("/api"),
        "http://a.test/form": Reply("<p>Café closed", 400),
    }
    sql = "SELECT url, status, contents FROM error_body WHERE url IN ('a.test/old', 'a.test/form', 'a.test/none')"
    expected = [("http://a.test/form", 400, "<p>Café closed"), ("http://a.test/old", 422, message)]
    assert sorted(web.execute(sql)) == sorted(connect(offline=True).execute(sql)) == expected
    ((error, contents),) = web.execute("SELECT error, contents FROM page WHERE url = 'a.test/api'")
    assert (error.endswith(': {"error": "page must be a number"}'), contents) == (True, None)
