"""When a page from behind a login is reused, and what is said of bad settings."""

from base64 import b64encode

import pytest

import squeal
from tests.logins.harness import BEARER, SECRET, SESSION, fetch, for_members, got_secret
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


@pytest.mark.spark
def test_a_cluster_refuses_credentials_or_says_that_it_has_none(open_lake, server, caplog):
    server.pages["http://a.test/"] = "<title>Page</title>"
    with pytest.raises(squeal.NotSupportedError, match="send-header"):
        fetch(open_lake(send_header=BEARER), "http://a.test/")
    assert fetch(open_lake(sites={"a.test": {"headers": BEARER}}), "http://a.test/") == "Page"
    assert "without your logins" in caplog.text and not got_secret(server)
