"""What is stored of pages behind a login, when that is reused, and who hears of it."""

import gzip
import logging
from base64 import b64encode

import pytest

import squeal
from squeal.helpers import privacy
from squeal.helpers.peering import messages
from squeal.peer.sharing import ShareOptions
from tests.logins.harness import BEARER, SECRET, SESSION, everything_in, fetch, for_members, got_secret
from tests.peers.conftest import lab  # noqa: F401
from tests.peers.harness import found, page, post, query
from tests.server import Reply, redirect

BASIC = b64encode(f"me:{SECRET}".encode()).decode()


def test_a_page_is_reused_only_for_the_same_credentials(connect, server):
    def greeting(handler):
        if "If-None-Match" in handler.headers:
            return Reply(status=304)
        return Reply(f"<title>{handler.headers.get('X-User', 'nobody')}</title>", headers={"ETag": '"same"'})

    server.pages.update({"http://a.test/": greeting, "http://a.test/old": redirect("/")})
    for url in ("http://a.test/", "http://a.test/old"):
        for user in (None, "ana", "ben", None):
            given = {"send_header": user and f"X-User: {user}"}
            assert fetch(connect(**given), url) == (user or "nobody")
            asked = len(server.log)
            assert (fetch(connect(**given), url), len(server.log)) == (user or "nobody", asked)
    assert fetch(connect(max_age=0), "http://a.test/") == "nobody"
    assert "If-None-Match" in server.log[-1].headers


@pytest.mark.parametrize("refusal", [Reply("", 401), Reply("", 404), redirect("/login")], ids=lambda one: one.status)
def test_a_stored_refusal_is_not_reused(connect, server, cookie_file, refusal):
    server.pages.update({"http://a.test/": for_members("<title>In", refusal), "http://a.test/login": "<title>Log in"})
    assert fetch(connect(), "http://a.test/") != "In"
    assert fetch(connect(cookies=cookie_file(SESSION)), "http://a.test/") == "In"
    assert fetch(connect(offline=True), "http://a.test/") == "In"


def test_another_password_in_the_url_is_another_request(web, server):
    server.pages["http://a.test/"] = lambda handler: f"<title>{BASIC in str(handler.headers)}</title>"
    assert [fetch(web, f"http://me:{word}@a.test/") for word in ("wrong", SECRET)] == ["False", "True"]


def test_sitemaps(connect, server):
    def listing(path):
        return Reply(f"<urlset><url><loc>http://a.test/{path}</loc></url></urlset>")

    def listed(**settings):
        return connect(**settings).execute("SELECT url FROM sitemap WHERE site = 'http://a.test/'").fetchall()

    server.pages["http://a.test/sitemap.xml"] = for_members(listing("private"), listing("public"))
    assert listed() == [("http://a.test/public",)]
    assert listed(send_header=BEARER) == listed(send_header=BEARER) == [("http://a.test/private",)]
    assert got_secret(server) == ["http://a.test/sitemap.xml"]


@pytest.mark.parametrize("way", ["flag", "cookies", "section", "password"])
def test_no_secret_is_in_the_store_an_export_or_a_log(cli, server, cookie_file, config, tmp_path, caplog, way):
    parquet = pytest.importorskip("pyarrow.parquet")
    caplog.set_level(logging.DEBUG)

    def repeating(status, kind="text/html"):
        def reply(handler):
            echo = handler.headers.get("Authorization") or handler.headers.get("Cookie")
            headers = {"X-Echo": echo, "Content-Type": kind, "Set-Cookie": f"session={SECRET}"}
            return Reply(f"<title>Otters {echo}</title><a href='/bad?t={echo}'>{echo}</a>", status, headers)

        return reply

    server.pages.update({"http://a.test/": repeating(200), "http://a.test/bad": repeating(400, "text/plain")})
    config(f'[sites."a.test"]\nheaders = "{BEARER}"' if way == "section" else "")
    flags = {"flag": ["--send-header", BEARER], "cookies": ["--cookies", cookie_file(SESSION)]}.get(way, [])
    said = [cli("crawl", f"http://me:{SECRET}@a.test/" if way == "password" else "http://a.test/", *flags)]
    said += [cli("query", "SELECT * FROM page", *flags), cli("search", "otters", *flags), cli("store", "info", *flags)]
    said += [cli("export", f"out.{kind}", *flags) for kind in ("warc.gz", "graphml", "gexf", "lake")]
    said += [cli("export", "out.parquet", "--table", "page", *flags)]
    assert [status for status, _, _ in said] == [0] * 9
    assert "kept as asterisks" in said[0][2]

    tables = [tmp_path / "out.parquet", *(tmp_path / "out.lake").rglob("*.parquet")]
    places = {
        "store": everything_in(tmp_path / "web.db"),
        "warc": gzip.decompress((tmp_path / "out.warc.gz").read_bytes()),
        "graphs": (tmp_path / "out.graphml").read_bytes() + (tmp_path / "out.gexf").read_bytes(),
        "parquet": repr([parquet.read_table(path).to_pylist() for path in tables]).encode(),
        "output": f"{said}{caplog.text}".encode(),
    }
    for name, contents in places.items():
        assert b"Otters" in contents, name
        assert SECRET.encode() not in contents and BASIC.encode() not in contents, name


