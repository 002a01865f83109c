import asyncio
import gzip
import os
import socket
import ssl
import struct
import time
from datetime import datetime

import pytest
import trustme

from squeal.net.cookies import Cookies
from tests.net.harness import closed_port, raw
from tests.server import Reply, Server, redirect

OK = b"HTTP/1.1 200 OK\r\nConnection: close\r\n"
CHUNKED = OK + b"Transfer-Encoding: chunked\r\n\r\n"


def fetch(fetcher, server, page, **settings):
    server.pages["/"] = page
    return fetcher(**settings).get(server.url)


@pytest.mark.parametrize(
    ("status", "verdict", "requests"),
    [
        *[(status, "ok", 1) for status in (200, 204, 304)],
        *[(status, "gone", 1) for status in (404, 410)],
        *[(status, "blocked", 1) for status in (401, 403, 451, 999)],
        (429, "blocked", 3),
        *[(status, "error", 1) for status in (206, 302, 400, 418, 501)],
        *[(status, "error", 3) for status in (408, 500, 502, 503, 504)],
    ],
)
def test_verdicts_and_retries(fetcher, server, status, verdict, requests):
    reply = fetch(fetcher, server, Reply(status=status))
    assert (reply.verdict, reply.status, reply.requested) == (verdict, status, True)
    assert reply.error is None if verdict == "ok" else reply.error.startswith(f"HTTP {status}")
    assert len(server.requested) == requests


@pytest.mark.parametrize("trouble", [Reply(status=503), raw(), raw(OK, b"Content-Length: 9\r\n\r\nhalf")])
def test_passing_trouble_is_retried(fetcher, server, trouble):
    reply = fetch(fetcher, server, [trouble, trouble, "at last"])
    assert (reply.verdict, reply.body) == ("ok", b"at last")


@pytest.mark.parametrize(
    "lengths", [b"Content-Length: 5\r\ncontent-length:5\r\n", b"Content-Length: 5, 5\r\n"], ids=["two", "listed"]
)
def test_a_repeated_length_is_accepted(fetcher, server, lengths):
    def in_two_packets(handler):
        handler.wfile.write(OK + lengths[:20])
        time.sleep(0.02)
        handler.wfile.write(lengths[20:] + b"\r\nhello")

    reply = fetch(fetcher, server, in_two_packets)
    assert (reply.verdict, reply.body, len(server.requested)) == ("ok", b"hello", 1)


def test_lengths_that_differ_are_an_error(fetcher, server):
    reply = fetch(fetcher, server, raw(OK, b"Content-Length: 5\r\nContent-Length: 4\r\n\r\nhello"))
    assert reply.error == "the response is not valid HTTP"


def test_a_body_without_a_length_is_whole_only_if_the_connection_is_closed_in_order(fetcher, server):
    def reset(handler):
        handler.wfile.write(OK + b"\r\nhalf")
        time.sleep(0.05)
        handler.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        os.close(handler.connection.detach())

    reply = fetch(fetcher, server, reset)
    assert (reply.verdict, reply.error) == ("error", "the body was cut short")
    assert fetch(fetcher, server, raw(OK, b"\r\nwhole")).body == b"whole"


@pytest.mark.parametrize(
    ("span", "verdict"), [("bytes 0-4/5", "ok"), ("bytes 0-4/50", "error"), ("bytes 0-4/*", "error")]
)
def test_a_part_that_nobody_asked_for_is_no_page(fetcher, server, span, verdict):
    assert fetch(fetcher, server, Reply("hello", 206, {"Content-Range": span})).verdict == verdict


@pytest.mark.parametrize(
    ("status", "header"),
    [
        (405, {"x-amzn-waf-action": "captcha"}),
        (202, {"x-amzn-waf-action": "challenge"}),
        (403, {"cf-mitigated": "challenge"}),
    ],
)
def test_a_challenge_that_a_header_announces_is_blocked(fetcher, server, status, header):
    reply = fetch(fetcher, server, Reply("", status, header))
    assert (reply.verdict, reply.error) == ("blocked", f"HTTP {status} with a check for robots in place of the page")


