import re
import time

import pytest

import squeal
from tests.server import Reply, redirect

A = "http://a.test"


def links(*targets):
    return "".join(f'<a href="{target}">to {target}</a>' for target in targets)


def stored(web):
    return sorted(url.removeprefix("http://") for (url,) in web.execute("SELECT url FROM page"))


@pytest.fixture
def site(server):
    server.pages.update(
        {
            f"{A}/": links("docs/", "blog/1", "//sub.a.test/", "//b.test/", "mailto:x@a.test"),
            f"{A}/docs/": links("one", "/"),
            f"{A}/docs/one": links("deep/two"),
            f"{A}/docs/deep/two": "the end",
            f"{A}/blog/1": "a post",
            "http://sub.a.test/": "a subdomain",
            "http://b.test/": "elsewhere",
        }
    )


DOCS = ["a.test/docs/", "a.test/docs/deep/two", "a.test/docs/one"]
HOST = ["a.test/", "a.test/blog/1", *DOCS]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, HOST),
        ({"scope": "dir"}, DOCS),
        ({"scope": "site"}, [*HOST, "sub.a.test/"]),
        ({"scope": "any"}, [*HOST, "b.test/", "sub.a.test/"]),
        ({"exclude": "/blog/"}, ["a.test/", *DOCS]),
        ({"include": ["one$", "two$"]}, DOCS),
        ({"depth": 0}, ["a.test/docs/"]),
        ({"depth": 1}, ["a.test/", "a.test/docs/", "a.test/docs/one"]),
    ],
)
def test_scope(options, expected, site, server, web):
    summary = web.crawl("a.test/docs/", **options)
    assert stored(web) == expected
    assert (summary.complete, summary.pages) == (True, len(expected))
    assert len(server.requested) == len(set(server.requested))


def test_pages_per_site(site, web):
    summary = web.crawl("a.test", scope="any", pages_per_site=2)
    assert web.execute("SELECT site(url), count(*) FROM page GROUP BY 1").fetchall() == [("a.test", 2), ("b.test", 1)]
    assert summary.skipped["over the limit for their site"] > 0


def test_a_shorter_way_to_a_page_brings_its_links_within_the_depth(server, web):
    server.pages.update(
        {
            f"{A}/": links("slow", "1"),
            f"{A}/1": links("2"),
            f"{A}/2": links("hub"),
            f"{A}/slow": Reply(links("hub"), wait=1),
            f"{A}/hub": links("leaf"),
        }
    )
    web.crawl("a.test", depth=3)
    assert "a.test/leaf" in stored(web)
    assert server.requested.count(f"{A}/hub") == 1


def test_a_seeds_redirect_widens_the_scope_and_an_exit_does_not(server, web):
    server.pages.update(
        {
            f"{A}/": redirect("http://www.a.test/"),
            "http://www.a.test/": links("in", "out"),
            "http://www.a.test/out": redirect("http://b.test/"),
            "http://b.test/": links("more", "//www.a.test/only-from-outside"),
        }
    )
    web.crawl("a.test")
    assert stored(web) == ["a.test/", "b.test/", "www.a.test/", "www.a.test/in", "www.a.test/out"]
    assert web.execute("SELECT DISTINCT source_url FROM link").fetchall() == [("http://www.a.test/",)]


def test_sitemaps_add_pages_in_scope(server, connect, tmp_path):
    server.pages[f"{A}/"] = "no links"
    server.pages[f"{A}/sitemap.xml"] = f"<urlset><url><loc>{A}/orphan</loc></url><url><loc>http://b.test/</loc></url>"
    for sitemaps, expected in ((True, ["a.test/", "a.test/orphan"]), (False, ["a.test/"])):
        web = connect(db=tmp_path / f"{sitemaps}.db")
        web.crawl("a.test", sitemaps=sitemaps)
        assert stored(web) == expected


