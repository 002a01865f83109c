"""Which pages are rendered, what is stored of them, and what the tools then see."""

import pytest

from tests.browser.scripted import shell

pytestmark = pytest.mark.system

SITE = "http://a.test/"
PROSE = "<p>" + "The tide turns twice a day in this harbour. " * 10
TEXT = "SELECT text FROM page WHERE url = ?"


def text(web, url=SITE):
    return web.execute(TEXT, [url]).fetchone()[0]


def drawing(html):
    return shell(f"root.innerHTML = `{html}`")


def test_auto_needs_no_browser_for_a_page_that_is_whole(connect, server):
    server.pages[SITE] = PROSE + "<script>document.body.append('added')</script>"
    assert "added" not in text(connect(render="auto", browser_path="/no/such/browser"))
    assert "added" in text(connect(render="always"))


def test_a_stored_shell_is_rendered_once_and_then_serves_every_reader(connect, server):
    server.pages[SITE] = drawing("<p>High water")
    assert text(connect()) == ""
    for settings in ({"render": "auto"}, {"render": "auto"}, {}, {"offline": True}):
        assert text(connect(**settings)) == "High water"
    assert server.requested.count(SITE) == 2


def test_each_rendering_is_a_version_though_the_shell_is_the_same(connect, server):
    server.pages[SITE] = shell("root.append(await (await fetch('/height')).text())")
    for height in ("4.1", "5.2"):
        server.pages[f"{SITE}height"] = height
        assert text(connect(render="auto", max_age=0)) == height
    [(first,)] = connect().execute(
        "SELECT fetched_at FROM page_version WHERE url = ? AND contents LIKE '%4.1%'", [SITE]
    )
    assert text(connect(as_of=first)) == "4.1"


def test_a_site_with_shells_is_remembered(connect, server):
    menu = "".join(f"<a href=/{number}>Harbour {number}</a>" for number in range(15))
    framed = shell("root.append('Low water')", f"<nav>{menu}</nav>")
    server.pages.update({SITE: drawing("<p>Hello"), f"{SITE}framed": framed, "http://b.test/": framed})
    text(connect(render="auto"))
    later = connect(render="auto")
    assert "Low water" in text(later, f"{SITE}framed")
    assert "Low water" not in text(later, "http://b.test/")


def test_check_sees_an_anchor_that_a_script_adds(connect, server):
    server.pages[SITE] = PROSE + "<a href=guide#springs>one</a> <a href=guide#neaps>two</a>"
    server.pages[f"{SITE}guide"] = (
        PROSE + "<h2>Springs</h2><script>document.querySelector('h2').id = 'springs'</script>"
    )
    assert [finding.link for finding in connect(render="auto").check([SITE]).findings] == [f"{SITE}guide#neaps"]


def test_check_follows_routes(connect, server):
    routes = """{
        '': '<p>Home <a href="#/guide">guide</a>',
        '#/guide': '<h1 id=top>Guide</h1><a href="#top">up</a> <a href="/gone">old</a>'}"""
    server.pages[SITE] = shell(f"root.innerHTML = {routes}[location.hash]")
    findings = connect(render="auto").check([SITE]).findings
    assert [(finding.source, finding.link) for finding in findings] == [(f"{SITE}#/guide", f"{SITE}gone")]
