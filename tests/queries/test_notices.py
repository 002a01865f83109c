"""An answer that is empty because of its pages says so, with the URL and the cause."""

import logging

import pytest

from squeal.apps import RELATIONS
from squeal.document import cells, elements, limits, readers
from squeal.document.base import Document
from squeal.errors import PartialAnswer, ProgrammingError
from squeal.net.addresses import VPN_ADDRESSES
from squeal.pages.problems import Problem, summarize
from squeal.plugins import Access, Column, Key, Relation
from squeal.relations.page_parts import page_part
from tests.server import Reply, redirect

A = "http://a.test/"
SHELL = '<title>App</title><div id="root"></div><script src="app.js"></script>'
IMAGE = Reply(b"\x89PNG\r\n", headers={"Content-Type": "image/png"})
UNUSABLE = {"down": "503", "gone": "404", "shell": "JavaScript", "image": "image/png"}


def lines_of(context, request):
    for page in context.fetch(request.values):
        if page.verdict == "ok" and (document := context.document(page)).encoding:
            yield from ((page.url, line) for line in document.body.decode().splitlines() if "plain" in line)


def items_of(document, selector):
    found = document.select(selector or "li")
    if not found:
        document.warn("no list was found")
    return [(selector or "li", text) for text, _, _ in found]


PLUGIN = Relation("line", "", [Column("url", "URL", ""), Column("line", "TEXT", "")], [Access((Key("url"),))], lines_of)
ITEM = page_part(
    "item", "", [Column("selector", "TEXT", ""), Column("text", "TEXT", "")], items_of, options=["selector"]
)

READS = {
    "link": "SELECT dest_url FROM link WHERE source_url = ?",
    "resource": "SELECT url FROM resource WHERE source_url = ?",
    "element": "SELECT text FROM element WHERE url = ? AND selector = 'h1'",
    **{name: f"SELECT * FROM {name} WHERE url = ?" for name in ("cell", "metadata", "tag", "att", "header", "list")},
    **{name: f"SELECT * FROM {name} WHERE url = ?" for name in ("article", "section", "record", "table_row", "entity")},
    **{name: f"SELECT * FROM {name} WHERE url = ?" for name in ("next_page", "pagination")},
    **{name: f"SELECT {name} FROM page WHERE url = ?" for name in ("title", "text", "markdown", "contents")},
    "aligned_record": "SELECT * FROM aligned_record WHERE url = ?1 AND first_url = ?1",
    "plug-in": "SELECT * FROM line WHERE url = ?",
}


@pytest.fixture(autouse=True)
def _site(server, monkeypatch):
    monkeypatch.setattr("squeal.connection.base.RELATIONS", [*RELATIONS, PLUGIN, ITEM])
    server.pages.update(
        {
            A: "<title>A</title><h1>Ebb</h1><ul><li><a href=item-2.html>two</a><li><a href=shop/3.html>three</a></ul>",
            f"{A}bare": "<h1>Flood</h1><p>Nothing else",
            f"{A}down": Reply(status=503, headers={"Retry-After": 0}),
            f"{A}shell": SHELL,
            f"{A}image": IMAGE,
            f"{A}plain": Reply("plain words", headers={"Content-Type": "text/plain"}),
        }
    )


def test_each_relation_names_the_url_and_the_cause(web, connect):
    web.execute("SELECT url FROM page WHERE url = ?", [f"{A}down"])
    online, offline = web, connect(offline=True)  # which spares the retries of a 503
    for name, sql in READS.items():
        for path, cause in UNUSABLE.items():
            (notice,) = (offline if path == "down" else online).execute(sql, [A + path]).notices
            assert notice.startswith(f"{A}{path}: ") and cause in notice, name
        expected = [f"{A}bare: no list was found"] if name.endswith("record") else []
        assert [notice.partition(";")[0] for notice in web.execute(sql, [f"{A}bare"]).notices] == expected, name


def test_every_relation_that_parses_pages_is_among_those():
    tested = READS.keys() | {"feed_entry"}  # which has causes of its own, in test_feeds.py
    assert {relation.name for relation in RELATIONS if relation.part or relation.parses_pages} <= tested


def test_text_has_text_but_no_links(web):
    assert web.execute(READS["text"], [f"{A}plain"]).notices == []
    assert web.execute(READS["plug-in"], [f"{A}plain"]).notices == []
    assert web.execute(READS["link"], [f"{A}plain"]).notices == [f"{A}plain: link rows cannot be read from text/plain"]


