"""Sessions that have expired, and links that would end them."""

import pytest

from squeal.document import read_response
from squeal.document.sign_in import has_sign_in_form, is_log_out_link
from tests.logins.harness import BEARER, SESSION, SIGN_IN_FORM, fetch, for_members
from tests.server import Answering, Reply, redirect

URL = "http://a.test/orders"
ORDERS = "<title>Orders</title><a href=/logout>Leave</a>"
PROSE = "<main><p>" + "The tide goes out and the crabs come in. " * 40 + "</p></main>"
REFUSALS = {
    "401": Reply("Who are you?", 401),
    "403": Reply("Access denied", 403),
    "notice": "<title>Login required</title>Please <a href=/login>log in</a> to view other pages.",
    "notice in another language": "<title>Bejelentkezés szükséges</title><a href=/index?title=UserLogin>Belépés</a>",
    "form": SIGN_IN_FORM,
    "form in a corner": PROSE + SIGN_IN_FORM,
    "redirect to a form": redirect("/welcome"),
    "redirect to a login without a password field": redirect("/login?next=/orders"),
    "redirect to another site's form": redirect("http://id.test/start"),
}


@pytest.mark.parametrize("refusal", REFUSALS)
def test_an_expired_session_is_reported_and_the_page_stays(connect, server, cookie_file, caplog, refusal):
    path = cookie_file(SESSION)
    server.pages.update({"http://a.test/welcome": SIGN_IN_FORM, "http://id.test/start": SIGN_IN_FORM})
    server.pages.update({URL: [ORDERS, REFUSALS[refusal]], "http://a.test/login": "<input name=email>"})
    assert fetch(connect(cookies=path), URL) == "Orders"
    assert not caplog.text
    assert fetch(connect(cookies=path, max_age=0), URL, "verdict, title") == ("blocked", None)
    assert "your session has expired" in caplog.text and f"export {path} again" in caplog.text
    assert fetch(connect(offline=True), URL) == "Orders"
    assert connect().execute("SELECT url FROM page WHERE title = 'Orders'").fetchall() == [(URL,)]

    server.pages[URL] = "<title>More orders</title>"
    assert fetch(connect(cookies=path), URL) == "More orders"


def test_expired_cookies_are_reported(connect, server, cookie_file, caplog):
    server.pages[URL] = "<title>A teaser</title>"
    fetch(connect(cookies=cookie_file(SESSION, "a.test FALSE / FALSE 1 _ga 1")), URL)
    assert not caplog.text
    fetch(connect(cookies=cookie_file(SESSION.replace(" 0 ", " 1 "), "a.test FALSE / FALSE 0 _ga 1")), URL)
    assert "cookies for a.test have expired" in caplog.text
    assert server.log[-1].headers["Cookie"] == "_ga=1"


def test_a_page_is_gone_unless_the_site_has_ended_the_session(connect, server, cookie_file, caplog):
    path = cookie_file(SESSION)
    server.pages[URL] = [ORDERS, Reply("", 404, {"Set-Cookie": "session=; Max-Age=0; Path=/"}), Reply("", 404)]
    assert [fetch(connect(cookies=path, max_age=0), URL, "verdict") for _ in range(2)] == ["ok", "blocked"]
    assert "cookies for a.test have expired" in caplog.text
    assert fetch(connect(offline=True), URL) == "Orders"
    assert fetch(connect(cookies=path, max_age=0), URL, "verdict") == "gone"


@pytest.mark.parametrize(
    "page",
    [
        "<title>Orders</title><a href=/login>Log in</a>",
        "<title>How to log in</title><a href=/login>Log in</a>" + PROSE,
        "<title>Login history</title><a href=/login>Log in</a> <a href=/logout>Log out</a>",
    ],
    ids=["the same page", "a long page", "still signed in"],
)
def test_a_sign_in_link_alone_is_no_refusal(connect, server, page):
    server.pages[URL] = [ORDERS, page]
    assert [fetch(connect(send_header=BEARER, max_age=0), URL, "verdict") for _ in range(2)] == ["ok", "ok"]


def test_forgetting_the_credentials_loses_no_page(connect, server, caplog):
    server.pages[URL] = for_members("<title>Orders</title>")
    fetch(connect(send_header=BEARER), URL)
    assert fetch(connect(), URL, "status") == 401
    assert "give the credentials that it had before" in caplog.text
    assert fetch(connect(offline=True), URL) == "Orders"


