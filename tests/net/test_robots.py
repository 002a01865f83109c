import gzip

import pytest

from squeal.net import robots
from tests.net.harness import Cache, Resolver, closed_port, raw
from tests.server import Reply, Server, redirect

NO_SECRETS = "User-agent: *\nDisallow: /secret\n"


def allows(text, path="/", agent="Squeal/1.0 (squ; other)"):
    return robots.Rules(robots.decode(text.encode()), agent).allows(f"http://a.test{path}")


def test_wildcards_and_precedence():
    text = "User-agent: *\nDisallow: /*/print/\nDisallow: /shop/\nAllow: /shop/help\nDisallow: /?"
    assert not any(allows(text, path) for path in ("/news/print/1", "/shop/cart", "/?q=1"))
    assert all(allows(text, path) for path in ("/shop/help", "/about", "/"))


@pytest.mark.parametrize("name", ["Squeal", "sQUEAL", "Squeal/2.0", "Squeal bot", "*", "* # all"])
def test_groups_that_apply(name):
    assert not allows(f"User-agent: {name}\nDisallow: /")


@pytest.mark.parametrize("name", ["squ", "Squealer", "Squeal-News", "not Squeal", "other", "us", "*bot", ""])
def test_groups_that_do_not(name):
    assert allows(f"User-agent: {name}\nDisallow: /")


@pytest.mark.parametrize(
    ("text", "allowed"),
    [
        ("User-agent: *\nDisallow: /\nUser-agent: Squeal\nDisallow:", True),
        ("User-agent: Squeal\nAllow: /a\nUser-agent: b\nDisallow: /", True),
        ("User-agent: Squeal\nAllow: /a\nUser-agent: b\nAllow: /\nUser-agent: Squeal\nDisallow: /", False),
        ("User-agent: Squeal\nUser-agent: b\nDisallow: /", False),
        ("User-agent: Squeal\nContent-Signal: search=yes\nUser-agent: b\nDisallow: /", False),
        ("User-agent: *\n# note\u2028Disallow: /", True),
        ("\ufeffUser-agent: *\rDisallow: /", False),
        ("useragent *\r\ndissallow: /", False),
        ("<html><body>Not found</body></html>", True),
    ],
)
def test_reading(text, allowed):
    assert allows(text) == allowed


def test_a_damaged_byte_order_mark():
    assert robots.decode(b"\xef\xbb" + NO_SECRETS.encode()) == NO_SECRETS


def test_fetched_once_and_cached(fetcher, server):
    server.pages.update({"/robots.txt": NO_SECRETS, "/": "hi"})
    client = fetcher(per_host=8)
    *_, secret = client.get_all([*(f"{server.url}/?{n}" for n in range(20)), f"{server.url}/secret"])
    assert (secret.verdict, secret.status, secret.requested) == ("disallowed", None, False)
    assert client.cache == {server.url: NO_SECRETS}
    assert fetcher(cache=client.cache).get(f"{server.url}/secret").verdict == "disallowed"
    assert len(server.log) == 21


@pytest.mark.parametrize("status", [400, 401, 403, 404, 451])
def test_a_4xx_allows_everything(fetcher, server, status):
    server.pages.update({"/robots.txt": Reply(NO_SECRETS, status), "/secret": "hi"})
    client = fetcher()
    assert client.get(f"{server.url}/secret").body == b"hi"
    assert client.cache == {server.url: ""}


@pytest.mark.parametrize(
    ("page", "verdict", "reason"),
    [
        (
            Reply(status=503),
            "error",
            "robots.txt answered HTTP 503 Service Unavailable; the site is left alone",
        ),
        (Reply(status=429), "blocked", "robots.txt answered HTTP 429"),
        (Reply(wait=3), "error", "robots.txt: no response within 0.5 s; the site is left alone"),
        (
            raw(b"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n#"),
            "error",
            "robots.txt: the body was cut short",
        ),
        (raw(), "error", "the connection was dropped"),
    ],
)
def test_a_failure_holds_off_the_site_until_the_next_command(fetcher, server, page, verdict, reason):
    server.pages.update({"/robots.txt": page, "/": "hi"})
    client = fetcher(timeout=0.5)
    reply = client.get(f"{server.url}/")
    assert (reply.url, reply.verdict, reply.status, reply.requested) == (
        f"{server.url}/",
        verdict,
        None,
        False,
    )
    assert reply.error.startswith(reason)
    server.pages["/robots.txt"] = ""
    assert client.get(server.url).verdict == verdict
    assert (client.cache, server.requested) == ({}, [])
    client.client.begin()
    assert client.get(server.url).body == b"hi"


