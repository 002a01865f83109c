"""Costly parts of pages are worked out once, only for the pages and columns that a statement needs."""

from collections import Counter

import pytest

import squeal
from squeal import plugins
from squeal.document import Document, html
from squeal.document.article import html as article
from squeal.store import parallel, parts
from tests import pdfs
from tests.server import Reply

COUNT = 120
PAGES = {
    f"http://a.test/{number}": f"<title>Pool {number}</title><h1>Pool {number}</h1><p>It is {number} metres deep, "
    f"and <a href={number + 1}>the next one</a> is deeper.<h2>Tides</h2><p>Twice a day."
    for number in range(COUNT)
} | {f"http://a.test/{COUNT}": "<title>Nothing</title>"}
DEEP = "SELECT url FROM page WHERE text LIKE '%is 77 metres%'"


@pytest.fixture
def web(server, web):
    server.pages.update(PAGES)
    web.crawl("a.test/0")
    return web


@pytest.fixture
def calls(web, monkeypatch):
    """Counts the parses, and the renderings of articles as Markdown, all of which happen in this process."""
    counts = Counter()

    def count(module, name):
        real = getattr(module, name)
        monkeypatch.setattr(module, name, lambda *given, **named: counts.update([name]) or real(*given, **named))

    monkeypatch.setattr(parallel, "usable_cores", lambda: 1)
    count(html, "parse_html")
    count(article, "to_markdown")
    return counts


def answer(web, sql):
    cursor = web.execute(sql)
    return cursor.fetchall(), cursor.notices


def kept(web):
    return web.execute("SELECT count(*) FROM squeal_part").fetchone()[0]


def test_text_is_read_once(web, calls):
    assert answer(web, DEEP)[0] == [("http://a.test/77",)]
    assert calls.pop("parse_html") == COUNT + 1
    assert answer(web, DEEP.replace("77", "8"))[0] == [("http://a.test/8",)]
    assert not calls


@pytest.mark.parametrize("relation", ["article", "section", "(SELECT url, text, markdown FROM page)"])
def test_kept_rows_and_notices_are_those_that_were_read(web, calls, relation):
    first = answer(web, f"SELECT * FROM {relation}")
    assert calls.pop("parse_html") > COUNT
    assert answer(web, f"SELECT * FROM {relation}") == first
    assert "parse_html" not in calls
    assert "page" in relation or any("it has no text" in notice for notice in first[1])


def test_only_new_columns_are_worked_out(web, calls):
    texts = answer(web, "SELECT text FROM article")[0]
    assert "to_markdown" not in calls
    both = answer(web, "SELECT text, markdown FROM article")[0]
    assert [(text,) for text, _ in both] == texts and both[3][1].endswith("## Tides\n\nTwice a day.")
    assert calls["to_markdown"] == COUNT + 1


def test_a_changed_page_is_read_again(web, connect, server, calls):
    answer(web, DEEP)
    server.pages["http://a.test/5"] = "<p>It is 77 metres now."
    connect(max_age=0).execute("SELECT title FROM page WHERE url = 'a.test/5'")
    calls.clear()
    assert sorted(answer(web, DEEP)[0]) == [("http://a.test/5",), ("http://a.test/77",)]
    assert calls == {"parse_html": 1}


def test_a_copy_shares_its_text_but_not_its_links(web, server, calls):
    answer(web, "SELECT text, markdown FROM page")
    server.pages["http://b.test/3"] = PAGES["http://a.test/3"]
    answer(web, "SELECT title FROM page WHERE url = 'b.test/3'")
    calls.clear()
    assert "3 metres" in answer(web, "SELECT text FROM page WHERE url = 'b.test/3'")[0][0][0] and not calls
    assert "(http://b.test/4)" in answer(web, "SELECT markdown FROM page WHERE url = 'b.test/3'")[0][0][0]


@pytest.mark.parametrize(
    ("sql", "rows", "most"),
    [
        ("SELECT text FROM page LIMIT 70", 70, 70),
        ("SELECT url FROM page WHERE url LIKE '%/1__' AND text LIKE '%metres%'", 20, 21),
        ("SELECT url FROM page WHERE text LIKE '%metres%' AND title = 'Pool 7'", 1, 1),
        ("SELECT url FROM page_version WHERE text LIKE '%metres%' AND url LIKE '%/7'", 1, 1),
        ("SELECT text FROM page WHERE title GLOB '*[02468]'", 60, 60),
        ("SELECT text FROM article LIMIT 3", 3, 5),
        ("SELECT text FROM article ORDER BY url DESC LIMIT 3", 3, 5),
        ("SELECT text FROM section WHERE url LIKE '%/7_' AND heading = 'Tides'", 10, 10),
        ("SELECT text FROM element WHERE selector = 'h1' AND url > 'http://a.test/97'", 2, 2),
        ("SELECT name FROM tag LIMIT 5", 5, 1),
    ],
)
def test_only_the_pages_that_matter_are_parsed(web, calls, sql, rows, most):
    assert len(answer(web, sql)[0]) == rows
    assert 0 < calls["parse_html"] <= most


