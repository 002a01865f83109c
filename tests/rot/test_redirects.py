import csv
import random

import pytest

from squeal.formats.redirect_maps import Redirect, map_text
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
    assert "2 redirects, 1 unsure" in err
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
