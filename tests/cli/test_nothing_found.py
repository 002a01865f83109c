"""What each command and each method says when it finds nothing. A new one fails here until it has a case."""

import shlex
from pathlib import Path

import pytest

import squeal
from squeal.connection import Connection
from squeal.connection.operation import operations_of
from tests.release.surface import commands
from tests.server import Reply

PAGES = {
    "http://a.test/": "<title>Ebb</title><p>The tide goes out",
    "http://app.test/": "<div id=root></div><script>start()</script>",
    "http://image.test/": Reply(b"\x89PNG", headers={"Content-Type": "image/png"}),
}
NETSCAPE = "<!DOCTYPE NETSCAPE-Bookmark-file-1><DL>{}</DL>"
FILES = {
    "links.sql": "SELECT anchor FROM link WHERE source_url = 'gone.test'",
    "plain.md": "No links",
    "web.md": "[a](http://a.test/)",
    "empty.csv": "",
    "empty.warc": "",
    "none.html": NETSCAPE.format(""),
    "one.html": NETSCAPE.format('<DT><A HREF="http://a.test/">Ebb</A>'),
    "topics.jsonl": '{"topic": "tide", "seeds": ["gone.test"], "targets": ["gone.test/tide"]}',
}
EMPTY = "the store holds no pages"
NO_BOOKMARKS = "'me' has no bookmarks"

# A command line -> words that it must write to stderr. Commands before `;` only fill the store.
COMMANDS = {
    "query 'SELECT * FROM link'": EMPTY,
    "query \"SELECT * FROM cell WHERE url = 'app.test'\"": "JavaScript",
    "query --offline \"SELECT * FROM cell WHERE url = 'a.test'\"": "offline, and not stored",
    "query \"SELECT * FROM sitemap WHERE site = 'gone.test'\"": "404",
    "query \"SELECT * FROM sitemap WHERE site = 'map.xml'\"": "map.xml: not a URL",
    "query \"SELECT * FROM moved WHERE old_url = 'a.test'\"": "no new address: it is alive",
    "query \"SELECT * FROM rlink WHERE dest_url = 'a.test'\"": EMPTY,
    "crawl a.test; query --as-of 2001-01-01 'SELECT * FROM page'": "no pages at the as-of time",
    "run links.sql": "http://gone.test/: HTTP 404",
    "table a.test": "no table",
    "table a.test --list": "no table",
    "table gone.test": "404",
    "table app.test": "JavaScript",
    "table image.test": "tables cannot be read from image/png",
    "extract a.test": "no list",
    "extract gone.test --all-pages": "404",
    "ask otter": EMPTY,
    "crawl a.test; ask otter": "no stored passage has any word",
    "crawl image.test; ask otter": "no text",
    "index": EMPTY,
    "search otter": EMPTY,
    "crawl a.test; search otter": "no stored page has all of “otter”",
    "learn v a.test name=otter": "the nearest text is",
    "crawl gone.test": "404",
    "crawl app.test": "JavaScript",
    "crawl image.test": "links cannot be read from image/png",
    "crawl a.test --offline": "needs the network",
    "crawl a.test; crawl a.test": "stored and fresh",
    "crawl --topic otter": "no helper gave a page",
    "import empty.csv": "it is empty",
    "import empty.warc": "it is empty",
    **{f"export out.{kind}": EMPTY for kind in ("warc", "graphml", "parquet", "lake", "md", "jsonl")},
    "crawl a.test; export out.warc --site b.test": "no page of b.test is stored",
    "crawl a.test; export out.warc --since 2999-01-01": "no page is new since 2999-01-01",
    "crawl a.test; export out.gexf": "no stored page links to another",
    "rank": EMPTY,
    "duplicates": EMPTY,
    "crawl a.test; duplicates --mirrors": "among 1 stored page, no two have a similarity of 0.8",
    "diff a.test": "no version of http://a.test/ is stored",
    "crawl a.test; diff a.test": "only one version",
    "crawl a.test; diff a.test --whole-site --since 0s": "nothing changed in 1 stored page",
    "watch 'SELECT 1 AS a' --key a": "baseline is recorded",
    "watch 'SELECT 1 AS a' --key a; watch 'SELECT 1 AS a' --key a": "no change",
    "watch \"SELECT * FROM cell WHERE url = 'app.test'\" --key url": "JavaScript",
    "watch --list": "no query is watched",
    "watch --forget shop": "no such watch",
    "check folder": "no file there is of a kind",
    "check plain.md": "no link was found",
    "check web.md --offline": "links to the Web are skipped",
    "check web.md --ignore a.test": "every link was skipped",
    "check http://gone.test/": "404",
    "check http://app.test/": "JavaScript",
    "check http://image.test/": "image/png",
    "audit gone.test": "404",
    "audit app.test": "JavaScript",
    "audit image.test": "not an HTML page",
    "audit a.test --offline": "offline, and not stored",
    "audit a.test --only broken_link": "no fault found",
    "audit a.test --only orphan_page": "no sitemap could be read",
    "query \"SELECT * FROM site_page WHERE site = 'a.test'\"": "no page of http://a.test/ is stored",
    "moved gone.test": "no live page is clearly the same",
    "redirects a.test": "no known address",
    "moved a.test": "it is alive",
    "moved a.test --offline": "offline, and not stored",
    "similar gone.test": "404",
    "similar a.test --offline": "it is not stored",
    "homepage Ada Nobody": "no backlink has the name",
    "bookmarks import": "no browser profile was found",
    "bookmarks import none.html": "none.html: 0 bookmarks",
    "bookmarks export": NO_BOOKMARKS,
    "bookmarks check": NO_BOOKMARKS,
    "bookmarks check none.html": "nothing to check",
    "bookmarks recommend": NO_BOOKMARKS,
    "bookmarks import one.html; bookmarks recommend": "no other stored page is good enough",
    "bookmarks recommend --list": "no open recommendations",
    "bookmarks rate add a.test": "never recommended",
    "bookmarks watch": NO_BOOKMARKS,
    "study locality": "no two pages to compare",
    "study growth": "no two pages to compare",
    "study crawlers topics.jsonl": "no seed could be fetched",
    "study peers": "needs at least 10 stored pages",
    "store prune": EMPTY,
    "crawl a.test; store prune": "no page had more than 1 version",
    "store forget b.test": "no page of b.test is stored",
    "peer --preview": "nothing is shared until you choose",
    "peer --preview --share a.test": "nothing under http://a.test/ is shared",
    "peer --preview --share-bookmarks": "no page of a bookmark is shared",
    "peer --preview --share-idle": "the idle crawl has found nothing",
    "peer list": "no peer is known",
    "peer remove b.test": "no such peer",
    "cluster import folder --lake lake": "no WARC or WAT file",
    "cluster crawl a.test --lake lake --offline": "needs the network",
}
ON_SPARK = {
    "cluster query --lake lake \"SELECT anchor FROM link WHERE source_url = 'gone.test'\"": "1 page failed",
    "cluster rank --lake lake": "there is no lake",
    "cluster compact --lake lake": "there is no lake",
}
COMMANDS_THAT_SEEK_NOTHING = {"login", "demo", "serve", "mcp", "store info", "peer key", "peer approve"}