def test_an_order_that_was_not_foreseen_gives_the_same_text(web, calls):
    web.execute("CREATE TABLE wanted AS SELECT url FROM page ORDER BY md5")
    rows = answer(web, "SELECT title, text FROM wanted CROSS JOIN page USING (url) WHERE title <> 'Nothing'")[0]
    assert len(rows) == COUNT and all(text.startswith(f"{title}\n") for title, text in rows)
    assert calls["parse_html"] == COUNT


def test_a_small_statement_writes_nothing(web):
    answer(web, "SELECT p.text, a.text FROM page p JOIN article a USING (url) WHERE url = 'a.test/3'")
    assert kept(web) == 0


def test_nothing_is_kept_inside_the_users_transaction(web):
    web.execute("BEGIN")
    assert answer(web, DEEP)[0] and kept(web) == 0
    web.execute("COMMIT")


def test_a_statement_that_writes_reads_the_text_too(web):
    web.execute("CREATE TABLE texts AS SELECT text FROM page")
    assert answer(web, "SELECT count(DISTINCT text) FROM texts")[0] == [(COUNT + 1,)]


def test_what_is_kept_stays_within_its_share(web, monkeypatch):
    monkeypatch.setattr(parts, "_BATCH", 10)
    monkeypatch.setattr(parts, "MAX_SHARE", 0.01)
    assert answer(web, DEEP)[0] == [("http://a.test/77",)]
    (size,) = web.execute("SELECT sum(length(zstd)) FROM squeal_part").fetchone()
    assert 0 < kept(web) < COUNT and size <= 0.01 * web.info().file_bytes and size == web.info().kept_bytes


def test_pruning_drops_what_is_kept(web):
    first = answer(web, DEEP)
    assert kept(web) == COUNT + 1
    web.prune()
    assert kept(web) == 0 and answer(web, DEEP) == first


def test_what_another_release_kept_is_not_used(web, calls, monkeypatch):
    answer(web, DEEP)
    monkeypatch.setattr(parts, "_STATE", "parts of 99.0")
    assert answer(web, DEEP)[0] and calls["parse_html"] == 2 * (COUNT + 1)
    assert kept(web) == COUNT + 1


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT count(*), min(text) FROM {header} WHERE url LIKE '%7' OR level = 2",
        "SELECT url, text FROM {header} WHERE level = 1 ORDER BY url DESC LIMIT 4 OFFSET 2",
        "SELECT url, text FROM {header} WHERE text = 'Pool 99' LIMIT 1",
        "SELECT url FROM {header} WHERE url_id % 7 = 0 AND url NOT IN (SELECT u FROM t) ORDER BY 1",
        "SELECT u, count(h.text) FROM t LEFT JOIN {header} h ON h.url LIKE u || '_' GROUP BY 1",
        "SELECT count(*), count(u) FROM {header} h LEFT JOIN t ON h.url > u AND h.url LIKE '%1'",
        "SELECT count(*), count(u) FROM {header} h FULL JOIN t ON h.text = 'Pool 3' AND h.url > u",
        "SELECT u FROM t WHERE NOT EXISTS (SELECT 1 FROM {header} h WHERE h.url GLOB u || '[0-9][0-9]') LIMIT 5",
        "SELECT * FROM (SELECT url, rank() OVER (ORDER BY url) FROM {header}) WHERE url LIKE '%/55' ORDER BY 2",
        "SELECT count(*) FROM (SELECT url FROM {header} ORDER BY url LIMIT 9) WHERE url LIKE '%/1%'",
        "SELECT url FROM {header} WHERE url LIKE '%/2_' EXCEPT SELECT url FROM {header} WHERE url LIKE '%3' LIMIT 99",
    ],
)
def test_choosing_among_the_stored_pages_leaves_the_answer_the_same(web, sql):
    web.execute("CREATE TABLE t AS SELECT 'http://a.test/' || value AS u FROM generate_series(1, 3)")
    web.execute("CREATE TABLE copy AS SELECT * FROM header")
    expected = answer(web, sql.format(header="copy"))[0]
    assert expected and answer(web, sql.format(header="header"))[0] == expected


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT count(title) FROM (SELECT * FROM (SELECT * FROM article) ORDER BY text)",
        "WITH a AS (SELECT * FROM section) SELECT count(x.heading), count(y.text) FROM a x JOIN a y USING (url)",
    ],
)
def test_a_star_works_out_no_column_that_nothing_reads(web, sql):
    assert all(count >= COUNT for count in answer(web, sql)[0][0])
    assert kept(web) and answer(web, "SELECT 1 FROM squeal_part WHERE name LIKE '%.markdown'")[0] == []