@pytest.mark.parametrize(
    "arguments",
    [
        ["--send-header", f"Bearer {SECRET}"],
        ["--send-header", SECRET],
        ["--send-header", f"Bad Name: {SECRET}"],
        ["--send-header", f"X-A: {SECRET}\0"],
        ["--send-header", "Authorization:", "Bearer", SECRET],
        ["-H", BEARER],
        ["--cookie", f"session={SECRET}"],
        ["--cookies", f"session={SECRET}"],
        ["--cookies", "damaged.txt"],
        ["--cookies", "cookies.json"],
    ],
    ids=range(10),
)
def test_an_error_does_not_quote_the_secret(cli, tmp_path, arguments):
    (tmp_path / "damaged.txt").write_text(f"a.test\tsession\t{SECRET}")
    (tmp_path / "cookies.json").write_text(f'[{{"name": "session", "value": "{SECRET}"}}]')
    status, out, err = cli("crawl", "http://a.test/", *arguments)
    assert status == 2 and SECRET not in out + err


@pytest.mark.parametrize(
    ("section", "words"),
    [
        (f'[sites."a.test"]\nheaders = "{SECRET}"', "'Name: value'"),
        (f'[sites."a.test"]\nheader = "{BEARER}"', "did you mean headers"),
        (f'[sites.a.test]\nheaders = "{BEARER}"', "in quotes"),
        (f'[sites."a.test/docs"]\nheaders = "{BEARER}"', "by its host"),
        (f'[sites."a.test"]\ncookies = ["{SECRET}"]', "cookies.txt"),
        ('[sites."a.test"]\nrender = "yes"', "never, auto or always"),
        ('[sites."a.test"]\nheaders = "Host: b.test"', "cannot be given"),
    ],
)
def test_a_bad_section_is_named(config, connect, section, words):
    config(section)
    with pytest.raises(squeal.ProgrammingError, match=f"(?i){words}") as raised:
        connect()
    assert SECRET not in str(raised.value)


def test_settings_do_not_show_a_secret(connect):
    web = connect(send_header=BEARER, sites={"a.test": {"headers": BEARER, "cookies": {"session": SECRET}}})
    shown = web._perform(lambda context: repr((context.job, context.job.credentials.at("http://a.test/"))))
    assert "a.test" in shown and SECRET not in shown


def test_peers_hear_nothing_of_a_page_that_took_credentials(lab, connect, server, tmp_path):  # noqa: F811
    site, target = "http://example.org/", "http://example.net/"
    private = page("Otter plans", "otter merger", (target, "merger"), (f"{site}open", "merger"))
    server.pages[f"{site}open"] = page("Otter", "otter facts", (target, "facts"))
    server.pages[f"{site}private"] = for_members(private)
    server.pages[f"{site}both"] = for_members(private, page("Otter", "otter teaser"))
    anyone, member = (connect(db=tmp_path / "ana.db", send_header=header) for header in (None, BEARER))
    for web, path in ((anyone, "open"), (member, "private"), (member, "both"), (anyone, "both"), (anyone, "private")):
        web.execute("SELECT * FROM link WHERE source_url = ?", [site + path]).fetchall()

    address = lab.peer("ana", ShareOptions(sites=(site,), crawls=True), send_header=BEARER)
    assert found(address, "search", "otter") == [f"{site}both", f"{site}open"]
    assert found(address, "search", "merger") == found(address, "backlinks", f"{site}open") == []
    assert found(address, "backlinks", target) == [f"{site}open"]
    for asked in (query("search", "otter"), query("backlinks", target)):
        _, answer = post(address, messages.write_query(asked))
        assert b"facts" in answer and b"merger" not in answer and SECRET.encode() not in answer
    assert [privacy.may_quote(anyone._store, site + path) for path in ("open", "private")] == [True, False]


@pytest.mark.spark
def test_a_cluster_refuses_credentials_or_says_that_it_has_none(open_lake, server, caplog):
    server.pages["http://a.test/"] = "<title>Page</title>"
    with pytest.raises(squeal.NotSupportedError, match="send-header"):
        fetch(open_lake(send_header=BEARER), "http://a.test/")
    assert fetch(open_lake(sites={"a.test": {"headers": BEARER}}), "http://a.test/") == "Page"
    assert "without your logins" in caplog.text and not got_secret(server)
