"""Where headers and cookies go, and where they do not."""

import time
from contextlib import closing
from dataclasses import replace

import pytest

import squeal
from squeal.connection import Connection
from squeal.net.replies import Fault
from squeal.net.replies import Reply as NetReply
from squeal.settings import load_settings
from tests.logins.harness import BEARER, SECRET, SESSION, fetch, for_members, got_secret
from tests.server import Answering, Reply, Server, redirect

FOLLOW = "SELECT p.verdict FROM link l JOIN page p ON p.url = l.dest_url WHERE l.source_url = ?"


def links(*urls):
    return "".join(f"<a href='{url}'>link</a>" for url in urls)


@pytest.fixture
def everywhere(server):
    server.pages = Answering({}, lambda url: "<title>Page</title>")
    return server.pages


@pytest.mark.parametrize(
    "given", [f"X-A: {SECRET}\nX-B: 2", [f"X-A:{SECRET}", "X-B: 2"], {"X-A": SECRET, "X-B": 2}], ids=type
)
def test_headers_as_a_keyword(connect, server, everywhere, given):
    fetch(connect(send_header=given), "http://a.test/")
    assert (server.log[-1].headers["X-A"], server.log[-1].headers["X-B"]) == (SECRET, "2")


def test_headers_as_flags_and_as_a_variable(cli, server, everywhere, monkeypatch):
    sql = "SELECT title FROM page WHERE url = 'http://a.test/'"
    cli("--send-header", "X-A: 1", "query", sql, "--send-header", "X-B: 2", "--send-header", "accept: text/x")
    assert {"X-A": "1", "X-B": "2", "accept": "text/x"}.items() <= server.log[-1].headers.items()
    assert "Accept" not in server.log[-1].headers
    monkeypatch.setenv("SQUEAL_SEND_HEADER", "X-C: 3\nX-D: a:b")
    cli("query", sql)
    assert {"X-C": "3", "X-D": "a:b"}.items() <= server.log[-1].headers.items()


def test_a_flags_header_goes_only_to_written_hosts(connect, server, everywhere):
    everywhere["http://a.test/"] = links("/own", "http://b.test/", "http://sub.a.test/", "http://a.test:81/")
    assert connect(send_header=BEARER).execute(FOLLOW, ["http://a.test/"]).fetchall() == [("ok",)] * 4
    assert got_secret(server) == ["http://a.test/", "http://a.test/own"]


def test_a_host_from_a_table_is_not_written_but_one_in_a_variable_is(connect, server, caplog):
    server.pages["http://a.test/"] = for_members("<title>In</title>")
    web = connect(send_header=BEARER)
    web.execute("CREATE TABLE t AS SELECT 'http://a.test/' AS url")
    assert web.execute("SELECT status FROM t JOIN page USING (url)").fetchall() == [(401,)]
    assert "only to the hosts that you wrote" in caplog.text
    web.execute("LET start = 'http://a.test/'")
    assert web.execute("SELECT title FROM page WHERE url = start").fetchall() == [("In",)]


def test_helpers_get_no_header_and_no_cookie(connect, server, cookie_file):
    server.pages["http://a.test/search"] = Reply('{"results": []}')
    settings = {"helpers": "searxng", "searxng_url": "http://a.test", "cookies": cookie_file(SESSION)}
    web = connect(send_header=BEARER, **settings)
    web.execute("SELECT url FROM rcontains WHERE value = 'otter' AND url <> 'http://a.test/'").fetchall()
    assert server.requested and not got_secret(server)


@pytest.mark.parametrize("target", ["http://b.test/", "http://www.a.test/", "http://a.test:81/"])
@pytest.mark.parametrize("way", ["flag", "cookies", "section"])
def test_nothing_crosses_a_redirect_to_another_origin(connect, server, everywhere, cookie_file, way, target):
    settings = {
        "flag": {"send_header": BEARER},
        "cookies": {"cookies": cookie_file(f".a.test TRUE / FALSE 0 session {SECRET}")},
        "section": {"sites": {"a.test": {"headers": BEARER}}},
    }
    everywhere["http://a.test/1"] = redirect(
        "/2", **{"Set-Cookie": f"session={SECRET}; Domain=a.test"} if way == "cookies" else {}
    )
    everywhere["http://a.test/2"] = redirect(target)
    everywhere[target] = redirect("http://a.test/back")
    connect(**settings[way]).execute("SELECT title FROM page WHERE url = 'http://a.test/1' AND url <> ?", [target])
    assert target in server.requested
    assert got_secret(server) == ["http://a.test/1", "http://a.test/2", "http://a.test/back"]