def test_one_dead_host_among_live_ones(fetcher, server):
    server.pages.update({"/a": "A", "/b": "B"})
    dead = f"http://127.0.0.1:{closed_port()}/"
    a, failed, b = fetcher().get_all([f"{server.url}/a", dead, f"{server.url}/b"])
    assert (a.body, b.body) == (b"A", b"B")
    assert (failed.url, failed.verdict, failed.status) == (dead, "error", None)
    assert failed.error == "connection refused"


def test_refusal_at_every_address_of_a_host(fetcher):
    assert fetcher().get(f"http://localhost:{closed_port()}/").error == "connection refused"


@pytest.mark.parametrize("target", ["/a%2fb/%7Ex?q=%41+b&r=[1]|2", "/v/aB3", "/x//y", "/%zz", "/?", "/a?b?"])
@pytest.mark.parametrize("proxied", [False, True])
def test_the_url_is_sent_as_normalised(fetcher, server, target, proxied):
    fetcher(proxy=server.url if proxied else None).get(server.url + target)
    assert server.requested == [server.url + target if proxied else target]


def test_request_headers(fetcher, server):
    client = fetcher(user_agent="Otter/2", contact="me@example.org")
    client.get(server.url, headers={"If-None-Match": '"v1"'})
    robots, page = (request.headers for request in server.log)
    assert robots["User-Agent"] == page["User-Agent"] == "Otter/2 (me@example.org)"
    assert page["Accept"].startswith("text/html")
    assert page["If-None-Match"] == '"v1"'
    assert "If-None-Match" not in robots


def test_a_header_cannot_add_another(fetcher, server):
    reply = fetcher().get(server.url, headers={"If-None-Match": "a\r\nX-Extra: b"})
    assert (reply.verdict, server.requested) == ("error", [])


def test_response_headers(fetcher, server):
    head = b"X-Two: a\r\nx-two: b\r\nSet-Cookie: s=1\r\nX-Old: caf\xe9\r\nX-New: caf\xc3\xa9\r\n\r\n"
    reply = fetch(fetcher, server, raw(OK, head))
    assert reply.headers == {"connection": "close", "x-two": "a, b", "x-old": "café", "x-new": "café"}


def test_large_headers_are_fine(fetcher, server):
    headers = {"Content-Security-Policy": "x" * 40_000, "Link": ["</a>"] * 300}
    assert fetch(fetcher, server, Reply("hi", headers=headers)).body == b"hi"


@pytest.mark.parametrize(
    ("location", "target"),
    [
        (b"../b#part", "{origin}/b"),
        (b"HTTP://Other.TEST:80/a b", "http://other.test/a%20b"),
        (b"/caf\xc3\xa9", "{origin}/caf%C3%A9"),
        (b"/caf\xe9", "{origin}/caf%E9"),
        (b"/first\r\nLocation: /second", "{origin}/first"),
        (b"mailto:a@example.org", "mailto:a@example.org"),
        (b"http://[bad", None),
        (b"", None),
    ],
)
def test_a_redirect_is_reported_and_not_followed(fetcher, server, location, target):
    reply = fetch(fetcher, server, raw(b"HTTP/1.1 301 Moved\r\nLocation: ", location, b"\r\n\r\n"))
    assert reply.location == (target and target.format(origin=server.url))
    assert (reply.verdict, reply.status, server.requested) == ("ok" if target else "error", 301, ["/"])


