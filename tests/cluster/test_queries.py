"""The same rows as the embedded engine, and the same requests."""

from collections import Counter

import pytest

import squeal
from tests.cluster import ON_SPARK
from tests.server import Reply, redirect

pytestmark = ON_SPARK

PAGES = {
    "http://a.test/": """<title>Alpha</title><h1>Top</h1>
        <ul><li><a href="/1">One</a><li><a href="/2#x" rel="me">TWO</a></ul>
        <a href="/old">Ünï's \\ ${x}</a> <a href="/gone">Gone</a> <a href="mailto:x@a.test">Mail</a>
        <a href="/loop">O</a> <a href="/private/">No</a> <a href="/inward">In</a>""",
    "http://a.test/robots.txt": Reply("User-agent: *\nDisallow: /private/", headers={"Content-Type": "text/plain"}),
    "http://a.test/1": '<html lang=en><title>First</title><p>A <b>text</b> <a href="/3">three</a> <a href="/">up</a>',
    "http://a.test/2": '<title>second</title><a href="http://b.test/">B</a>',
    "http://a.test/3": '<title>Third</title><a href="/1">One</a>',
    "http://a.test/old": redirect("/older", 301),
    "http://a.test/older": redirect("http://b.test/"),
    "http://a.test/loop": redirect("/loop"),
    "http://a.test/inward": redirect("http://127.0.0.1:9/"),
    "http://b.test/": '<title>Beta</title><a href="http://a.test/1">one</a>',
}

FETCHING = [
    """SELECT l.anchor, l.dest_url, l.position, l.fragment, l.rel, l.line, l.heading, l.hstruct, l.lstruct, l.region,
        p.final_url, p.status, p.verdict, p.error, p.title, p.text, p.markdown, p.md5, p.bytes, p.content_type, p.valid
    FROM link l JOIN page p ON p.url = l.dest_url WHERE l.source_url = 'A.test'""",
    "SELECT count(*) FROM link",
    """WITH RECURSIVE site(url, depth) AS (VALUES ('http://a.test/1', 0) UNION
        SELECT dest_url, depth + 1 FROM site JOIN link ON source_url = site.url WHERE depth < 1)
    SELECT url, min(depth), title FROM site JOIN page USING (url) GROUP BY url""",
    "SELECT url, hop, from_url, status, to_url FROM redirect WHERE url IN ('a.test/old', 'a.test/loop')",
    "SELECT source_url, final_source_url, dest_url FROM link WHERE source_url = 'a.test/old'",
    "SELECT u, n, title FROM mine LEFT JOIN page ON url = u",
    "SELECT u FROM mine WHERE NOT EXISTS (SELECT 1 FROM page WHERE url = u AND verdict = 'ok')",
    "SELECT source_url, anchor FROM link",
    "LET label = 'x'; LET target = 'a.test/3'; SELECT label, title FROM page WHERE url = target",
    """WITH RECURSIVE site(url) AS (VALUES ('http://a.test/3') UNION ALL
        SELECT dest_url FROM site JOIN link ON source_url = site.url) SELECT url FROM site LIMIT 2""",
    "SELECT url, verdict FROM page",
]

STORED = [
    "SELECT url FROM page WHERE title LIKE 'f_RST' OR title LIKE '%' || 'ECON%' OR title NOT LIKE '%t%'",
    r"SELECT anchor FROM link WHERE anchor LIKE '%\ $%' OR anchor LIKE 'ün%' OR anchor LIKE 'o!_e' ESCAPE '!'",
    "SELECT position / 2, position / 2.0, -position / 2, position % 3, position / 0, 7 / 2, position > 2 FROM link",
    "SELECT upper(anchor), lower(anchor), length(anchor), substr(anchor, -2), instr(anchor, 'n') FROM link",
    "SELECT host(dest_url), site(dest_url), count(*), count(DISTINCT anchor), sum(line > 1) FROM link GROUP BY 1, 2",
    "SELECT anchor, max(position), avg(line), total(line) FROM link WHERE source_url = 'a.test' HAVING count(*) > 1",
    "SELECT url, status || '', (bytes / 4.0) || 'x', CAST(title AS INTEGER), status = '200', lang IS NULL FROM page",
    """SELECT CASE status WHEN 200 THEN 'fine' END, coalesce(status, 0), iif(lang IS 'en', 1, 2), nullif(status, 200)
    FROM page""",
    """SELECT anchor, row_number() OVER w, lag(anchor) OVER w, sum(position) OVER (), count(*) OVER (ORDER BY line)
    FROM link WINDOW w AS (PARTITION BY source_url ORDER BY position)""",
    "SELECT group_concat(verdict, '+'), count(*) FILTER (WHERE status), sum(bytes) FROM page WHERE status = 404",
    "SELECT url FROM page WHERE status BETWEEN 200 AND 299 EXCEPT SELECT dest_url FROM link UNION ALL SELECT NULL",
    "SELECT url, (SELECT count(*) FROM link WHERE dest_url = p.url) FROM page p WHERE url NOT IN (SELECT 'b.test')",
    "SELECT url, headers ->> 'content-length', title REGEXP '^[A-F]', title GLOB '*a' FROM page WHERE status = 200",
    "SELECT source_url, anchor FROM link WHERE dest_url = 'a.test/1' AND anchor = 'ONE' COLLATE NOCASE",
    "SELECT url FROM page WHERE fetched_at > datetime('now', '-1 day') AND date(checked_at) IS NOT NULL",
    "SELECT source_url, anchor, MAX(position) FILTER (WHERE anchor <> 'In') FROM link GROUP BY 1",
    "SELECT * FROM titled",
    "SELECT u, n FROM mine EXCEPT SELECT dest_url, position - 1 FROM link",
    "SELECT dest_url, count(*), (SELECT title FROM page WHERE url = dest_url) FROM link GROUP BY 1",
    "SELECT dest_url, (SELECT title FROM page WHERE url = dest_url || '') FROM link",
    """SELECT url, (SELECT anchor FROM link WHERE source_url = lower(p.url) ORDER BY position DESC),
        'One' IN (SELECT anchor FROM link WHERE source_url = trim(p.url) ORDER BY anchor LIMIT 3 OFFSET 1),
        EXISTS (SELECT 1 FROM link WHERE source_url = p.url || '' LIMIT 1) FROM page p""",
    "SELECT url, (SELECT p.status FROM link JOIN page x ON x.url = p.url) FROM page p",
    """SELECT * FROM (SELECT (SELECT min(dest_url) FROM link WHERE source_url = p.url) AS u, status FROM page p)
    WHERE status = 404 OR (SELECT status FROM page WHERE url = u) = 200""",
    "SELECT group_concat(anchor, '|' ORDER BY anchor DESC), ~max(position) FROM link",
    "SELECT url FROM page WHERE " + " OR ".join(f"status = {status}" for status in range(1, 401)),
    "SELECT u, title FROM noted JOIN page ON url = u",
    """SELECT css(contents, 'a', 'href'), css_all(contents, 'a'), xpath(contents, '//title'), page_key(url),
        number(bytes || ' B'), parse_date('3 May 2020 ' || title), regexp_replace(title, '(.)a', '\\1'), title + '!',
        url(css(contents, 'a', 'href'), final_url) = 'a.test/1', regexp_extract(title, '[A-Z](.)'), "when" = fetched_at
    FROM page""",
    "SELECT median(position), stddev(position), stddev(line) FILTER (WHERE line > 9) FROM link GROUP BY source_url",
    "SELECT w = 'ONE', 'x' IN (w, NULL), (w, 1) < (anchor, position), w IN (SELECT lang FROM page) FROM cased, link",
]

