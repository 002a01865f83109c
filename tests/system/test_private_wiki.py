"""A real site behind a login: Debian's MediaWiki, which only members may read."""

import json
import sqlite3
import subprocess
from contextlib import closing

import pytest

from squeal.net import logins
from squeal.net.jar import read_cookie_file
from tests import mediawiki
from tests.logins.conftest import _own_folders, as_the_user, display  # noqa: F401
from tests.logins.harness import everything_in, fetch

pytestmark = pytest.mark.system

ARTICLES = {"Plans": "The otter merger needs a [[Budget]].", "Budget": "Ten fish for the [[Plans]]."}


@pytest.fixture
def wiki(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wiki")
    with mediawiki.running(folder, ARTICLES, "$wgGroupPermissions['*']['read'] = false;", skins="Vector") as url:
        yield url, folder


def sign_in_with_curl(url, path):
    def ask(**fields):
        data = [part for name, value in fields.items() for part in ("--data-urlencode", f"{name}={value}")]
        command = ["curl", "-sS", "-b", path, "-c", path, *data, f"{url}/api.php?format=json"]
        return json.loads(subprocess.check_output(command))

    token = ask(action="query", meta="tokens", type="login")["query"]["tokens"]["logintoken"]
    account = {"username": mediawiki.USER, "password": mediawiki.PASSWORD}
    ask(action="clientlogin", logintoken=token, loginreturnurl=url, **account)


def confined_browser(path):
    """Write a program that starts Chromium with no way to any other host."""
    path.write_text('#!/bin/sh\nexec chromium "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1" "$@"\n')
    path.chmod(0o700)
    return path


async def fill_in_the_form(page):
    await page.fill("#wpName1", mediawiki.USER)
    await page.fill("#wpPassword1", mediawiki.PASSWORD)
    await page.click("#wpLoginAttempt")
    await page.wait_for_selector("#pt-logout")
    await page.close()


def end_all_sessions(folder):
    with closing(sqlite3.connect(folder / "my_wiki.sqlite")) as db, db:
        db.execute("UPDATE user SET user_token = hex(randomblob(16))")


@pytest.mark.parametrize("way", ["curl", "browser"])
def test_a_crawl_and_then_an_expired_session(wiki, way, connect, as_the_user, tmp_path, caplog):  # noqa: F811
    url, folder = wiki
    plans, budget = (f"{url}/index.php/{title}" for title in ARTICLES)
    settings = {"proxy": None, "cookies": tmp_path / "cookies.txt" if way == "curl" else None}
    assert fetch(connect(proxy=None), plans) == "Login required - Otters"

    if way == "curl":
        sign_in_with_curl(url, settings["cookies"])
        cookies = read_cookie_file(settings["cookies"])
    else:
        as_the_user(fill_in_the_form)
        signing_in = connect(proxy=None, browser_path=confined_browser(tmp_path / "browser"))
        cookies = logins.load(signing_in.login(f"{url}/index.php/Special:UserLogin")).cookies
    web = connect(**settings)
    web.crawl(plans, ignore_nofollow=True, depth=1)
    assert "log-out links" in caplog.text and "expired" not in caplog.text
    assert web.execute("SELECT url FROM page WHERE url LIKE '%UserLogout%' AND status").fetchall() == []
    assert fetch(connect(max_age=0, **settings), plans) == "Plans - Otters"
    (session,) = (cookie.value for cookie in cookies if cookie.name.endswith("_session"))
    assert session.encode() not in everything_in(tmp_path / "web.db")

    end_all_sessions(folder)
    assert fetch(connect(max_age=0, **settings), budget, "verdict") == "blocked"
    assert "expired" in caplog.text and ("export" if way == "curl" else "run squeal login") in caplog.text
    assert "Ten fish" in fetch(connect(offline=True), budget, "text")
