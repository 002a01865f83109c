import csv
import random

import pytest

import squeal
from squeal.formats.redirect_maps import Redirect, map_text
from squeal.mining.soft_404 import probe_for
from tests.server import Reply

SITE = "http://a.test"
NAMES = ("tides", "buoys", "charts", "anchors")


def page(name):
    chance = random.Random(name)
    words = ["".join(chance.choices("abcdefghiklmnoprstu", k=6)) for _ in range(120)]
    return f"<title>All about {name}</title><h1>All about {name}</h1><p>{' '.join(words)}"


def publish(server, paths):
    server.pages.clear()
    server.pages.update({SITE + path: page(name) for name, path in paths.items()})
    server.pages[f"{SITE}/"] = "".join(f"<a href={path}>All about {name}</a>" for name, path in paths.items())


@pytest.fixture
def reorganised(server, cli):
    publish(server, {name: f"/{name}.html" for name in NAMES})
    cli("crawl", SITE)
    publish(server, {"tides": "/guide/tides/", "buoys": "/guide/buoys/", "charts": "/charts.html"})


def active(text):
    return [line for line in text.splitlines() if not line.startswith("#")]


def test_a_site_that_was_crawled_and_then_reorganised(reorganised, cli):
    status, out, err = cli("redirects", SITE, "--format", "netlify")
    assert (status, active(out)) == (0, ["/buoys.html /guide/buoys/ 301", "/tides.html /guide/tides/ 301"])
    assert "/anchors.html" in out
    assert "2 redirects, 0 unsure, 1 without a guess" in err
    rows = csv.DictReader(active(cli("redirects", SITE, "--offline")[1]))
    assert [(row["old_url"], row["new_url"]) for row in rows] == [
        (f"{SITE}/{name}.html", f"{SITE}/guide/{name}/") for name in ("buoys", "tides")
    ]


def test_a_new_map_keeps_the_rules_of_the_last(reorganised, server, cli):
    first = cli("redirects", SITE, "--format", "nginx")[1]
    server.pages[f"{SITE}/tides.html"] = Reply("", 301, {"Location": "/guide/tides/"})
    server.pages[f"{SITE}/guide/buoys"] = Reply("", 301, {"Location": "/guide/buoys/"})
    cli("query", f"SELECT * FROM page WHERE url = '{SITE}/guide/buoys'")
    assert active(cli("redirects", SITE, "--format", "nginx")[1]) == active(first) != []


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("old.txt", "/old/tides.html\n/old/%74ides.html\n"),
        ("old.txt", "/old/tides.html\n"),
        ("hits.csv", "Page,Views\r\n/old/tides.html,12\r\n"),
        ("sitemap.xml", f"<urlset><url><loc>{SITE}/old/tides.html</loc></url></urlset>"),
    ],
)
def test_old_addresses_from_a_file(server, cli, tmp_path, name, text):
    publish(server, {name: f"/guide/{name}.html" for name in NAMES})
    (tmp_path / name).write_text(text)
    assert cli("redirects", SITE, "--old", name, "--format", "netlify")[1].count(" /guide/tides.html 301") == 1


def test_an_old_address_of_another_site_is_named(server, web, caplog):
    publish(server, {})
    assert web.redirects(SITE, old="http://b.test/x").redirects == []
    assert "http://b.test/x" in caplog.text


def test_the_guesses_of_one_run_are_not_old_addresses_in_the_next(server, web):
    publish(server, {name: f"/{name}.html" for name in NAMES})
    web.crawl(SITE)
    publish(server, {name: f"/guide/{name}.html" for name in NAMES[1:]})
    first, second = ([each.old_url for each in web.redirects(SITE).redirects] for _ in range(2))
    assert f"{SITE}/guide/tides.html" in server.requested
    assert first == second


def test_a_rule_leaves_alone_the_live_pages_that_share_its_path(server, cli):
    publish(server, {"tides": "/view", "buoys": "/view?id=1"})
    cli("crawl", SITE)
    publish(server, {"tides": "/tides", "buoys": "/view?id=1"})
    rules = active(cli("redirects", SITE, "--format", "nginx")[1])
    assert rules == ['if ($request_uri ~ "^/view$") { return 301 "/tides"; }']


def test_a_site_that_is_down_gives_no_map(reorganised, server, cli):
    server.pages[f"{SITE}/"] = Reply("", 500)
    status, out, err = cli("redirects", SITE)
    assert (status, out) == (2, "")
    assert "500" in err


def rules(web, **options):
    """The rules that are sure, as paths."""
    found = web.redirects(SITE, **options).redirects
    return {each.old_url.removeprefix(SITE): each.new_url.removeprefix(SITE) for each in found if each.is_sure}


MOVES = {"/buoys.html": "/guide/buoys/", "/tides.html": "/guide/tides/"}


def test_names_alone_make_a_rule_only_if_the_user_allows_it(server, web):
    server.pages[f"{SITE}/"] = "<a href=/windows/install>Install</a> <a href=/linux/install>Install</a>"
    server.pages[f"{SITE}/windows/install"] = "<title>Install</title>Run the installer."
    assert rules(web) == {}
    assert rules(web, min_confidence=0.7) == {"/linux/install": "/windows/install"}