def test_a_page_that_a_redirect_reached_without_credentials_is_asked_again_with_them(connect, server, caplog):
    server.pages["http://a.test/"] = redirect("http://www.a.test/")
    server.pages["http://www.a.test/"] = for_members("<title>In</title>", "<title>Out</title>")
    web = connect(sites={"a.test": {"headers": BEARER}})
    assert [fetch(web, "http://a.test/"), fetch(web, "http://www.a.test/")] == ["Out", "In"]
    assert "write http://www.a.test itself" in caplog.text


def test_a_site_gets_its_own_cookies_after_a_redirect_from_another(connect, server, cookie_file):
    server.pages.update({"http://short.test/": redirect("http://a.test/"), "http://a.test/": for_members("<title>In")})
    assert fetch(connect(), "http://short.test/", "status") == 401
    assert fetch(connect(cookies=cookie_file(SESSION)), "http://short.test/") == "In"
    assert got_secret(server) == ["http://a.test/"]


class BothSchemes:
    """A transport for a host that is on ports 80 and 443, which a test cannot bind."""

    def __init__(self, redirects=(), https_fault=None):
        self.redirects, self.https_fault, self.got_secret = dict(redirects), https_fault, []

    async def send(self, request, on_connected):
        url = request.route.url
        if self.https_fault and url.startswith("https:"):
            return NetReply(url, "error", error="no connection", fault=self.https_fault)
        if SECRET in f"{request.headers}{request.cookies and request.cookies.header_for(url)}":
            self.got_secret.append(url)
        if url in self.redirects:
            return NetReply(url, "ok", 302, location=self.redirects[url])
        return NetReply(url, "ok", 200, {"content-type": "text/html"}, links("http://a.test/plain").encode())

    async def close(self):
        pass


@pytest.fixture(params=["flag", "cookies", "section"])
def over(request, server, tmp_path, cookie_file):
    """Runs a statement over a transport, and returns the URLs that got the secret."""
    given = {
        "flag": {"send_header": BEARER},
        "cookies": {"cookies": cookie_file(SESSION)},
        "section": {"sites": {"a.test": {"headers": BEARER}}},
    }
    settings = load_settings(db=tmp_path / "web.db", proxy=server.url, delay=0, **given[request.param])

    def run(transport, url, sql="SELECT title FROM page WHERE url = ?"):
        with closing(Connection(settings, lambda _: transport)) as web:
            web.execute(sql, [url]).fetchall()
        return transport.got_secret

    return run


def test_nothing_goes_from_https_to_http(over):
    hops = {"http://a.test/1": "https://a.test/2", "https://a.test/2": "http://a.test/3"}
    assert over(BothSchemes(hops), "http://a.test/1") == ["http://a.test/1", "https://a.test/2"]
    assert over(BothSchemes(), "https://a.test/", FOLLOW) == ["https://a.test/"]


def test_a_bare_host_is_asked_over_https_first(over, caplog):
    assert over(BothSchemes(), "a.test/1") == ["https://a.test/1"]
    for fault in set(Fault) - {Fault.PORT_CLOSED}:
        assert over(BothSchemes(https_fault=fault), f"a.test/{fault.name}") == []
    assert "not private" not in caplog.text
    assert over(BothSchemes(https_fault=Fault.PORT_CLOSED), "a.test/3") == ["http://a.test/3"]
    assert "not private" in caplog.text


def test_a_cookies_file_as_curl_and_extensions_write_it(connect, server, everywhere, tmp_path):
    later = int(time.time()) + 3600
    lines = [
        "# a comment, and no magic line",
        "",
        "#HttpOnly_a.test\tFALSE\t/\tFALSE\t0\thttp_only\t1",
        f'.a.test\tTRUE\t/\tFALSE\t{later}.5\twide\t"a b"',
        "a.test\tFALSE\t/\tFALSE\t\tno_expiry\tx=y",
        "a.test\tFALSE\t/\tFALSE\t0\tempty\t",
        "a.test\tFALSE\t/docs\tFALSE\t0\tdocs\t1",
        "a.test\tFALSE\t/\tTRUE\t0\tsecure\t1",
        "a.test\tFALSE\t/\tFALSE\t1\told\t1",
        ".test\tTRUE\t/\tFALSE\t0\tsuffix\t1",
        "localhost:81\tFALSE\t/\tFALSE\t0\tlocal\t1",
        "odd.test\tFALSE\t/\tFALSE\t0\ttwo words\t1",
        "odd.test\tFALSE\t/\tFALSE\t0\t\tnameless",
        "odd.test\tFALSE\t/a folder\tFALSE\t0\t\t",
        "odd.test  FALSE  /  FALSE  0  pasted  1",
    ]
    (tmp_path / "c.txt").write_bytes("\r\n".join(lines).encode("utf-8-sig"))
    web = connect(cookies=tmp_path / "c.txt")

    def sent_to(url):
        fetch(web, url)
        return server.log[-1].headers.get("Cookie")

    assert sent_to("http://a.test/docs/1") == 'docs=1; http_only=1; no_expiry=x=y; empty=; wide="a b"'
    assert "docs" not in sent_to("http://a.test/docs2")
    assert sent_to("http://sub.a.test/") == 'wide="a b"'
    assert sent_to("http://localhost:81/") == "local=1"
    assert sent_to("http://odd.test/") == "two words=1; nameless; pasted=1"
    assert sent_to("http://nota.test/") is None