# A method -> its arguments, and words that it must log or raise, on an empty store.
METHODS = {
    "ask": (["otter"], EMPTY),
    "index": ([], EMPTY),
    "search": (["otter"], EMPTY),
    "table": (["a.test"], "no table"),
    "page_tables": (["a.test"], "no table"),
    "read": (["a.test/#otter"], "no section"),
    "extract": (["a.test"], "no list"),
    "learn": (["v", [{"url": "a.test", "name": "otter"}]], "the nearest text is"),
    "rank": ([], EMPTY),
    "duplicates": ([], EMPTY),
    "mirrors": ([], EMPTY),
    "diff": (["a.test"], "no version"),
    "changes": (["a.test", "1d"], "no page of http://a.test/ is stored"),
    "watch": (["SELECT 1 AS a", "a"], "baseline is recorded"),
    "watches": ([], "no query is watched"),
    "forget_watch": (["shop"], "no such watch"),
    "crawl": (["app.test"], "JavaScript"),
    "prune": ([], EMPTY),
    "forget": (["a.test"], "no page of a.test is stored"),
    "import_table": (["empty.csv"], "it is empty"),
    "import_archive": (["empty.warc"], "it is not a WARC"),
    "export": (["out.warc"], EMPTY),
    "check": (["folder"], "no file there"),
    "redirects": (["a.test"], "no known address"),
    "audit": (["gone.test"], "404"),
    "moved": (["gone.test"], "no live page is clearly the same"),
    "similar": (["gone.test"], "404"),
    "homepage": (["Ada Nobody"], "no backlink has the name"),
    "export_bookmarks": (["out.html"], NO_BOOKMARKS),
    "check_bookmarks": ([], NO_BOOKMARKS),
    "recommend": ([], NO_BOOKMARKS),
    "recommendations": ([], "no open recommendations"),
    "rate_recommendation": (["a.test", "add"], "never recommended"),
    "rate_recommendations": (["add", ["a.test"]], "never recommended"),
    "watch_bookmarks": ([], NO_BOOKMARKS),
    "study_locality": ([], "no two pages"),
    "study_growth": ([], "no two pages"),
    "study_crawlers": (["topics.jsonl"], "no seed could be fetched"),
    "study_peers": ([], "needs at least 10"),
    "peers": ([], "no peer is known"),
    "remove_peers": (["b.test"], "no such peer"),
}
METHODS_WHOSE_RESULT_SAYS_WHY = {"trace_moves", "import_bookmarks"}
METHODS_THAT_SEEK_NOTHING = {"login", "info", "schema", "plan", "approve_peers", "browser_profiles"}


