"""What a typed URL says beyond its normal form: a password, or no scheme."""

import base64
import gzip
import ssl
from contextlib import closing

import apsw
import pytest
import trustme

from squeal.store import schema
from tests.server import Answering, Reply, Server, redirect

LOGIN = "Basic " + base64.b64encode(b"me:hunter2").decode()


def members_only(reply):
    return lambda handler: reply if handler.headers["Authorization"] == LOGIN else Reply(status=401)


@pytest.fixture
def site(server):
    server.pages |= {
        "http://a.test/": members_only(redirect("/in")),
        "http://a.test/in": members_only('<title>In</title><a href="more">more</a> <a href="/away">away</a>'),
        "http://a.test/more": members_only("<title>More</title>"),
        "http://a.test/away": redirect("http://me@b.test/"),
        "http://me@b.test/": "<title>Away</title>",
    }
    return server


def files_with_password(folder):
    contents = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    unpacked = {path: gzip.decompress(data) if path.suffix == ".gz" else data for path, data in contents.items()}
    return [path.name for path, data in unpacked.items() if b"hunter2" in data]


@pytest.mark.parametrize("how", ["literal", "parameter", "crawl", "check"])
def test_a_password_is_sent_to_its_own_site_and_kept_nowhere(how, site, web, cli, tmp_path):
    url, sql = "http://me:hunter2@a.test/", "SELECT title FROM link JOIN page ON url = dest_url WHERE source_url = "
    if how in ("crawl", "check"):
        assert "hunter2" not in "".join(cli(how, url)[1:])
    else:
        web.execute(*(f"{sql}'{url}'", []) if how == "literal" else (f"{sql}?", [url]))
    assert web.execute("MSELECT url FROM page WHERE title = 'More'").fetchall() == [("http://me@a.test/more",)]
    elsewhere = [request.headers.get("Authorization") for request in site.log if "b.test" in request.target]
    assert elsewhere
    assert LOGIN not in elsewhere
    for name in ("all.warc.gz", "all.graphml"):
        web.export(tmp_path / name)
    assert files_with_password(tmp_path) == []


def test_a_password_in_a_table_is_used(site, web):
    web.execute("CREATE TABLE mine AS SELECT 'http://me:hunter2@a.test/more' AS url")
    assert web.execute("SELECT title FROM mine JOIN page USING (url)").fetchall() == [("More",)]


def test_a_page_fetched_without_a_password_is_not_reused_with_one(site, web):
    sql = "SELECT status FROM page WHERE url = ?"
    assert [web.execute(sql, [url]).fetchone() for url in ("a.test/more", "http://me:hunter2@a.test/more")] == [
        (401,),
        (200,),
    ]


def test_the_passwords_of_an_old_store_are_dropped_and_its_pages_kept(connect, tmp_path):
    with closing(apsw.Connection(str(tmp_path / "web.db"))) as db:
        db.execute(schema.MIGRATIONS[0]).fetchall()
        db.execute(f"PRAGMA application_id = {schema.APPLICATION_ID}; PRAGMA user_version = 1")
        for number, (password, verdict) in enumerate([("hunter22", "blocked"), ("hunter2", "ok")], 1):
            db.execute("INSERT INTO squeal_string VALUES (?, ?, 1)", (number, f"http://me:{password}@a.test/"))
            columns = "url_id, final_url_id, began_at, fetched_at, checked_at, verdict"
            db.execute(f"INSERT INTO squeal_visit ({columns}) VALUES (?1, ?1, 1, 1, 1, ?2)", (number, verdict))
    with connect(offline=True) as web:
        assert web.execute("SELECT verdict FROM page WHERE url = 'http://me:hunter2@a.test/'").fetchall() == [("ok",)]
        assert web.execute("SELECT count(*) FROM page").fetchall() == [(2,)]
    assert files_with_password(tmp_path) == []


@pytest.mark.parametrize("url", ["ftp://me:hunter2@a.test/", "http://me:hunter2@a.test:99999/", "a.test"])
def test_a_password_in_a_refused_url_or_a_header_is_not_stored(url, server, web, tmp_path):
    server.pages["http://a.test/"] = Reply("Wait", headers={"Refresh": "9;url=http://me:hunter2@a.test/next"})
    assert len(web.execute("SELECT verdict FROM page WHERE url = ?", [url]).fetchall()) == 1
    assert files_with_password(tmp_path) == []


def test_an_old_store_keeps_a_url_that_has_another_inside_it():
    url = "http://a.test/go?to=http://b.test:8080&from=me@c.test"
    assert schema.without_passwords(url, "") == url
    assert schema.without_passwords(f'["{url}", "http://me:pw@a.test/"]', "") == f'["{url}", "http://me@a.test/"]'


def test_a_page_fetched_with_only_a_password_is_not_the_public_page(server, web):
    server.pages["http://a.test/"] = ["<title>Mine</title>", "<title>Public</title>"]
    sql = "SELECT url, title FROM page WHERE url = ?"
    assert web.execute(sql, ["http://:hunter2@a.test/"]).fetchall() == [("http://-@a.test/", "Mine")]
    assert server.log[-1].headers["Authorization"] == "Basic Omh1bnRlcjI="
    assert web.execute(sql, ["http://a.test/"]).fetchall() == [("http://a.test/", "Public")]


@pytest.fixture
def tls(tmp_path, monkeypatch):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("localhost", "www.localhost").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    return context


def test_a_site_typed_without_a_scheme_is_tried_over_https(tls, connect):
    with Server({"/": '<title>Safe</title><a href="1">1</a>', "/1": "one"}, tls) as site:
        web, sql = connect(proxy=None), "SELECT final_url, title FROM page WHERE url = ?"
        address = f"localhost:{site.port}/"
        assert web.execute(sql, [f"http://{address}"]).fetchall() == [(f"http://{address}", None)]
        assert web.execute(sql, [address]).fetchall() == [(f"https://{address}", "Safe")]
        assert web.crawl(address).verdicts == {"ok": 2}
        assert site.requested.count("/") == 1


def test_a_seed_that_moves_to_https_and_www(tls, server, connect):
    with Server({"/": '<a href="1">1</a>', "/1": "one"}, tls) as site:
        server.pages["/"] = redirect(f"https://www.localhost:{site.port}/", 301)
        web = connect(proxy=None, allow_private=True)
        assert web.crawl(f"http://localhost:{server.port}/").verdicts == {"ok": 2}
        assert "/1" in site.requested


def test_a_shell_reached_from_http_is_alive(tls, server, connect):
    shell = "<title>App</title><noscript>You need to enable JavaScript.</noscript><script src=app.js></script>"
    with Server(Answering({}, lambda _: shell), tls) as site:
        server.pages = Answering({}, lambda path: redirect(f"https://localhost:{site.port}{path}", 301))
        sql = "SELECT verdict FROM health WHERE url = ?"
        assert connect(proxy=None).execute(sql, [f"http://localhost:{server.port}/maps"]).fetchall() == [("alive",)]