def test_redirects_are_followed_across_hosts(fetcher, server):
    with Server({"/robots.txt": NO_SECRETS}) as other:
        server.pages.update({f"/{n}": redirect(f"/{n + 1}") for n in range(4)})
        server.pages.update({"/robots.txt": redirect("/0"), "/4": redirect(f"{other.url}/robots.txt")})
        client = fetcher()
        assert client.get(f"{server.url}/secret").verdict == "disallowed"
        assert client.get(f"{other.url}/secret").verdict == "disallowed"
        assert len(other.log) == 1


@pytest.mark.parametrize("location", ["/robots.txt", "ftp://a.test/robots.txt", ""])
def test_redirects_that_lead_nowhere_allow_everything(fetcher, server, location):
    server.pages.update({"/robots.txt": redirect(location), "/": "hi"})
    client = fetcher()
    assert client.get(server.url).body == b"hi"
    assert client.cache == {}


def test_a_redirect_cannot_reach_a_private_address(fetcher, server):
    server.pages["/robots.txt"] = redirect(f"http://localhost:{server.port}/inside")
    reply = fetcher().get(server.url, may_be_private=lambda host: host == "127.0.0.1")
    assert (reply.verdict, server.requested) == ("refused", [])


def test_a_redirect_to_a_dead_name_does_not_make_the_site_gone(fetcher, server):
    server.pages["/robots.txt"] = redirect("http://dead.test/robots.txt")
    reply = fetcher(resolver=Resolver({"a.test": ["127.0.0.1"]})).get(f"http://a.test:{server.port}/")
    assert (reply.verdict, reply.error) == ("error", "robots.txt redirects to http://dead.test: no such host")


@pytest.mark.parametrize("compressed", [False, True])
def test_a_large_file_is_read_up_to_a_whole_line(fetcher, server, compressed):
    start = "User-agent: *\n" + "# padding\n" * 51_200 + "Disallow: /secret\n"
    body = (start.ljust(robots.MAX_BYTES - len("\nDisallow: /")) + "\nDisallow: /late\n" * 9999).encode()
    server.pages["/robots.txt"] = (
        Reply(gzip.compress(body), headers={"Content-Encoding": "gzip"}) if compressed else body
    )
    replies = fetcher(maxpage=1000).get_all([f"{server.url}/secret", f"{server.url}/open"])
    assert [reply.requested for reply in replies] == [False, True]


def test_robots_txt_itself_and_services_need_no_permission(fetcher, server):
    server.pages.update({"/robots.txt": "rules", "/api": "hi"})
    client = fetcher(cache=Cache({server.url: "User-agent: *\nDisallow: /"}))
    assert client.get(f"{server.url}/robots.txt").body == b"rules"
    assert client.get(f"{server.url}/api", obey_robots=False).body == b"hi"


def test_sitemaps(fetcher, server):
    lines = [
        "Sitemap: /a.xml",
        "User-agent: b",
        "sitemap: HTTP://B.test/b.xml",
        "Sitemap: /a.xml",
        "Sitemap: x:y",
    ]
    server.pages["/robots.txt"] = "\n".join(lines)
    client = fetcher()

    def sitemaps(url):
        return client.run(client.client.sitemaps(url, may_be_private=lambda host: True))

    assert sitemaps(f"{server.url}/deep/page") == [f"{server.url}/a.xml", "http://b.test/b.xml"]
    assert sitemaps(f"http://127.0.0.1:{closed_port()}/").verdict == "error"
    assert sitemaps("mailto:a@b.test").verdict == "refused"