@pytest.mark.parametrize(
    ("pieces", "reason", "requests"),
    [
        ([], "the connection was dropped", 3),
        ([b"HTTP/1.1 200 OK\r\nContent-"], "the connection was dropped", 3),
        ([OK, b"Content-Length: 100\r\n\r\nshort"], "the body was cut short", 3),
        ([CHUNKED, b"5\r\nhello\r\n"], "the body was cut short", 3),
        ([CHUNKED + b"zz\r\nhello\r\n"], "the response is not valid HTTP", 1),
        ([b"SSH-2.0-OpenSSH\r\n\x00\xff"], "the response is not valid HTTP", 1),
        ([OK, b"Content-Length: -1\r\n\r\n"], "the response is not valid HTTP", 1),
        ([OK, b"X: ", b"x" * 100_000, b"\r\n\r\n"], "the response's headers are too large", 1),
        ([OK, b"X: y\r\n" * 1000, b"\r\n"], "the response's headers are too large", 1),
        ([OK, (b"X: " + b"x" * 60_000 + b"\r\n") * 5, b"\r\n"], "the response's headers are too large", 1),
        ([OK, b"Content-Encoding: gzip\r\n\r\nplain text"], "the body is not valid gzip", 1),
        ([b"HTTP/1.1 101 Switching\r\nUpgrade: x\r\nConnection: upgrade\r\n\r\n"], "HTTP 101", 1),
    ],
)
def test_broken_responses(fetcher, server, pieces, reason, requests):
    reply = fetch(fetcher, server, raw(*pieces))
    assert (reply.verdict, reply.body, len(server.requested)) == ("error", b"", requests)
    assert reply.error.startswith(reason)


def test_a_bad_chunk_after_good_ones(fetcher, server):
    def page(handler):
        handler.wfile.write(CHUNKED + b"5\r\nhello\r\n")
        time.sleep(0.1)
        handler.wfile.write(b"zz\r\nhello\r\n")
        handler.rfile.read()

    reply = fetch(fetcher, server, page)
    assert (reply.verdict, reply.body) == ("error", b"")
    assert reply.error == "the response is not valid HTTP"


def endless(head, piece, wait=0.0):
    def page(handler):
        handler.wfile.write(head)
        while True:
            handler.wfile.write(piece)
            time.sleep(wait)

    return page


@pytest.mark.parametrize(
    ("page", "reason"),
    [
        (Reply(wait=2), "no response within 0.3 s"),
        (endless(OK + b"X: ", b"x", 0.02), "no response within 0.3 s"),
        (endless(b"", b"HTTP/1.1 103 Early Hints\r\n\r\n", 0.02), "no response within 0.3 s"),
        (endless(OK + b"\r\n", b"x", 0.02), "no complete response within 0.3 s"),
    ],
)
def test_the_timeout_covers_a_whole_response(fetcher, server, page, reason):
    server.pages["/"] = page
    reply = fetcher(timeout=0.3).get(server.url, obey_robots=False)
    assert (reply.verdict, reply.error, server.requested) == ("error", reason, ["/"])


def test_the_timeout_does_not_count_the_queue(fetcher, server):
    server.pages["/"] = Reply(wait=0.15)
    replies = fetcher(timeout=1, concurrency=1).get_all(f"{server.url}/?{n}" for n in range(8))
    assert {reply.verdict for reply in replies} == {"ok"}


@pytest.mark.parametrize(
    "page",
    [
        "x" * 1001,
        endless(OK + b"Content-Length: 5000\r\n\r\n", b"", 5),
        endless(OK + b"\r\n", b"x" * 500),
        Reply(gzip.compress(b"x" * 1001), headers={"Content-Encoding": "gzip"}),
    ],
    ids=["plain", "declared", "endless", "compressed"],
)
def test_too_big(fetcher, server, page):
    reply = fetch(fetcher, server, page, maxpage=1000)
    assert (reply.verdict, reply.status, reply.body) == ("too_big", 200, b"")


def test_exactly_maxpage(fetcher, server):
    assert len(fetch(fetcher, server, "x" * 1000, maxpage=1000).body) == 1000


@pytest.mark.parametrize("status", [307, 403, 404, 422, 500, 503])
def test_the_start_of_a_possible_bot_wall_is_kept(fetcher, server, status):
    page = Reply(gzip.compress(b"x" * 100_000), status, {"Content-Encoding": "gzip"})
    reply = fetch(fetcher, server, page, maxpage=1000)
    assert (reply.status, reply.body) == (status, b"x" * 64_000)


def test_a_broken_body_does_not_hide_the_status(fetcher, server):
    assert fetch(fetcher, server, raw(b"HTTP/1.1 404 No\r\nContent-Length: 9\r\n\r\nhalf")).verdict == "gone"