def test_a_given_budget_holds(reorganised, server, connect):
    server.log.clear()
    with pytest.raises(squeal.PartialAnswer):
        connect(max_fetches=2).redirects(SITE)
    assert len(set(server.requested) - {f"{SITE}/robots.txt"}) <= 3


def test_a_new_map_keeps_the_section_of_a_merged_page(reorganised, server, web):
    text = page("anchors").partition("<p>")[2]
    server.pages[f"{SITE}/charts.html"] += f"<h2 id=holding>All about anchors</h2><p>{text}"
    first = rules(web)
    server.pages[f"{SITE}/anchors.html"] = Reply("", 301, {"Location": "/charts.html#holding"})
    assert rules(web) == first == MOVES | {"/anchors.html": "/charts.html#holding"}


def test_a_stopgap_redirect_gives_way_to_the_page_itself(reorganised, server, web):
    for name in "tides", "anchors":
        server.pages[f"{SITE}/{name}.html"] = Reply("", 301, {"Location": "/charts.html"})
    assert rules(web) == MOVES | {"/anchors.html": "/charts.html"}


def test_a_temporary_redirect_is_a_rule_if_it_leads_to_the_same_page(reorganised, server, web):
    server.pages[f"{SITE}/tides.html"] = Reply("", 302, {"Location": "/guide/tides/"})
    server.pages[f"{SITE}/anchors.html"] = Reply("", 302, {"Location": "/charts.html"})
    assert rules(web) == MOVES
    assert "# /anchors.html /charts.html 301" in web.redirects(SITE).text("netlify")


def test_a_host_that_says_403_for_what_it_lacks(reorganised, server, web):
    for url in [probe_for(f"{SITE}/tides.html"), *(SITE + path for path in MOVES)]:
        server.pages[url] = Reply("", 403)
    assert rules(web) == MOVES


@pytest.mark.parametrize("status", [403, 500])
def test_a_former_page_that_cannot_be_judged_makes_the_map_partial(status, reorganised, server, cli):
    server.pages[f"{SITE}/tides.html"] = Reply("", status)
    exit_status, out, err = cli("redirects", SITE)
    assert (exit_status, "/buoys.html" in out, "/tides.html" in err) == (3, True, True)


def test_a_mistyped_root_is_an_error(reorganised, web):
    with pytest.raises(squeal.DataError, match="404"):
        web.redirects(f"{SITE}/nope/")


def test_a_site_that_moved_to_a_subdomain(server, web):
    publish(server, {name: f"/{name}.html" for name in NAMES})
    web.crawl(SITE)
    server.pages = {url.replace("//", "//docs."): html for url, html in server.pages.items()}
    server.pages[f"{SITE}/"] = "<a href=http://docs.a.test/>Our new site</a>"
    assert rules(web) == {f"/{name}.html": f"http://docs.a.test/{name}.html" for name in NAMES}


def test_a_rule_that_would_lead_to_itself_is_a_comment(reorganised, server, web):
    server.pages["http://www.a.test/anchors.html"] = page("anchors")
    server.pages[f"{SITE}/"] += "<a href=http://www.a.test/anchors.html>All about anchors</a>"
    last = web.redirects(SITE).redirects[-1]
    assert (last.new_url, last.is_sure) == ("http://www.a.test/anchors.html", False)


@pytest.mark.parametrize("old", ["tides.html", "old/tides.html", "a.test/old/tides.html"])
def test_an_old_address_may_be_relative(old, server, web):
    publish(server, {name: f"/guide/{name}.html" for name in NAMES})
    assert rules(web, old=old, min_confidence=0) == {"/" + old.removeprefix("a.test/"): "/guide/tides.html"}


def test_former_pages_come_before_links_that_never_worked(reorganised, server, web):
    server.pages[f"{SITE}/"] += "<a href=/a-typo>x</a>"
    assert [each.old_url for each in web.redirects(SITE).redirects[2:]] == [f"{SITE}/anchors.html", f"{SITE}/a-typo"]


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ("/a*/:b", "/c:d", "/a%2A/%3Ab /c%3Ad 301"),
        ("/view?id=1&p=2", "/one#top", "/view id=1 p=2 /one#top 301"),
        ("/view?1", "/one", "# /view?1 has moved to /one, but Netlify matches only a query of name=value pairs"),
        ("/a", "/a/", "# /a has moved to /a/, but Netlify ignores a slash at the end, so that would be a loop"),
        ("/a", "//b.test/", "/a http://a.test//b.test/ 301"),
    ],
)
def test_netlify(old, new, line):
    assert map_text([Redirect(SITE + old, SITE + new, True, 1, "")], "netlify").splitlines()[1:] == [line]


def test_a_broken_link_does_not_hide_that_the_old_site_is_unknown(server, cli):
    publish(server, {"tides": "/guide/tides/"})
    server.pages[f"{SITE}/"] += "<a href=/typo>Weather</a>"
    assert "not crawled before its move" in cli("redirects", SITE)[2]
    publish(server, {"tides": "/tides/"})
    assert "not crawled before its move" not in cli("redirects", SITE)[2]