@pytest.mark.parametrize(
    ("columns", "causes"),
    [
        ("url", []),
        ("*", ["404", "JavaScript", "image/png"]),
        ("verdict", []),
        ("status, text", ["JavaScript", "image/png"]),
        ("text, needs_javascript, content_type", ["404"]),
    ],
)
def test_page_is_silent_about_what_its_columns_show(web, columns, causes):
    sql = f"SELECT {columns} FROM page WHERE url IN (?, ?, ?)"
    notices = web.execute(sql, [f"{A}gone", f"{A}shell", f"{A}image"]).notices
    assert [cause for cause in UNUSABLE.values() if cause in str(notices)] == causes


@pytest.mark.parametrize(
    "source", ["(SELECT * FROM page)", "every_page", "(WITH p AS (SELECT * FROM page) SELECT * FROM p)"]
)
def test_a_star_in_a_view_or_subquery_hides_no_notice(web, source):
    web.execute("CREATE VIEW every_page AS SELECT * FROM page")
    for path in ("gone", "shell", "image"):
        (notice,) = web.execute(f"SELECT text FROM {source} WHERE url = ?", [A + path]).notices
        assert UNUSABLE[path] in notice


def test_a_status_explains_only_a_failure_that_it_shows(web, server):
    server.pages[f"{A}robots.txt"] = "User-agent: *\nDisallow: /bare"
    server.pages[A] = Reply("Wait", 202, {"x-amzn-waf-action": "challenge"})
    cursor = web.execute("SELECT title, status FROM page WHERE url IN (?, ?, ?)", [A, f"{A}bare", f"{A}gone"])
    assert sorted(cursor.notices) == [
        f"{A}: HTTP 202 with a check for robots in place of the page",
        f"{A}bare: disallowed by robots.txt",
    ]


def test_error_body_names_a_failure_that_is_no_4xx(web):
    cursor = web.execute("SELECT contents FROM error_body WHERE url = ?", [f"{A}down"])
    assert (cursor.fetchall(), cursor.notices) == ([], [f"{A}down: HTTP 503 Service Unavailable"])


def test_similar_says_that_its_seed_is_a_shell(web):
    assert "JavaScript" in str(web.execute("SELECT url FROM similar WHERE seed_url = ?", [f"{A}shell"]).notices)


def test_similar_is_partial_if_the_budget_left_it_nothing(connect):
    with pytest.raises(PartialAnswer, match="max-fetches"):
        connect(max_fetches=0).similar(A)