def test_renewed_cookies_last_for_the_connection_and_are_not_written(connect, server, everywhere, cookie_file):
    path = cookie_file("a.test FALSE / FALSE 0 session one")
    everywhere["http://a.test/1"] = Reply(headers={"Set-Cookie": ["session=two", "csrf=x"]})
    everywhere["http://b.test/1"] = Reply(headers={"Set-Cookie": "tracker=1"})
    web = connect(cookies=path, send_header="Cookie: own=1")
    for url in ("a.test/1", "b.test/1", "a.test/2", "b.test/2", "a.test/1"):
        fetch(web, f"http://{url}")
    cookies = [request.headers["Cookie"] for request in server.log if not request.target.endswith(".txt")]
    assert cookies == ["own=1; session=one", "own=1", "own=1; session=two; csrf=x", "own=1"]
    assert "two" not in path.read_text()


def test_a_redirect_to_the_same_url_with_a_renewed_cookie_is_no_loop(connect, server, cookie_file):
    server.pages["http://a.test/"] = for_members("<title>In", redirect("/", **{"Set-Cookie": f"session={SECRET}"}))
    assert fetch(connect(cookies=cookie_file("a.test FALSE / FALSE 0 session old")), "http://a.test/") == "In"


def test_sections_of_the_config_file(connect, server, everywhere, config, cookie_file, monkeypatch):
    config(f"""
        [sites."a.test"]
        headers = {{ Authorization = "Bearer ${{TOKEN}}", X-Team = "all" }}
        [sites."docs.a.test"]
        headers = ["X-Team: docs"]
        cookies = {{ session = "${{TOKEN}}" }}
        [sites."b.test:81"]
        cookies = '{cookie_file(f"b.test FALSE / FALSE 0 s {SECRET}", f"c.test FALSE / FALSE 0 s {SECRET}")}'
        [sites."https://d.test"]
        headers = "X-Key: ${{TOKEN}}"
        [sites."e.test"]
        headers = "X-Key: ${{MISSING}}"
    """)
    monkeypatch.setenv("TOKEN", SECRET)
    web = connect()
    for host in ("b.test", "b.test:81", "c.test", "d.test", "nota.test", "a.test", "docs.a.test"):
        fetch(web, f"http://{host}/")
    assert got_secret(server) == ["http://b.test:81/", "http://a.test/", "http://docs.a.test/"]
    assert {"X-Team": "docs", "Cookie": f"session={SECRET}"}.items() <= server.log[-1].headers.items()
    with pytest.raises(squeal.ProgrammingError, match=r'sites."e.test".* MISSING'):
        fetch(web, "http://e.test/")
    assert fetch(connect(offline=True, allow_partial=True), "http://e.test/", "verdict") == "skipped"


def test_a_sites_delay_and_render(connect, server, everywhere, monkeypatch):
    monkeypatch.setenv("PACE", "200ms")
    web = connect(sites={"a.test": {"delay": "${PACE}"}, "app.a.test": {"render": "always"}})
    web.execute("SELECT title FROM page WHERE url IN ('http://a.test/1', 'http://a.test/2')").fetchall()
    assert server.log[-1].time - server.log[0].time >= 0.3  # with robots.txt, two pauses
    policy = web._perform(lambda context: context.job.policy)
    assert [policy.render_mode(f"http://{host}/") for host in ("a.test", "app.a.test")] == ["never", "always"]
    assert [replace(web.settings).for_site("delay", f"http://{h}/") for h in ("app.a.test", "b.test")] == [0.2, 0]


def test_without_a_proxy_another_port_gets_nothing(connect, server):
    with Server({"/": "<title>Other"}) as other:
        server.pages["/"] = for_members(links(other.url))
        assert connect(proxy=None, send_header=BEARER).execute(FOLLOW, [server.url]).fetchall() == [("ok",)]
    assert not got_secret(other)