@pytest.fixture(autouse=True)
def _inputs(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    server.pages.update(PAGES)
    Path("folder").mkdir()
    for name, text in FILES.items():
        Path(name).write_text(text)


def name_of(line):
    words = line.rpartition("; ")[2].split()
    return " ".join(words[:2]) if " ".join(words[:2]) in squeal.cli.app.COMMANDS else words[0]


def test_every_command_and_method_has_a_case():
    assert {*map(name_of, COMMANDS | ON_SPARK), *COMMANDS_THAT_SEEK_NOTHING} == commands().keys()
    assert {*METHODS, *METHODS_WHOSE_RESULT_SAYS_WHY, *METHODS_THAT_SEEK_NOTHING} == operations_of(Connection).keys()


@pytest.mark.parametrize("line", COMMANDS)
def test_a_command_says_why(cli, caplog, line):
    *_, (_, _, err) = [cli(*shlex.split(command)) for command in line.split("; ")]
    assert COMMANDS[line] in err
    assert caplog.messages == []  # or the terminal would show it twice


@pytest.mark.spark
@pytest.mark.parametrize("line", ON_SPARK)
def test_a_command_on_spark_says_why(spark, cli, line):
    assert ON_SPARK[line] in cli(*shlex.split(line))[2]


@pytest.mark.parametrize("name", METHODS)
def test_a_method_logs_or_raises_why(web, caplog, name):
    arguments, words = METHODS[name]
    try:
        getattr(web, name)(*arguments)
    except squeal.Error as error:
        said = caplog.text + str(error)
    else:
        said = caplog.text
    assert words in said


def test_a_result_says_why(web):
    assert "it is alive" in web.trace_moves(["a.test"])[0].why_none
    assert [file.entries for file in web.import_bookmarks("none.html").files] == [0]


def test_a_listener_of_the_users_does_not_swallow_the_notices(web, caplog):
    web.rank(listener=squeal.Listener())
    assert EMPTY in caplog.text


def test_a_partial_check_says_so_in_its_result_and_in_the_log(web, server, caplog):
    assert web.check("plain.md").partial == []
    Path("folder/binary.md").write_bytes(bytes(range(256)))
    (reason,) = web.check("folder").partial
    assert "binary.md" in reason and f"partial answer: {reason}" in caplog.text
    server.pages["http://a.test/"] = "<a href=1>1</a> <a href=2>2</a>"
    assert "max-pages" in web.check("http://a.test/", max_pages=1).partial[0]


def test_require_ok_fails_a_crawl_and_a_check_of_a_shell(cli):
    for command in ("crawl", "check"):
        assert [cli(command, "http://app.test/", *flags)[0] for flags in ([], ["--require-ok"])] == [0, 3]


def test_a_command_that_found_something_adds_no_excuse(cli, server):
    server.pages.update({"http://a.test/": "<a href=1>tide</a>", "http://a.test/1": "<p>The tide goes out"})
    for line in ("crawl a.test", "check http://a.test/", "rank", "export out.gexf", "store forget a.test"):
        assert "note:" not in cli(*shlex.split(line))[2], line