def test_columns_that_decide_a_subquerys_rows_are_still_read(web):
    assert answer(web, "SELECT count(*) FROM (SELECT DISTINCT level, text FROM header)")[0] == [(COUNT + 1,)]
    last = "SELECT url FROM (SELECT * FROM article ORDER BY text DESC LIMIT 1)"
    assert answer(web, last)[0] == [("http://a.test/99",)]


def test_other_filters_come_before_the_contents(web, server):
    server.pages["http://a.test/x.json"] = Reply(body=b'{"depth": 1}', headers={"Content-Type": "application/json"})
    answer(web, "SELECT status FROM page WHERE url = 'a.test/x.json'")
    sql = "SELECT url FROM page WHERE content_type = 'application/json' AND contents ->> 'depth' = 1"
    assert answer(web, sql)[0] == [("http://a.test/x.json",)]


def test_a_scan_of_nothing_but_other_types_says_so(web, server):
    server.pages["http://a.test/x.png"] = Reply(body=b"\x89PNG\r\n\x1a\n", headers={"Content-Type": "image/png"})
    answer(web, "SELECT status FROM page WHERE url = 'a.test/x.png'")
    rows, notices = answer(web, "SELECT * FROM article WHERE url LIKE '%.png'")
    assert not rows and "image/png" in notices[-1]
    assert "image/png" not in str(answer(web, "SELECT * FROM cell")[1])


@pytest.mark.parametrize(
    ("read", "message"),
    [
        (lambda document: [{}["depth"]], r"depth failed on http://a.test/0: KeyError"),
        (lambda document: [(1, 2)], r"depth gave \(1, 2\) for http://a.test/0; a row is 1 value"),
        (lambda document: [({},)], r"depth gave \({},\)"),
    ],
)
def test_a_plug_ins_fault_names_it_and_the_page(read, message):
    relation = plugins.page_part("depth", "Depths.", [plugins.Column("metres", "REAL", "how deep")], read)
    with pytest.raises(squeal.OperationalError, match=message):
        relation.page_part.read(Document("http://a.test/0", b""))


def test_the_rows_do_not_depend_on_the_columns_that_are_read(web, server):
    story = "<h1>Tides</h1><p>" + "The water comes in twice a day, and goes out again as often. " * 20
    story += "<h2>Map</h2><p><img src=b.png width=600></p><h2>Times</h2><p>" + "Six hours apart. " * 20
    starts = [
        "<img src=map.png width=600 height=400>",
        "<img hidden src=a.png>",
        "<hr>",
        "<ul><li>",
        "<h2><img src=b.png></h2>",
        "Hi",
    ]
    server.pages.update({f"http://b.test/{n}": f"<main>{start}{story}" for n, start in enumerate(starts)})
    for number in range(len(starts)):
        sql = f"SELECT {{}} FROM section WHERE url = 'b.test/{number}'"
        assert answer(web, sql.format("position, text"))[0] == [
            row[:2] for row in answer(web, sql.format("position, text, markdown"))[0]
        ]
    assert answer(web, "SELECT level FROM section WHERE url = 'b.test/0'")[0] == [(0,), (1,), (2,), (2,)]


def test_a_kept_text_keeps_its_notice(web, server):
    server.pages["http://a.test/blank.pdf"] = Reply(
        body=pdfs.pdf(pdfs.PICTURE), headers={"Content-Type": "application/pdf"}
    )
    answer(web, "SELECT status FROM page WHERE url = 'a.test/blank.pdf'")
    for _ in range(2):
        assert "it may be a scan" in answer(web, "SELECT count(markdown) FROM page")[1][-1]


def test_reading_ahead_does_not_fail_on_a_row_past_the_limit(web):
    sql = "SELECT text FROM page WHERE json(iif(title = 'Nothing', title, 1)) LIMIT 70"
    assert len(answer(web, sql)[0]) == 70


def test_forgetting_a_site_drops_only_its_own_parts(web, server):
    server.pages["http://b.test/"] = "<p>A private word."
    answer(web, "SELECT status FROM page WHERE url = 'b.test/'")
    answer(web, "SELECT text, markdown FROM page")
    before = web.info().kept_bytes
    web.forget("b.test")
    assert kept(web) == 2 * (COUNT + 1) and 0 < web.info().kept_bytes < before