@pytest.mark.parametrize("command", ["store forget", "export a.warc --site", "bookmarks rate read"])
def test_a_message_about_an_unknown_address_leaves_out_its_password(cli, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    cli("query", READS["title"], "-p", A)
    _, _, err = cli(*command.split(), "http://me:secret@b.test/")
    assert "http://me@b.test/" in err and "secret" not in err


def test_relations_that_judge_pages_add_no_notice(web):
    for relation in ("health", "redirect", "error_body"):
        assert web.execute(f"SELECT * FROM {relation} WHERE url = ?", [f"{A}gone"]).notices == []
    assert "not an HTTP" in web.execute("SELECT * FROM redirect WHERE url = 'ftp://a.test/'").notices[0]


def test_many_pages_are_summed_by_cause(web, server):
    for number in range(2):
        body = f'{{"error": "no {number}\x1b"}}'
        server.pages[f"{A}api{number}"] = Reply(body, 400, {"Content-Type": "application/json"})
    paths = [*(f"gone{number}" for number in range(5)), "api0", "api1"]
    sql = f"SELECT * FROM link JOIN cell ON url = source_url WHERE url IN ({','.join('?' * len(paths))})"
    assert web.execute(sql, [A + path for path in paths]).notices == [
        f"5 pages ({A}gone0, {A}gone1, {A}gone2 and 2 more): HTTP 404 Not Found",
        f"2 pages ({A}api0, {A}api1): HTTP 400 Bad Request",
    ]
    (alone,) = web.execute(READS["link"], [f"{A}api0"]).notices
    assert '{"error": "no 0' in alone and "\x1b" not in alone


def test_the_number_and_length_of_notices_are_bounded():
    notices = summarize(Problem(f"http://me:secret@a.test/{n}{'x' * 999}", f"cause {n}") for n in range(50))
    assert len(notices) == 11 and notices[-1].startswith("40 pages") and "secret" not in str(notices)
    assert max(map(len, notices)) < 700


def test_private_addresses_share_one_notice_with_the_remedy(web, server):
    server.pages[A] = "<a href=//127.0.0.1:1/>1</a><a href=//127.0.0.2:1/>2</a><a href=mailto:x@a.test>3</a>"
    sql = "SELECT {} FROM link JOIN page ON url = dest_url WHERE source_url = 'a.test'"
    (notice,) = web.execute(sql.format("verdict")).notices
    assert notice.startswith("2 pages") and notice.endswith("set allow-private")
    assert web.execute(sql.format("error")).notices == []
    assert summarize(Problem(url, VPN_ADDRESSES) for url in "ab") == [f"2 pages (a, b): {VPN_ADDRESSES}"]


def test_a_part_adds_its_own_cause(web):
    cursor = web.execute("SELECT text FROM item WHERE url IN (?, ?)", [A, f"{A}bare"])
    assert (cursor.fetchall(), cursor.notices) == ([("two",), ("three",)], [f"{A}bare: no list was found"])


class Scan(Document):
    @property
    def text(self):
        self.warn("it is a scan")
        return ""


def test_a_reader_adds_its_own_cause(web, monkeypatch):
    monkeypatch.setitem(readers.READERS, "image/png", f"{__name__}:Scan")
    assert web.execute(READS["text"], [f"{A}image"]).notices == [f"{A}image: it is a scan"]


@pytest.mark.parametrize(
    ("name", "module", "limit"),
    [
        *((name, limits, "MAX_ROWS") for name in ("element", "cell", "metadata", "tag", "att")),
        ("element", limits, "MAX_CHARACTERS"),
        ("cell", cells, "MAX_ROWS"),
        ("att", elements, "MAX_ANCHOR_CHARACTERS"),
    ],
)
def test_a_cut_is_reported(web, server, monkeypatch, name, module, limit):
    server.pages[A] = "<meta name=a content=b><h1>x</h1><table><td>1<td>2</table>" * 2
    assert web.execute(READS[name], [A]).notices == []
    monkeypatch.setattr(module, limit, 1)
    assert web.execute(READS[name], [A]).notices == [f"{A}: {limits.CUT_SHORT}"]


def test_notices_reach_the_terminal_and_the_log(cli, web, caplog):
    status, _, err = cli("query", READS["link"], "-p", f"{A}gone")
    assert (status, err.splitlines()[0]) == (0, f"note: {A}gone: HTTP 404 Not Found")
    with caplog.at_level(logging.WARNING):
        web.execute(READS["link"], [f"{A}gone"])
    assert caplog.messages == [f"{A}gone: HTTP 404 Not Found"]


def test_require_ok_makes_the_answer_partial(cli, connect):
    status, _, err = cli("query", "--require-ok", READS["link"], "-p", f"{A}shell")
    assert (status, err.count("JavaScript")) == (3, 1)
    web = connect(require_ok=True)
    with pytest.raises(PartialAnswer, match="404") as caught:
        web.execute("SELECT title, status FROM page WHERE url IN (?, ?) ORDER BY 2", [A, f"{A}gone"])
    assert caught.value.rows == [("A", 200), (None, 404)]
    with pytest.raises(PartialAnswer, match="nothing was written"):
        web.execute(f"CREATE TABLE t AS {READS['link']}", [f"{A}gone"])
    assert web.execute("SELECT verdict FROM page WHERE url = ?", [f"{A}gone"]).fetchall() == [("gone",)]


def test_a_skipped_page_and_a_plan_add_no_notice(connect):
    assert connect(offline=True, allow_partial=True).execute(READS["link"], [A]).notices == []
    connect().execute(READS["link"], [f"{A}gone"])
    assert connect(require_ok=True).execute(f"EXPLAIN {READS['link']}", [f"{A}gone"]).notices == []


@pytest.fixture
def stored(web, server):
    web.execute("SELECT url FROM page WHERE url IN (?, ?, ?, ?)", [A, f"{A}bare", f"{A}gone", f"{A}image"])
    server.log.clear()
    return web


@pytest.mark.parametrize(
    ("sql", "texts"),
    [
        ("SELECT text FROM element WHERE selector = 'h1'", ["Ebb", "Flood"]),
        ("SELECT text FROM element WHERE selector IN ('title', 'p')", ["A", "Nothing else"]),
        ("SELECT text FROM element WHERE selector = 'h1' AND url LIKE '%bare'", ["Flood"]),
        ("SELECT e.text FROM element e JOIN page p USING (url) WHERE selector = 'h1'", ["Ebb", "Flood"]),
        ("SELECT e.text FROM page p JOIN element e USING (url) WHERE selector = 'h1'", ["Ebb", "Flood"]),
        ("SELECT text FROM element JOIN (SELECT 'p' AS selector) USING (selector)", ["Nothing else"]),
        ("SELECT e.text FROM element e JOIN tag t ON e.selector = t.name WHERE t.name = 'p'", ["Nothing else"]),
        ("SELECT text FROM item WHERE selector = 'h1'", ["Ebb", "Flood"]),
        ("SELECT text FROM item", ["three", "two"]),
    ],
)
def test_an_unbound_relation_applies_its_other_inputs_to_the_store(stored, server, sql, texts):
    assert sorted(text for (text,) in stored.execute(sql)) == texts
    assert server.requested == []


def test_it_is_still_unbound(stored, connect):
    sql = "SELECT text FROM element WHERE selector = 'h1'"
    assert stored.execute(sql).notices == [
        "element is unbound (nothing gives its url), so it shows only what is stored"
    ]
    assert "together with selector), so it shows no" in stored.execute("SELECT text FROM element").notices[0]
    assert [step[1] for step in stored.execute(f"EXPLAIN {sql}")] == ["read store", "look up", "answer"]
    with pytest.raises(ProgrammingError, match="unbound"):
        connect(strict=True).execute(sql)
    with pytest.raises(ProgrammingError, match="not a CSS selector"):
        stored.execute("SELECT text FROM element WHERE selector = 'a[['")


def test_it_shows_the_store_as_it_was_when_the_statement_began(stored, server):
    server.pages[f"{A}new"] = "<h1>New</h1>"
    sql = f"SELECT count(*) FROM page p, element e WHERE p.url = '{A}new' AND e.selector = 'h1'"
    assert [stored.execute(sql).fetchone() for _ in range(2)] == [(2,), (3,)]


def test_an_unbound_relation_reports_an_empty_store_and_stored_shells(web):
    for relation in ("link", "page_version", "pagerank", "element WHERE selector = 'h1'"):
        assert "holds no pages" in web.execute(f"SELECT * FROM {relation}").notices[-1]
    assert web.execute("SELECT * FROM urls").notices == []
    web.execute("SELECT url FROM page WHERE url = ?", [f"{A}shell"])
    assert "JavaScript" in web.execute("SELECT * FROM element WHERE selector = 'h1'").notices[-1]


@pytest.mark.parametrize(
    ("sql", "ending"),
    [
        ("""SELECT "titel" FROM page WHERE url = 'a.test'""", "(did you mean title?)"),
        ("""SELECT upper("Titel") FROM page WHERE url = 'a.test'""", "(did you mean title?)"),
        ("""SELECT title FROM page WHERE url = 'a.test' AND "staus" = 200""", "(did you mean status?)"),
        ("""SELECT anchor FROM link WHERE source_url = 'a.test' ORDER BY "url" """, "or final_source_url?)"),
        ("""SELECT "zebra" FROM page WHERE url = 'a.test'""", 'there is no column "zebra", so it is read as text'),
        ("""SELECT "nmae" FROM t""", "(did you mean name?)"),
        ("""UPDATE t SET name = 'x' WHERE "nam" = 'y'""", "(did you mean name?)"),
        ("""SELECT "title" "titel" FROM "page" WHERE url = "a.test" ORDER BY "titel" """, None),
        ("""SELECT anchor FROM link WHERE source_url = "a.test" AND region IN ("header", "url")""", None),
        ("""WITH c("titles") AS (SELECT title FROM page WHERE url = 'a.test') SELECT "titles" FROM c""", None),
        ("""PRINT "title" """, None),
    ],
)
def test_a_misspelt_name_in_double_quotes(web, sql, ending):
    web.execute("CREATE TABLE t (name)")
    for _ in range(2):  # the second time, the statement is cached
        assert [notice.endswith(ending or "?") for notice in web.execute(sql).notices] == [True] * bool(ending)


def test_the_misspelt_name_is_still_its_text(web):
    assert web.execute("""SELECT "titel" FROM page WHERE url = 'a.test'""").fetchall() == [("titel",)]


def test_a_relative_reference_is_refused_with_advice(web, server):
    for reference in ("item-2.html", "INDEX.PHP?p=2#x", "a.tar.gz", "/item", "../item", "./item", "?page=2", "#top"):
        ((verdict, error),) = web.execute("SELECT verdict, error FROM page WHERE url = ?", [reference])
        assert verdict == "refused" and "url(reference, base)" in error, reference
        assert "url(reference, base)" in web.execute("SELECT verdict FROM page WHERE url = ?", [reference]).notices[0]
    assert server.log == []


def test_hrefs_are_refused_until_they_are_resolved(web, server):
    server.pages.update({f"{A}item-2.html": "<p>2", f"{A}shop/3.html": "<p>3"})
    sql = "SELECT verdict FROM element e JOIN page p ON p.url = {} WHERE e.url = 'a.test' AND selector = 'a'"
    assert web.execute(sql.format("attrs ->> 'href'")).fetchall() == [("refused",)] * 2
    assert server.requested == [A]
    assert web.execute(sql.format("url(attrs ->> 'href', e.url)")).fetchall() == [("ok",)] * 2


@pytest.mark.parametrize("typed", ["point.md", "onet.pl", "abc.py", "files.zip", "intranet/x.html", "http://x.html"])
def test_what_may_be_a_host_is_fetched(web, server, typed):
    (url,) = web.execute("SELECT url(?)", [typed]).fetchone()
    server.pages[url] = redirect(A)
    cursor = web.execute(READS["title"], [typed])
    assert (cursor.fetchall(), cursor.notices) == ([("A",)], [])


def test_and_gets_the_advice_if_it_fails(web):
    for typed, is_advised in {"README.md": True, "shop/3.html": True, "b.test/README.md": False}.items():
        assert ("url(reference, base)" in web.execute(READS["title"], [typed]).notices[0]) == is_advised, typed


def test_resolving_a_reference(web):
    cases = {
        ("../b?q#top", "a.test/x/y/z"): f"{A}x/b?q",
        ("//b.test", "https://a.test/"): "https://b.test/",
        ("", f"{A}x"): f"{A}x",
        (2, f"{A}x/1"): f"{A}x/2",
        ("mailto:x@a.test", A): "mailto:x@a.test",
        ("http://[", A): None,
        (None, A): None,
        ("x", None): None,
    }
    assert {given: web.execute("SELECT url(?, ?)", given).fetchone()[0] for given in cases} == cases


def test_parts_beside_old_versions(web, connect, server):
    web.execute(READS["title"], [A])
    server.pages[A] = "<h1>Slack</h1>"
    connect(max_age=0).execute(READS["title"], [A])
    sql = "SELECT v.fetched_at, e.text FROM page_version v JOIN element e ON e.url = v.url AND selector = 'h1'"
    cursor = web.execute(f"{sql} ORDER BY 1")
    (first, text), _ = cursor
    assert text == "Slack" and "set as-of to its fetched_at" in cursor.notices[0]
    assert connect(as_of=first).execute(READS["element"], [A]).fetchall() == [("Ebb",)]
    assert "as-of" in web.execute("SELECT 1 FROM page_version JOIN link ON source_url = url").notices[0]
    assert web.execute("SELECT v.title, p.title FROM page_version v JOIN page p USING (url)").notices == []


def test_a_missing_sitemap_makes_the_answer_partial_under_require_ok(server, connect):
    server.pages["http://a.test/"] = "Home"
    with pytest.raises(PartialAnswer, match=r"sitemap\.xml: HTTP 404"):
        connect(require_ok=True).execute("SELECT * FROM sitemap WHERE site = 'a.test'").fetchall()


@pytest.mark.parametrize("relation", ["page_version", "pagerank", "near_duplicate", "relevance", "bookmark"])
def test_a_relation_that_never_fetches_says_so_when_it_finds_nothing(relation, server, web):
    server.pages[A] = "<title>Home</title>"
    web.execute("FETCH page(url = ?)", [A])
    (notice,) = web.execute(f"SELECT * FROM {relation} WHERE url = 'b.test'").notices
    assert notice.startswith(f"{relation} never fetches")
    assert web.execute("SELECT * FROM page_version WHERE url = ?", [A]).notices == []