def test_a_sign_in_form_is_an_ordinary_page_where_nothing_expired(connect, server, caplog):
    server.pages.update({URL: SIGN_IN_FORM, "http://a.test/login": SIGN_IN_FORM})
    assert fetch(connect(), URL) == fetch(connect(send_header="Accept-Language: de"), URL) == "Welcome"
    assert fetch(connect(send_header=BEARER), "http://a.test/login") == "Welcome"
    assert not caplog.text


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (SIGN_IN_FORM, True),
        ("<form><input name=u><input type=PASSWORD><input type=submit value=Anmelden></form>", True),
        ("<form><input name=u><input type=password></form>", True),
        ("<div><input type=email><input type=password><button>Continue</button></div>", True),
        (SIGN_IN_FORM + "<form><input type=password><input type=password><button>Register</button></form>", True),
        ("<form><p><input type=password name=a><p><input type=password name=b><button>OK</button></form>", False),
        ("<form><input type=password name=new_password><button>OK</button></form>", False),
        ("<form><input type=password autocomplete=new-password></form>", False),
        ("<form><input type=email><input type=password><button>Update address</button></form>", False),
        ("<h1>Change your password</h1><form><input type=password name=pw></form>", False),
        (SIGN_IN_FORM + "<a href=/bye>Log out</a>", False),
        (SIGN_IN_FORM + "<form method=post><button>Sign out</button></form>", False),
        ("<p>Write <code>&lt;input type=password&gt;</code> to sign in", False),
    ],
)
def test_sign_in_forms(html, expected):
    assert has_sign_in_form(read_response(URL, html.encode(), "text/html")) is expected


@pytest.mark.parametrize(
    ("path", "anchor", "expected"),
    [
        *((path, "", True) for path in ("logout", "users/sign_out", "Account/LogOff", "logout.php?t=1", "?logout=1")),
        *((path, "", True) for path in ("wp-login.php?action=logout&n=1", "i?title=Special:UserLogout", "abmelden/")),
        *(("x", words, True) for words in ("Log out", " Sign Off ", "Logout (ana)", "Log out [ ana ]", "⏻ Abmelden")),
        *(
            ("x", words, True)
            for words in ("Se déconnecter", "Cerrar sesión", "Sair", "Выйти", "ログアウト", "退出登录")
        ),
        *((path, "", False) for path in ("catalogoutlet", "blog/why-logout-fails", "blogoff", "dialog_output")),
        *(
            ("x", words, False)
            for words in ("Logout explained in ten steps", "How to log out", "Log output", "Escience")
        ),
        *(("x", words, True) for words in ("Log out ana", "Sign out of Otter Mail", "Log off (ana)", "Sign-out")),
        *(("x", words, False) for words in ("Sign-off process", "Sign off sheet", "Log-out page", "Sign-off of plans")),
        *(("x", words, False) for words in ("Log out of memory errors", "Log Out of Range Values")),
        ("", "Log out", False),
    ],
)
def test_log_out_links(path, anchor, expected):
    assert is_log_out_link(URL, f"http://a.test/{path}", anchor) is expected


@pytest.fixture
def site(server):
    home = """<title>Otters</title><a href=/leave>🚪</a> <a href=/leave>Abmelden</a> <a href=/exit>otters</a>
        <a href=/logout>otters</a> <a href=/orders>otters</a>"""
    pages = {"http://a.test/": home, "http://a.test/exit": redirect("/users/sign_out")}
    pages["http://a.test/orders"] = "<p>Otters <a href=/leave>Away</a>"
    server.pages = Answering(pages, lambda url: Reply("", 404))

    def left():
        return {url.removeprefix("http://a.test") for url in server.requested} & {
            "/leave",
            "/logout",
            "/users/sign_out",
        }

    return left


@pytest.mark.parametrize("command", [["crawl"], ["crawl", "--topic", "otters"], ["check"]], ids=" ".join)
def test_log_out_links_are_not_followed(cli, site, server, cookie_file, command):
    for _ in ("fetched", "stored"):
        status, _, err = cli(*command, "http://a.test/", "--cookies", cookie_file(SESSION))
        assert (status, site()) == (0, set()) and URL in server.requested
        assert "log-out links at a.test are not followed" in err
    cli(*command, "http://a.test/")
    assert len(site()) == 3


def test_a_query_does_not_log_out_unless_it_names_that_url(connect, site):
    web = connect(send_header=BEARER)
    web.execute("SELECT p.title FROM link l JOIN page p ON p.url = l.dest_url WHERE source_url = 'http://a.test/'")
    assert site() == set()
    fetch(web, "http://a.test/logout")
    assert site() == {"/logout"}
