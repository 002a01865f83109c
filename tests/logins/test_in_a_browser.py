"""`squeal login`, and credentials in rendered pages."""

import os
import stat
import subprocess
import sys
import time

import pytest

import squeal
from squeal.net import logins
from squeal.net.jar import Cookie
from tests.logins.harness import BEARER, SECRET, SESSION, SIGN_IN_FORM, everything_in, fetch, for_members, got_secret
from tests.server import Reply, redirect


def signing_in(server, then):
    server.pages["http://a.test/login"] = f"""<script>
        fetch('/session').then(() => fetch('http://tracker.test/', {{mode: 'no-cors', credentials: 'include'}}))
        .then(() => {{ localStorage.token = 'jwt-{SECRET}'; {then} }})</script>"""
    server.pages["http://a.test/session"] = Reply(headers={"Set-Cookie": f"session={SECRET}; HttpOnly"})
    server.pages["http://tracker.test/"] = Reply(headers={"Set-Cookie": "visitor=1"})
    server.pages["http://a.test/orders"] = for_members("<title>Orders</title>", SIGN_IN_FORM)


@pytest.mark.system
def test_signing_in_and_closing_the_window(connect, server, tmp_path, as_the_user):
    async def close_when_done(page):
        await page.wait_for_function("localStorage.token")
        await page.close()

    signing_in(server, then="")
    as_the_user(close_when_done)
    web = connect()
    assert fetch(web, "http://a.test/orders") == "Welcome"
    path = web.login("http://a.test/login")
    assert (stat.S_IMODE(path.stat().st_mode), stat.S_IMODE(path.parent.stat().st_mode)) == (0o600, 0o700)
    assert [cookie.name for cookie in logins.load(path).cookies] == ["session"]
    assert fetch(web, "http://a.test/orders") == "Orders"

    server.pages["http://a.test/app"] = """<body><script>fetch('/api?t=' + localStorage.token)
        .then(reply => reply.text()).then(text => document.title = text + localStorage.token)</script>"""
    server.pages["http://a.test/api"] = for_members("Hello")
    assert fetch(connect(render="always"), "http://a.test/app").startswith("Hello***")
    assert f"http://a.test/api?t=jwt-{SECRET}" in server.requested
    assert SECRET.encode() not in everything_in(tmp_path / "web.db")


