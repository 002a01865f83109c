"""What a page can load, and what is kept of it."""

import gzip

import pytest

from tests.browser.scripted import javascript, shared_browser, shell
from tests.server import Reply, redirect

pytestmark = pytest.mark.system

SHOW_DATA = "root.textContent = await (await fetch('/data')).text()"


@pytest.fixture(scope="module")
def new_site(tmp_path_factory):
    with shared_browser(tmp_path_factory.mktemp("store"), maxpage="1MB") as make:
        yield make


@pytest.fixture
def site(new_site):
    return new_site()


def test_a_page_is_requested_once_and_its_requests_are_listed(site):
    site["/"] = (
        "<link rel=stylesheet href=s.css><div id=root></div><img src=i.png><script type=module src=a.js></script>"
    )
    site["/s.css"] = Reply(
        "@font-face {font-family: f; src: url(f.woff)} div {font-family: f}", 200, {"Content-Type": "text/css"}
    )
    site["/a.js"] = javascript(f"{SHOW_DATA}; new Audio('a.mp3'); navigator.sendBeacon('/beacon')")
    site["/data"] = Reply(gzip.compress(b"otters"), headers={"Content-Encoding": "gzip"})
    assert site.show()[:3] == ("otters", None, "")
    listed = site.web.execute("SELECT request_url, status, contents FROM request WHERE url = ?", [site.url]).fetchall()
    assert sorted(listed) == [
        (f"{site.url}/a.js", 200, None),
        (f"{site.url}/data", 200, "otters"),
        (f"{site.url}/s.css", 200, None),
    ]
    assert len([target for target in site.server.requested if target.startswith(site.url + "/")]) == 4


@pytest.mark.parametrize(("control", "requests"), [("max-age=600", 1), ("no-cache", 2), ("no-store", 6)])
def test_pages_share_their_bundle_for_as_long_as_it_allows(site, control, requests):
    site["/a.js"] = javascript("root.textContent = 'otters'", **{"Cache-Control": control})
    site["/page"] = "<div id=root></div><script src=a.js></script>"
    for numbers in ("123", "456"):
        pages = [f"{site.url}/page?{number}" for number in numbers]
        assert site.web.execute("SELECT text FROM page WHERE url IN (?, ?, ?)", pages).fetchall() == [("otters",)] * 3
    assert len(site.requests("/a.js")) == requests


def test_a_redirected_module_imports_from_where_it_is(site):
    site["/a.js"] = redirect("/v2/a.js")
    site["/v2/a.js"], site["/v2/b.js"] = (
        javascript("export * from './b.js'"),
        javascript("export const word = 'otters'"),
    )
    assert site.run("import {word} from '/a.js'; root.textContent = word").text == "otters"


def test_authorization_does_not_follow_a_redirect_to_another_origin(site, new_site):
    other = new_site()
    site["/data"] = redirect(f"{other.url}/data")
    other["/data"] = Reply("otters", headers={"Access-Control-Allow-Origin": "*"})
    script = "root.textContent = await (await fetch('/data', {headers: {Authorization: 'Bearer 1'}})).text()"
    assert site.run(script).text == "otters"
    assert ["Authorization" in each.requests("/data")[0].headers for each in (site, other)] == [True, False]


def test_another_origin_is_read_only_if_it_agrees(site, new_site):
    other = new_site()
    other["/open"], other["/closed"] = Reply("otters", headers={"Access-Control-Allow-Origin": "*"}), "seals"
    read = f"const read = path => fetch('{other.url}' + path).then(r => r.text(), () => ' refused');"
    assert site.run(read + "root.textContent = await read('/open') + await read('/closed')").text == "otters refused"


def test_a_post_to_another_origin_after_its_preflight(site, new_site):
    def echo(handler):
        body = handler.rfile.read(int(handler.headers.get("Content-Length", 0)))
        allowed = {"Access-Control-Allow-Origin": "*", "Access-Control-Allow-Headers": "content-type"}
        return Reply(f"{handler.command} {body.hex()}", headers=allowed)

    other = new_site()
    other["/echo"] = echo
    options = "{method: 'POST', headers: {'Content-Type': 'application/x-y'}, body: new Uint8Array([0, 255])}"
    assert site.run(f"root.textContent = await (await fetch('{other.url}/echo', {options})).text()").text == "POST 00ff"
    assert len(other.requests("/echo")) == 2


def test_a_form_with_a_file_is_posted_whole(site):
    site["/echo"] = lambda handler: str(b"otters" in handler.rfile.read(int(handler.headers["Content-Length"])))
    form = "const body = new FormData(); body.append('file', new Blob(['otters']));"
    assert (
        site.run(form + "root.textContent = await (await fetch('/echo', {method: 'POST', body})).text()").text == "True"
    )


def test_a_worker_loads_data(site):
    site["/w.js"], site["/data"] = javascript("fetch('/data').then(r => r.text()).then(postMessage)"), "otters"
    assert site.run("new Worker('/w.js').onmessage = event => root.textContent = event.data").text == "otters"


