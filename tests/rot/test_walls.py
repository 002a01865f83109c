"""What a site serves in place of a page, to robots or to anyone without scripts, never makes a link dead."""

import json

import pytest

from tests.rot.test_health import HOME, A, health
from tests.server import Answering, Reply, redirect

# Each has only the marks of its vendor's page that tell it from an ordinary one.
FASTLY = """<title>Client Challenge</title><link href="/_fs-ch-1T1w/assets/styles.css" rel="stylesheet">
<noscript><p>JavaScript is disabled in your browser.<p>Please enable JavaScript to proceed.</noscript>
<div>A required part of this site couldn't load. This may be due to a browser extension, network issues, or browser
settings. Please check your connection, disable any ad blockers, or try using a different browser.</div>
<script>loadScript('/_fs-ch-1T1w/errors.js')</script>"""
PAGES = {
    "fastly": FASTLY,
    "fastly, translated": "<title>Prüfung</title><link href=/_fs-ch-1T1w/assets/styles.css rel=stylesheet>Bitte warten",
    "akamai": "<div id=sec-if-cpt-container><p>Powered and protected by</div>",
    "akamai, interstitial": "<script>xhr.open('POST', '/_sec/verify?provider=interstitial')</script>",
    "akamai, refusal": 'You don\'t have permission to access "http&#58;//a/x" on this server.',
    "anubis": "<title>Oh noes!</title><script id=anubis_version type=application/json>1</script><p>Access Denied",
    "datadome": "<p>Please enable JS<script src=https://ct.captcha-delivery.com/c.js></script>",
    "ddos-guard": "<script src=/.well-known/ddos-guard/js-challenge/index.js></script>",
    "f5": "<noscript>Please enable JavaScript to view the page content.<br>Your support ID is: 1234.</noscript>",
    "f5, refusal": "The requested URL was rejected. Please consult with your administrator.<br>Your support ID is: 12",
    "imperva": "<meta name=robots content=noindex><script src='/_Incapsula_Resource?SWJIYLWA=5'></script>",
    "imperva, refusal": "<iframe src='/_Incapsula_Resource?x'>Request unsuccessful. Incapsula incident ID: 1</iframe>",
    "imunify360": "<title>One moment, please...</title><h1>Please wait while your request is being verified...</h1>",
    "perimeterx": "<title>Shop</title><p>Press and hold<div id=px-captcha></div>",
    "radware": "<title>Radware Bot Manager Captcha</title>",
    "sucuri": "<title>You are being redirected...</title><script>var sucuri_cloudproxy_js=''</script>",
    "vercel": "<title>Vercel Security Checkpoint</title>",
}
WALLS = {
    **{f"fastly-{status}": Reply(FASTLY, status) for status in (200, 307, 404, 410, 501)},
    "aws": Reply("<title>Human Verification</title>", 405, {"x-amzn-waf-action": "captcha"}),
    "linkedin": Reply("", 999),
    "siteground": Reply("<meta http-equiv=refresh content='0;/captcha'>", 202, {"SG-Captcha": "challenge"}),
    "vercel": Reply("", 404, {"X-Vercel-Mitigated": "deny"}),
}
SHELL = "<title>App</title><noscript>You need to enable JavaScript.</noscript><div id=root></div><script></script>"


@pytest.mark.parametrize("vendor", PAGES)
def test_each_vendors_page_is_a_wall(vendor, server, web):
    server.pages = Answering({}, lambda _: PAGES[vendor])
    assert health(web, "/x") == ("blocked",)


@pytest.fixture
def walled(server):
    """The URLs of a page behind each wall, which covers its whole site, and last of one that is really gone."""
    sites = {f"{name}.test": wall for name, wall in WALLS.items()}
    server.pages = Answering({}, lambda url: sites.get(url.split("/")[2], Reply(HOME, 404)))
    return [f"http://{host}/paper" for host in (*sites, "a.test")]


def test_health_calls_a_wall_blocked_whatever_its_status(walled, web):
    verdicts = [web.execute("SELECT verdict FROM health WHERE url = ?", [url]).fetchone()[0] for url in walled]
    assert dict(zip([*WALLS, "dead"], verdicts, strict=True)) == dict.fromkeys(WALLS, "blocked") | {"dead": "gone"}


def test_a_check_of_links_does_not_fail_for_a_wall(walled, cli, tmp_path):
    (tmp_path / "links.txt").write_text("\n".join(walled[:-1]))
    status, out, _ = cli("check", "links.txt", "--format", "json")
    assert (status, [row["verdict"] for row in json.loads(out)]) == (0, ["blocked"] * len(WALLS))


def test_no_bookmark_is_dropped_for_a_wall(walled, cli, tmp_path):
    (tmp_path / "marks.json").write_text(json.dumps([{"url": url} for url in walled]))
    cli("bookmarks", "check", "marks.json", "-o", "out.json", "--drop-dead")
    assert [record["url"] for record in json.loads((tmp_path / "out.json").read_text())] == walled[:-1]


def test_a_not_found_page_that_cannot_be_parsed_is_still_gone(server, web, monkeypatch):
    monkeypatch.setattr("squeal.pages.content.read_content", lambda *_: 1 / 0)
    server.pages[f"{A}/x"] = Reply(HOME, 404)
    assert health(web, "/x") == ("gone",)


def redirecting(change, page):
    """A site that answers every URL with `page`, after a redirect to the changed URL."""
    return Answering({}, lambda url: page if change(url) == url else redirect(change(url), 301))


RESPELLINGS = {
    "www": lambda url: url.replace("//a.", "//www.a."),
    "slash": lambda url: url if "?" in url or url.endswith(("/", ".txt")) else f"{url}/",
    "host": lambda url: url.replace("//a.", "//b."),
}


@pytest.mark.parametrize("change", RESPELLINGS)
@pytest.mark.parametrize(("page", "verdict"), [(SHELL, "alive"), (HOME, "soft_404")], ids=["shell", "text"])
def test_a_shell_behind_a_redirect_is_alive(change, page, verdict, server, web):
    server.pages = redirecting(RESPELLINGS[change], page)
    assert health(web, "/maps/lyon") == (verdict,)


def test_a_query_that_a_redirect_keeps_was_not_sent_home(server, web):
    server.pages = redirecting(RESPELLINGS["www"], SHELL)
    assert health(web, "/?map=lyon") == ("alive",)


@pytest.mark.parametrize("target", ["/", "/sorry", "/sorry?from={}"])
def test_a_shell_to_which_every_url_is_sent_is_a_soft_404(target, server, web):
    def answer(url):
        path = url.removeprefix(A)
        return SHELL if path.partition("?")[0] in ("/", "/sorry") else redirect(target.format(path))

    server.pages = Answering({}, answer)
    assert health(web, "/maps/lyon") == ("soft_404",)
