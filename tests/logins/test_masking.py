"""What is taken for a secret, and what happens to a page that repeats one."""

import html
import json
from urllib.parse import quote

import pytest

from squeal.net import logins
from squeal.net.jar import Cookie
from squeal.net.keyring import Credential
from squeal.pages.masking import Mask
from tests.logins.harness import BEARER, SECRET, everything_in, fetch
from tests.server import Reply, redirect

ORDINARY = [
    "https://a.test/auth/v1",
    "/wiki/Main_Page",
    "/wiki/Windows10/Install",
    "ana.lopez@example.org",
    "2026-03-01T12:00:00.000Z",
    "Sun, 01 Mar 2026 12:00:00 GMT",
    "authenticated",
    "1772366400",
]


def mask_of(**given):
    return Mask(Credential(lambda url: True, "", **given).secrets())


@pytest.mark.parametrize("value", ORDINARY)
def test_ordinary_values_are_left_alone_whatever_their_names(value):
    mask = mask_of(
        headers=(("Cookie", f"last={quote(value, safe='')}; session={SECRET}"),),
        cookies=[Cookie("last", value, "a.test", http_only=True)],
        local_storage={"http://a.test": {"token": value, "auth": json.dumps({"last_login": value})}},
    )
    assert mask.text(f"{value} {SECRET}") == f"{value} {'*' * len(SECRET)}"


@pytest.mark.parametrize("write", [str, quote, json.dumps], ids=["plain", "percent-encoded", "nested"])
def test_within_json_the_keys_decide(write):
    user = {"team": "otter-team-7", "author": "ana_lopez_99", "api_keys": ["k3y-number-one"]}
    stored = json.dumps({"access_token": SECRET, "refresh_token": {"value": "r3fresh-4712"}, "user": user})
    stored = write(stored) if write is not json.dumps else json.dumps({"state": stored})
    mask = mask_of(local_storage={"http://a.test": {"sb-auth-token": stored}})
    assert mask.text("access_token otter-team-7 ana_lopez_99") == "access_token otter-team-7 ana_lopez_99"
    assert set(mask.text(f"{SECRET}r3fresh-4712k3y-number-one")) == {"*"}


def test_base64_that_starts_with_a_slash_is_no_path():
    token = "/9jK2xQ7mPz04LbVt8RcWq+/Yh=="
    assert set(mask_of(cookies=[Cookie("session", token, "a.test")]).text(token)) == {"*"}


@pytest.mark.parametrize("password", ["Tr0ub;4dor,x9", "pässw0rd-123", "a1&b2&c3d4e5", "/it's <my> p4ss"])
@pytest.mark.parametrize("write", [str, html.escape, quote, lambda text: json.dumps(text)[1:-1]])
def test_a_whole_password_is_masked_however_it_is_written(web, server, password, write):
    server.pages["http://a.test/"] = Reply(f"<title>[{write(password)}]</title>".encode())
    title = fetch(web, f"http://me:{quote(password, safe='')}@a.test/")
    assert title == f"[{'*' * len(write(password).encode())}]"


REDIRECTS = {
    "header": redirect(f"/cb?token={SECRET}"),
    "refresh": f"<meta http-equiv=refresh content='0; url=/cb?token={SECRET}'>",
    "script": f"<body><script>location = '/cb?token=' + '{SECRET[:5]}' + '{SECRET[5:]}'</script>",
}


@pytest.mark.parametrize("way", ["header", "refresh", pytest.param("script", marks=pytest.mark.system)])
def test_a_redirect_that_holds_a_secret_is_an_error_that_says_so(connect, server, tmp_path, way):
    server.pages["http://a.test/"] = REDIRECTS[way]
    web = connect(send_header=BEARER, render="always" if way == "script" else "never")
    verdict, error = fetch(web, "http://a.test/", "verdict, error")
    assert verdict == "error" and "holds a secret" in error
    assert not [url for url in server.requested if "/cb" in url]
    assert SECRET.encode() not in everything_in(tmp_path / "web.db")


@pytest.mark.system
def test_masking_a_rendered_page_is_announced(connect, server, caplog):
    logins.save(logins.Login("http://a.test/", [], {"http://a.test": {"token": SECRET}}))
    server.pages["http://a.test/"] = "<body><script>document.title = localStorage.token</script>"
    assert fetch(connect(render="always"), "http://a.test/") == "*" * len(SECRET)
    assert "kept as asterisks" in caplog.text