@pytest.mark.parametrize("stored_before", [False, True])
def test_nofollow_in_all_three_forms(stored_before, server, web):
    server.pages.update(
        {
            f"{A}/": links("meta", "header") + '<a rel="ugc NoFollow" href="1">x</a>',
            f"{A}/meta": '<meta name="robots" content="noindex, nofollow">' + links("2"),
            f"{A}/header": Reply(links("3"), headers={"X-Robots-Tag": "none"}),
        }
    )
    if stored_before:
        web.execute("SELECT 1 FROM page WHERE url IN ('a.test', 'a.test/meta', 'a.test/header')")
    assert web.crawl("a.test").skipped == {"nofollow": 3}
    assert web.crawl("a.test", ignore_nofollow=True).pages == 6


def onward(step):
    return lambda handler: f"<title>{handler.path}</title>" + links(step(handler.path))


@pytest.mark.parametrize(
    ("page", "trap", "most"),
    [
        (onward(lambda url: url + "&s=1"), "parameters that keep growing", 4),
        (onward(lambda url: url + f"&s{len(url)}=1"), "parameters that keep growing", 21),
        (onward(lambda url: url + "x" * 300), "overlong URLs", 8),
        (onward(lambda url: f"?month={int(url.partition('=')[2]) + 1}"), "an endless series", 102),
    ],
)
def test_traps_in_the_query(page, trap, most, server, web):
    server.pages[f"{A}/"] = page
    assert web.crawl("a.test/?month=1").skipped == {f"trap: {trap}": 1}
    assert len(server.requested) <= most + 1


@pytest.mark.parametrize(("titled", "most"), [(False, 4), (True, 5)])
def test_a_site_that_answers_every_path(titled, most, server, web):
    class Everything(dict):
        def get(self, url, default=None):
            return url * titled + links(*["more/", "other/"][: 2 - titled])

    server.pages = Everything()
    summary = web.crawl("a.test")
    assert summary.verdicts["ok"] <= most
    assert all(reason.startswith("trap") for reason in summary.skipped)


def test_max_pages_then_the_rest_then_a_recrawl(site, server, connect):
    server.pages[f"{A}/blog/1"] = [Reply("a post", headers={"ETag": '"1"'}), Reply(status=304)]
    web = connect()
    first, second, third = web.crawl("a.test", max_pages=2), web.crawl("a.test", max_pages=2), web.crawl("a.test")
    assert [(run.resumed, run.pages, run.complete) for run in (first, second, third)] == [
        (False, 2, False),
        (True, 2, False),
        (True, 1, True),
    ]
    assert len(server.requested) == len(set(server.requested))
    server.log.clear()
    assert (web.crawl("a.test").pages, server.log) == (5, [])
    assert connect(max_age=0).crawl("a.test").verdicts == {"ok": 5}
    assert [request.target for request in server.log if "If-None-Match" in request.headers] == [f"{A}/blog/1"]


def test_more_hosts_than_are_served_at_once(server, connect):
    hosts = [f"http://h{number}.test/" for number in range(12)]
    for host in hosts:
        server.pages.update({host: links(*range(60)), **{f"{host}{number}": "x" for number in range(60)}})
    assert connect(concurrency=1, per_host=1).crawl(hosts, sitemaps=False).verdicts == {"ok": 12 * 61}


def test_a_later_query_may_check_the_links_of_a_private_site(server, connect):
    server.pages["/"] = links("skipped")
    connect(proxy=None).crawl(server.url, depth=0)
    rows = connect(proxy=None).execute("SELECT verdict FROM link JOIN page ON url = dest_url").fetchall()
    assert rows == [("gone",)]


def test_the_command_says_why_it_stopped_and_what_it_skipped(site, cli, tmp_path):
    (tmp_path / "seeds.csv").write_text("name;address\nFirst site;a.test\n")
    status, out, err = cli("crawl", "--seeds", "seeds.csv")
    assert (status, out) == (0, "")
    assert "no page in its scope is left" in err
    assert "2 skipped: out of scope, such as http://sub.a.test/" in err
    assert re.search(r"^5 pages, 5 fetched, 0 reused, 0 failed", err, re.MULTILINE)


