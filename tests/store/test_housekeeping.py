import json
import time
from random import Random

import pytest

from tests.server import Reply, redirect


@pytest.fixture
def history(server, connect):
    """a.test has three versions and then fails; b.test has one. Returns when the second was fetched."""
    filler = [Random(number).randbytes(50_000).hex() for number in range(3)]
    versions = [f'<title>v{n}</title><a href="to{n}">word{n}</a> {filler[n]}' for n in range(3)]
    server.pages.update(
        {
            "http://a.test/": [*versions, Reply(status=403)],
            "http://www.a.test/x": "sub",
            "http://b.test/": '<title>b</title><a href="//a.test/">A</a>',
            "http://b.test/out": redirect("http://www.a.test/x"),
            "http://data.test/": "ends like a.test",
        }
    )
    web = connect(max_age=0)
    web.execute("CREATE TABLE mine AS SELECT url, url_id FROM page WHERE url IN ('b.test', 'b.test/out', 'data.test')")
    web.execute("INSERT INTO mine VALUES ('a.test', url_id('a.test')); DELETE FROM mine WHERE url = 'http://b.test/'")
    for _ in range(4):
        web.execute("FETCH link(source_url = 'a.test')")
        web.search("word0")
        time.sleep(0.005)
    return web.execute("SELECT fetched_at FROM page_version WHERE title = 'v1'").fetchone()[0]


def titles(web):
    return [title for (title,) in web.execute("SELECT title FROM page_version WHERE url = 'a.test' ORDER BY 1")]


def test_prune_keeps_the_last_good_versions(history, web):
    assert web.prune(keep=3).versions == 0
    assert (web.prune(before="2001-01-01").versions, titles(web)) == (0, ["v0", "v1", "v2"])
    assert (web.prune(keep=2).versions, titles(web)) == (1, ["v1", "v2"])
    removed = web.prune()
    assert (removed.pages, removed.versions, titles(web)) == (0, 1, ["v2"])
    assert removed.bytes_freed > 40_000
    assert web.execute("SELECT dest_url FROM rlink WHERE anchor LIKE 'word%'").fetchall() == [("http://a.test/to2",)]


def test_forget_drops_a_site_and_leaves_user_tables_and_ids(history, web):
    mine = "SELECT rowid, url, url(url_id) FROM mine"
    before = web.execute(mine).fetchall()
    assert web.forget("A.test").pages == 3
    assert web.execute("SELECT url FROM page ORDER BY 1").fetchall() == [("http://b.test/",), ("http://data.test/",)]
    assert (web.execute(mine).fetchall(), titles(web), web.search("word2")) == (before, [], [])
    assert web.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def test_the_command(history, cli):
    (info,) = json.loads(cli("store", "info", "--format", "json")[1])
    assert [info[key] for key in ("pages", "failed_pages", "versions", "sites")] == [5, 1, 7, 3]
    assert cli("store", "prune")[2].startswith("0 pages and 2 versions dropped")
    assert cli("store", "forget", "http://b.test/out")[2].startswith("1 page and 1 version dropped")


def test_forgetting_a_path_spares_its_namesakes(web):
    web.execute("SELECT 1 FROM page WHERE url IN ('a.test/blog', 'a.test/blog/1', 'a.test/blog?p', 'a.test/blogroll')")
    assert web.forget("test").pages == 0
    web.forget("a.test/blog")
    assert web.execute("SELECT url FROM page").fetchall() == [("http://a.test/blogroll",)]


def test_a_copy_that_is_forgotten_while_it_is_revalidated_is_fetched_again(server, connect):
    other, page = connect(), Reply("<title>A</title>", headers={"ETag": '"1"'})
    server.pages["http://a.test/"] = [page, lambda handler: other.forget("a.test") and Reply(status=304), page]
    web, sql = connect(max_age=0), "SELECT verdict, title FROM page WHERE url = 'a.test'"
    assert [web.execute(sql).fetchone() for _ in range(3)] == [("ok", "A"), ("error", None), ("ok", "A")]


def test_diff_says_that_the_page_now_fails(history, cli):
    assert "failed: HTTP 403" in cli("diff", "a.test")[2]