def test_one_connection_serves_pages_redirects_and_failures(fetcher, server):
    ports = set()

    def noting_port(page):
        return lambda handler: ports.add(handler.client_address[1]) or page

    pages = {"/a": "A", "/b": redirect("/a"), "/c": Reply("No", 404), "/d": "D"}
    server.pages.update({path: noting_port(page) for path, page in pages.items()})
    fetcher(per_host=1).get_all(server.url + path for path in pages)
    assert len(ports) == 1


def test_cookies_stay_within_their_chain(fetcher, server):
    server.pages["/set"] = redirect("/", **{"Set-Cookie": ["a=x/y=; Path=/", "b=2; Path=/other", "c=3; Secure"]})
    client, cookies = fetcher(), Cookies()
    client.get(f"{server.url}/set", cookies=cookies)
    client.get(server.url, cookies=cookies)
    client.get(server.url, cookies=Cookies())
    assert [request.headers.get("Cookie") for request in server.log[-2:]] == ["a=x/y=", None]


def test_cookie_domains():
    async def check():
        cookies = Cookies()
        cookies.receive("http://www.a.test/", ["wide=1; Domain=a.test", "own=2", "x=3; Domain=b.test", "\udce9;="])
        assert set(cookies.header_for("http://www.a.test/").split("; ")) == {"wide=1", "own=2"}
        assert cookies.header_for("http://shop.a.test/") == "wide=1"
        assert cookies.header_for("http://b.test/") == cookies.header_for("mailto:x") == ""

    asyncio.run(check())


@pytest.fixture
def authority(tmp_path, monkeypatch):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    return authority


@pytest.mark.parametrize(
    ("issue", "reason"),
    [
        (lambda ca: ca.issue_cert("127.0.0.1"), None),
        (lambda ca: ca.issue_cert("127.0.0.1", not_after=datetime(2020, 1, 1)), "certificate has expired"),
        (lambda ca: ca.issue_cert("other.test"), "certificate is not valid for '127.0.0.1'"),
        (lambda ca: trustme.CA().issue_cert("127.0.0.1"), "unable to get local issuer certificate"),
    ],
)
def test_certificates(fetcher, authority, issue, reason):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    issue(authority).configure_cert(context)
    with Server({"/": "secret"}, tls=context) as server:
        reply = fetcher().get(server.url)
    if reason:
        assert (reply.verdict, reply.status) == ("error", None)
        assert reply.error.endswith(reason)
    else:
        assert reply.body == b"secret"


def test_an_authority_that_only_the_system_lists_is_trusted(fetcher, tmp_path, monkeypatch):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "system.crt")
    monkeypatch.setattr("squeal.net.tls._BUNDLES", [tmp_path / "absent.crt", tmp_path / "system.crt"])
    with Server({"/": "secret"}, tls=context) as server:
        assert fetcher().get(server.url).body == b"secret"


@pytest.mark.parametrize(
    ("contents", "why"), [(None, "No such file or directory"), ("x", "it holds no PEM certificate")]
)
def test_a_bad_file_of_certificates_is_named(fetcher, tmp_path, monkeypatch, contents, why):
    if contents:
        (tmp_path / "ca.pem").write_text(contents)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    error = fetcher().get(f"https://127.0.0.1:{closed_port()}/").error
    assert error == f"SSL_CERT_FILE names {tmp_path / 'ca.pem'}, which cannot be used: {why}"


def test_https_to_a_plain_port(fetcher):
    async def answer_in_clear(reader, writer):
        await reader.read(1)
        writer.write(b"HTTP/1.1 400 Bad Request\r\n\r\n")
        await reader.read()
        writer.close()

    async def ask():
        async with await asyncio.start_server(answer_in_clear, "127.0.0.1", 0) as plain:
            return await client.request(f"https://127.0.0.1:{plain.sockets[0].getsockname()[1]}/")

    client = fetcher()
    assert client.run(ask()).error.startswith("TLS handshake failed: ")