@pytest.mark.parametrize(
    ("seeds", "options", "message"),
    [([], {}, "at least one"), ("mailto:x@a.test", {}, "not an HTTP"), ("a.test", {"exclude": "*.pdf"}, r"write \.\*")],
)
def test_bad_input(seeds, options, message, web, server):
    with pytest.raises(squeal.ProgrammingError, match=message):
        web.crawl(seeds, **options)
    assert server.log == []


def test_failures_do_not_take_every_runs_turn(server, web):
    server.pages.update({f"{A}/": links(*range(6), "good"), **{f"{A}/{n}": Reply(status=403) for n in range(6)}})
    for _ in range(3):
        web.crawl("a.test", max_pages=3)
    assert f"{A}/good" in server.requested


def test_a_page_that_is_found_by_a_shorter_way_while_it_is_fetched(server, web):
    server.pages.update(
        {
            f"{A}/": links("slow", "1"),
            f"{A}/1": links("2"),
            f"{A}/2": links("hub"),
            f"{A}/slow": Reply(links("hub"), wait=0.7),
            f"{A}/hub": Reply(links("leaf"), wait=1.2),
        }
    )
    assert web.crawl("a.test", depth=3).skipped == {}
    assert "a.test/leaf" in stored(web)


def test_a_later_run_learns_where_later_seeds_lead(server, web):
    server.pages.update({"http://b.test/": redirect("http://www.b.test/"), "http://www.b.test/": links("in")})
    assert not web.crawl(["a.test", "b.test"], max_pages=1).complete
    assert web.crawl(["a.test", "b.test"]).complete
    assert "www.b.test/in" in stored(web)


def test_sitemap_indexes_without_end(server, web):
    server.pages[f"{A}/sitemap.xml"] = lambda handler: (
        f"<sitemapindex><sitemap><loc>{A}/sitemap.xml?{len(handler.path)}{'x' * len(handler.path)}</loc></sitemap>"
    )
    web.crawl("a.test")
    assert len(server.requested) == 6


def test_a_calendar_with_days_is_a_trap_and_a_dated_archive_is_not(server, web):
    server.pages[f"{A}/"] = lambda handler: links(
        *(f"{page}?month={int(handler.path.partition('=')[2]) + 1}" for page in ("/", "/day"))
    )
    assert web.crawl("a.test/?month=1").skipped == {"trap: an endless series": 1}
    archive = [f"http://b.test/{2000 + number // 12}/{number % 12 + 1}/" for number in range(130)]
    server.pages.update({url: links(*archive[number + 1 : number + 2]) for number, url in enumerate(archive)})
    assert web.crawl(archive[0]).pages == 130


def test_session_ids(server, web):
    server.pages[f"{A}/"] = lambda handler: links(*(f"/?page={n}&sid={time.time_ns()}" for n in (1, 2)))
    summary = web.crawl("a.test")
    assert (summary.pages, list(summary.skipped)) == (3, ["trap: one page under many session ids"])


def test_honest_pages_that_resemble_traps(server, web):
    same = links("intro", "/de/", "/2011/11/11/11/11/x")
    server.pages.update({f"{A}/en/": same, f"{A}/de/": same, f"{A}/2011/11/11/11/11/x": links("/a/a/a/a/")})
    assert web.crawl("a.test/en/").skipped == {"trap: a path that keeps growing": 1}
    assert "a.test/de/intro" in stored(web)
    assert web.crawl("a.test/en/", ignore_traps=True).skipped == {}


def test_a_folder_named_without_its_slash(site, server, web):
    server.pages[f"{A}/docs"] = redirect("/docs/", 301)
    web.crawl("a.test/docs", scope="dir")
    assert stored(web) == ["a.test/docs", *DOCS]


def test_a_dead_seed_is_not_a_success(cli):
    status, _, err = cli("crawl", "a.test", "--quiet")
    assert (status, "no seed could be fetched" in err) == (3, True)