@pytest.mark.system
@pytest.mark.usefixtures("display", "cli")
def test_signing_in_and_pressing_enter(server):
    signing_in(server, then="fetch('/done')")
    command = [sys.executable, "-m", "squeal", "login", "http://a.test/login"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as login:
        while "http://a.test/done" not in server.requested and login.poll() is None:
            time.sleep(0.05)
        _, said = login.communicate("\n", timeout=60)
    assert login.returncode == 0 and "a.test.json" in said and SECRET not in said
    assert logins.load(logins.saved_files()["a.test"]).local_storage == {"http://a.test": {"token": f"jwt-{SECRET}"}}


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_without_a_display(cli, monkeypatch):
    for name in {"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ):
        monkeypatch.delenv(name)
    status, _, err = cli("login", "a.test")
    assert status == 2 and "no display" in err and "--cookies" in err


def test_a_saved_login_is_used_until_it_is_forgotten(cli, web, server, caplog):
    server.pages.update({f"http://{host}.test/": for_members("<title>In", "<title>Out") for host in "ab"})
    server.pages["http://a.test/expired"] = SIGN_IN_FORM
    path = logins.save(logins.Login("http://www.a.test/login", [Cookie("s", SECRET, "a.test")], {}))
    assert [fetch(web, "http://a.test/"), fetch(web, "http://b.test/")] == ["In", "Out"]
    fetch(web, "http://a.test/expired")
    assert "run squeal login http://www.a.test/login" in caplog.text

    assert cli("login", "a.test", "--forget")[0] == 0
    assert (path.exists(), fetch(web, "http://a.test/")) == (False, "Out")
    assert "no login is kept" in cli("login", "a.test", "--forget")[2]
    path.write_text(SECRET)
    assert fetch(web, "http://b.test/") == "Out"
    with pytest.raises(squeal.DataError, match="run squeal login again"):
        fetch(web, "http://a.test/")


def asking(*urls):
    return f"""<body><script>Promise.allSettled({list(urls)}.map(
        url => fetch(url, {{mode: 'no-cors', credentials: 'include'}}))).then(() => document.title = 'Done')</script>"""


@pytest.mark.system
@pytest.mark.parametrize("way", ["flag", "cookies", "section"])
def test_a_pages_requests_obey_the_same_rules(connect, server, cookie_file, way):
    settings = {
        "flag": {"send_header": BEARER},
        "cookies": {"cookies": cookie_file(SESSION, f"b.test FALSE / FALSE 0 session {SECRET}")},
        "section": {"sites": {"a.test": {"headers": BEARER}, "b.test": {"headers": BEARER}}},
    }
    server.pages["http://a.test/"] = asking("/api", "/away", "/logout", "http://b.test/api")
    server.pages["http://a.test/away"] = redirect("http://a.test:8081/landing")
    server.pages["http://c.test/"] = asking("http://a.test/forged")
    sql = "SELECT title FROM page WHERE url IN ('http://a.test/', 'http://c.test/') AND url <> 'http://b.test/'"
    assert connect(render="always", **settings[way]).execute(sql).fetchall() == [("Done",)] * 2
    assert {"http://a.test:8081/landing", "http://b.test/api", "http://a.test/forged"} <= set(server.requested)
    own = {url for url in got_secret(server) if "c.test" not in url}  # which was written too
    assert own == {"http://a.test/", "http://a.test/api", "http://a.test/away"}
    assert "http://a.test/logout" not in server.requested


@pytest.mark.system
def test_a_rendered_page_is_private_if_only_its_api_takes_credentials(connect, server, cookie_file):
    server.pages["http://www.a.test/"] = """<body><script>fetch('http://api.a.test/', {credentials: 'include'})
        .then(reply => reply.text()).then(text => document.title = text)</script>"""
    cors = {"Access-Control-Allow-Origin": "http://www.a.test", "Access-Control-Allow-Credentials": "true"}
    server.pages["http://api.a.test/"] = for_members(Reply("In", headers=cors), Reply("Out", headers=cors))
    assert fetch(connect(render="always"), "http://www.a.test/") == "Out"
    member = connect(render="always", cookies=cookie_file(f"api.{SESSION}"))
    assert [fetch(member, "http://www.a.test/") for _ in range(2)] == ["In", "In"]
    assert server.requested.count("http://www.a.test/") == 2


@pytest.mark.system
def test_a_script_that_took_a_header_is_not_cached_for_a_page_without_it(connect, server):
    script = {"Content-Type": "text/javascript", "Cache-Control": "max-age=600"}
    member, stranger = (Reply(f"document.title = '{title}'", headers=script) for title in ("In", "Out"))
    server.pages["http://a.test/app.js"] = for_members(member, stranger)
    server.pages.update({f"http://a.test/{page}": "<body><script src=/app.js></script>" for page in "12"})
    server.pages["http://b.test/"] = redirect("http://a.test/2")
    web = connect(render="always", send_header=BEARER)
    assert [fetch(web, "http://a.test/1"), fetch(web, "http://b.test/")] == ["In", "Out"]


def test_the_library_leaves_standard_input_alone(web, monkeypatch):
    async def sign_in(url, settings, is_finished):
        assert not is_finished()
        return logins.Login(url, [Cookie("session", SECRET, "a.test")], {})

    monkeypatch.setattr("squeal.apps.login.sign_in", sign_in)
    reading, writing = os.pipe()
    os.write(writing, b"piped\n")
    os.close(writing)
    with os.fdopen(reading) as piped:
        monkeypatch.setattr(sys, "stdin", piped)
        web.login("http://a.test/")
        assert piped.read() == "piped\n"