ORDERED = [
    "SELECT title FROM page ORDER BY title",
    "SELECT DISTINCT title FROM page ORDER BY title COLLATE NOCASE DESC NULLS FIRST LIMIT 4 OFFSET 1",
    "SELECT verdict, count(*) AS n FROM page GROUP BY verdict HAVING n > 0 ORDER BY n DESC, length(verdict), 1",
]

OWN = """CREATE TABLE mine(u, n); INSERT INTO mine VALUES ('A.TEST/2', 1), ('a.test/x', 2), ('no url', NULL), (NULL, 4);
    CREATE TABLE saved(dest_url_id, u); INSERT INTO saved VALUES (7, 'a.test');
    CREATE TABLE noted(note, u); INSERT INTO noted VALUES (1, 'a.test'), ('one', 'b.test');
    CREATE TABLE cased(w TEXT COLLATE NOCASE); INSERT INTO cased VALUES ('one'), ('EN');
    CREATE VIEW titled AS SELECT url, title FROM page WHERE title IS NOT NULL"""


def answers(connection, queries):
    return [Counter(connection.execute(sql).fetchall()) for sql in queries]


def test_the_same_rows(server, web, lake, subtests):
    server.pages.update(PAGES)
    web.execute(OWN)
    lake.execute(OWN)
    expected = answers(web, FETCHING)
    requests = Counter(request.target for request in server.log)
    server.log.clear()
    for sql, rows in zip(FETCHING, expected, strict=True):
        with subtests.test(sql):
            assert answers(lake, [sql]) == [rows]
    assert Counter(request.target for request in server.log) == requests
    for sql in STORED:
        with subtests.test(sql):
            stored = sql.replace("SELECT", "MSELECT", 1)
            assert answers(lake, [stored]) == answers(web, [stored]) != [Counter()]
    with subtests.test("the ids in a table of your own are left out too"):
        cursor = lake.execute("MSELECT s.*, title FROM saved s JOIN page ON url = u")
        assert ([column[0] for column in cursor.description], cursor.fetchall()) == (
            ["u", "title"],
            [("a.test", "Alpha")],
        )
    for sql in ORDERED:
        with subtests.test(sql):
            assert lake.execute(sql).fetchall() == web.execute(sql).fetchall()


def test_a_limit_and_the_budget_stop_the_fetching(server, open_lake):
    server.pages.update({f"http://a.test/{n}": f"<title>{n}</title>" for n in range(100)})
    lake = open_lake(max_fetches=20)
    lake.execute("CREATE TABLE t(u)")
    lake.executemany("INSERT INTO t VALUES (?)", zip(server.pages))
    rows = lake.execute("SELECT u, title FROM t LEFT JOIN page ON url = u LIMIT ?", [3]).fetchall()
    assert [url.rpartition("/")[2] == title for url, title in rows] == [True] * 3
    assert len(server.requested) == 16
    with pytest.raises(squeal.PartialAnswer, match="64 pages skipped") as partial:
        lake.execute("SELECT verdict, count(*) FROM t JOIN page ON url = u GROUP BY 1 ORDER BY 1")
    assert partial.value.rows == [("ok", 36), ("skipped", 64)]