def test_the_user_agent_is_squeals(site):
    site["/data"] = "otters"
    assert site.run("await fetch('/data'); root.textContent = navigator.userAgent").text.startswith("Squeal/")
    assert site.requests("/data")[0].headers["User-Agent"].startswith("Squeal/")
    assert "chrom" not in str(site.requests("/data")[0].headers).lower()


def test_cookies_work_as_on_a_real_site(site):
    site["/start"] = redirect("/", **{"Set-Cookie": ["a=1", "wide=1; Domain=elsewhere.test"]})
    script = """document.cookie = 'd=4';
        await fetch('/set');
        await fetch('/data');
        await fetch('/bare', {credentials: 'omit'});"""
    site["/"] = Reply(shell(script + "root.textContent = document.cookie"), headers={"Set-Cookie": "b=2; HttpOnly"})
    site["/set"], site["/data"], site["/bare"] = Reply(headers={"Set-Cookie": "c=3"}), "", ""
    assert sorted(site.show("/start").text.split("; ")) == ["a=1", "c=3", "d=4"]
    assert sorted(site.requests("/data")[0].headers["Cookie"].split("; ")) == ["a=1", "b=2", "c=3", "d=4"]
    assert "Cookie" not in site.requests("/bare")[0].headers


def test_a_page_finds_nothing_of_the_one_before(site):
    site["/page"] = shell("""
        const databases = await indexedDB.databases();
        const found = [document.cookie, localStorage.length, sessionStorage.length, databases.length];
        const store = () => { document.cookie = 'a=1'; localStorage.a = sessionStorage.a = window.name = 'a' };
        found.push(window.name);
        store();
        onpagehide = store;
        indexedDB.open('a').onsuccess = () => root.textContent = JSON.stringify(found);""")
    assert [site.show(f"/page?{number}").text for number in range(3)] == ['["",0,0,0,""]'] * 3


def test_failed_requests_are_named_but_not_those_of_analytics(site, new_site):
    site["/robots.txt"] = Reply("User-agent: *\nDisallow: /data", headers={"Content-Type": "text/plain"})
    site["/big"] = "x" * 1_100_000
    requests = f"['/data', '/big', '{new_site().url}/count'].map(url => fetch(url))"
    notices = site.run(f"await Promise.allSettled({requests}); root.textContent = 'otters'").notices
    assert f"{site.url}/data: disallowed by robots.txt" in notices
    assert not site.requests("/data")
    assert "/count" not in notices
    listed = dict(site.web.execute("SELECT request_url, contents FROM request WHERE url = ?", [site.url]).fetchall())
    assert listed[f"{site.url}/big"] is None


def test_an_empty_page_names_the_cause(new_site):
    assert "lib.js: HTTP 404" in new_site().run(f"import '{new_site().url}/lib.js'").notices
    assert "otters is not defined" in new_site().run("otters()").notices
    assert "live connection" in new_site().run("new EventSource('/events')").notices


def test_shadow_roots_are_flattened(site):
    script = """
        document.querySelector('x-card').attachShadow({mode: 'open'}).innerHTML =
            '<style>p {display: none}</style><h1><slot name=title></slot></h1><slot></slot><slot name=x>seals</slot>'"""
    body = "<x-card><p>eels</p><b slot=title>otters</b><i slot=none>unseen</i></x-card><noscript>Enable it</noscript>"
    html = site.run(script, body).html
    assert html.startswith("<!DOCTYPE html>")
    assert '<body><x-card><h1><b slot="title">otters</b></h1><p>eels</p>seals</x-card><div id="root">' in html


def test_links_resolve_from_the_address_that_a_script_gave_the_page(site):
    site.run("history.replaceState(null, '', '/docs/start'); root.innerHTML = '<a href=next>otters</a>'")
    links = site.web.execute("SELECT dest_url FROM link WHERE source_url = ?", [site.url]).fetchall()
    assert links == [(f"{site.url}/docs/next",)]


def test_a_script_that_navigates_is_a_redirect_with_its_cookies(site):
    site["/next"] = "otters"
    shown = site.run("document.cookie = 'a=1'; setTimeout(() => location.href = '/next#top', 100)")
    assert (shown.text, shown.final_url) == ("otters", f"{site.url}/next")
    assert [request.headers.get("Cookie") for request in site.requests("/next")] == ["a=1"]


def test_a_page_may_reload_itself_but_not_for_ever(new_site):
    once = "if (sessionStorage.seen) root.textContent = 'otters'; else { sessionStorage.seen = 1; location.reload() }"
    assert new_site().run(once).text == "otters"
    site = new_site()
    assert site.run("root.textContent = 'seals'; setTimeout(() => location.reload(), 100)").text == "seals"
    assert len(site.requests("/")) == 3


def test_a_route_picks_the_page(site):
    site["/"] = shell("root.textContent = location.hash")
    assert [site.show(f"/#/{route}").text for route in "ab"] == ["#/a", "#/b"]


@pytest.mark.parametrize("encoding", ["utf-8", "koi8-r"])
def test_the_encoding_is_the_one_that_squeal_reads(site, encoding):
    declaration = "" if encoding == "utf-8" else f"<meta charset={encoding}>"
    page = shell("root.textContent = 'выдры'", declaration)
    site["/"] = Reply(page.encode(encoding), headers={"Content-Type": "text/html"})
    assert site.show().text == "выдры"
