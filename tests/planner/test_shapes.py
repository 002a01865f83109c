"""Sound queries of unusual shapes give the rows that SQLite gives over the whole web, with every relation bound."""

from collections import Counter
from random import Random

import pytest

from squeal.relations import functions
from tests.properties.webs import make_web


@pytest.fixture(params=range(2))
def model(request, server, web):
    """A random web, and a user's table `s (url, n)` of some of its pages, in Squeal and in the oracle."""
    random = Random(request.param)
    model = make_web(random)
    server.pages.update(model.replies)
    rows = [(url, random.randint(1, 2)) for url in (*random.sample(model.urls, 12), None)]
    for database in (web, model.oracle):
        database.execute("CREATE TABLE s (url TEXT, n INTEGER)")
        database.executemany("INSERT INTO s VALUES (?, ?)", rows)
    return model


@pytest.fixture
def same_rows(model, server, connect):
    """Checks a query on a cold store and on a warm one, and returns the URLs that it requested."""

    def check(sql):
        expected = Counter(model.oracle.execute(sql))
        server.log.clear()
        for web in (connect(max_age=0, strict=True), connect(strict=True)):
            assert Counter(web.execute(sql)) == expected, sql
        assert len(server.requested) == len(set(server.requested)), sql
        return set(server.requested)

    return check


def test_a_recursion_may_start_from_or_be_limited_by_what_is_evaluated_once(same_rows):
    crawl = "UNION SELECT dest_url FROM r JOIN link ON source_url = u"
    for sql in [
        f"WITH RECURSIVE r(u) AS (SELECT url FROM (SELECT url FROM s ORDER BY 1 DESC LIMIT 1) {crawl}) SELECT * FROM r",
        f"""WITH RECURSIVE q(k) AS (SELECT 0 UNION SELECT k + 1 FROM q WHERE k < 1),
            r(u) AS (SELECT url FROM s JOIN q ON k = n {crawl}) SELECT * FROM r""",
        f"""WITH RECURSIVE r(u) AS (SELECT url FROM s {crawl} ORDER BY 1 LIMIT (SELECT n + 5 FROM s ORDER BY 1 LIMIT 1))
            SELECT * FROM r""",
        f"""WITH RECURSIVE r(u) AS (SELECT url FROM s {crawl} ORDER BY 1
            LIMIT (SELECT count(*) FROM s JOIN link ON source_url = url)) SELECT * FROM r""",
    ]:
        same_rows(sql)


def test_a_subquery_is_no_part_of_its_own_context(same_rows):
    targets = "(SELECT dest_url FROM s JOIN link ON source_url = url)"
    for sql in [
        f"SELECT p.title FROM s JOIN page p ON p.url IN {targets}",
        f"SELECT s.url, p.title FROM s LEFT JOIN page p ON p.url IN {targets} AND n = 1",
        f"SELECT a.url FROM s a JOIN s b ON a.url = b.url AND b.url IN {targets}",
        f"SELECT p.title FROM s a JOIN (page p JOIN s b ON p.url IN {targets}) ON a.n = b.n",
        f"SELECT title FROM page WHERE NOT (status <> 200 OR url NOT IN {targets})",
        f"SELECT url FROM (SELECT url, url IN {targets} AS is_linked FROM s) WHERE is_linked",
        """SELECT title FROM (SELECT title, EXISTS (SELECT 1 FROM s WHERE s.url = p.url AND n < p.status) AS is_mine
            FROM page p) WHERE is_mine AND (is_mine AND title <> 'ash')""",
    ]:
        same_rows(sql)


def test_row_values_bind_as_their_items_do(model, same_rows):
    first = model.urls[0]
    for condition in [f"(url, status) = ('{first}', 200)", f"('{first}', NULL) IS (url, title)"]:
        assert same_rows(f"SELECT title FROM page WHERE {condition}") == model.with_redirect_targets([first])
    ((of_s,),) = model.oracle.execute("SELECT url FROM s LIMIT 1")
    for condition in [
        "(url, status) = (SELECT url, 200 FROM s)",
        "(SELECT url, 200 FROM s LIMIT 5) = (url, status)",
        "NOT ((url, status) <> (SELECT url, 200 FROM s))",
    ]:
        assert same_rows(f"SELECT title FROM page WHERE {condition}") == model.with_redirect_targets([of_s])
    same_rows("SELECT a.url, title FROM s a, page p WHERE (p.url, status) = (SELECT url, 200 FROM s WHERE url > a.url)")
    same_rows("SELECT title FROM page WHERE (url, status) = (SELECT url, 200 FROM s WHERE n = 9)")


@pytest.mark.parametrize("join", ["link l RIGHT JOIN s", "s LEFT JOIN link l", "s FULL JOIN link l"])
def test_a_condition_that_binds_the_optional_side_makes_the_join_inner(model, same_rows, join):
    ((source,),) = model.oracle.execute("SELECT source_url FROM link JOIN s ON dest_url = url LIMIT 1")
    for condition in [
        f"l.source_url IS '{source}'",
        f"'{source}' IS NOT DISTINCT FROM l.source_url",
        f"'{source}' IN (l.source_url)",
        f"(source_url, 1) = ('{source}', n)",
        "(source_url, position) IN (SELECT url, n FROM s)",
        "EXISTS (SELECT 1 FROM s o WHERE o.url = l.source_url)",
        "position IN (SELECT n FROM s WHERE url = source_url UNION SELECT 3 FROM s WHERE url = source_url)",
    ]:
        same_rows(f"SELECT DISTINCT url, anchor, l.position FROM {join} ON dest_url = s.url WHERE {condition}")


def test_padded_rows_stay_where_a_condition_lets_them_through(same_rows):
    for condition in [
        "title IS NULL",
        "title IS nullif(1, 1)",
        "NOT ((title, 1) = ('ash', 2))",
        "1 IN (status, n)",
        "EXISTS (SELECT count(*) FROM s o WHERE o.url = p.url)",
        "EXISTS (SELECT 1 FROM s o WHERE o.url = p.url UNION SELECT 1)",
        "NOT EXISTS (SELECT 1 FROM s o WHERE o.url = p.url)",
    ]:
        same_rows(f"SELECT s.url, title FROM s LEFT JOIN page p ON p.url = s.url AND status = 200 WHERE {condition}")


@pytest.mark.parametrize(
    "sources",
    [
        "s FULL JOIN page USING (url)",
        "page NATURAL FULL JOIN s",
        "page FULL JOIN s USING (url) FULL JOIN s o USING (url)",
        "s FULL JOIN s o USING (url) FULL JOIN page USING (url)",
        "page FULL JOIN redirect USING (url)",
    ],
)
def test_the_merged_column_of_a_full_join_binds_both_sides(model, same_rows, sources):
    wanted = model.urls[:6]
    fetched = same_rows(f"SELECT * FROM (SELECT url, title FROM {sources}) WHERE url IN {tuple(wanted)}")
    assert fetched == model.with_redirect_targets(wanted)
    same_rows(f"SELECT url, title FROM {sources} WHERE url IN (SELECT url FROM s) AND title IS NULL")
    same_rows(f"SELECT url, title FROM {sources} WHERE (url = '{wanted[0]}' AND title IS NULL) OR url = '{wanted[1]}'")


def test_except_and_intersect_compare_urls_as_in_does(server, connect):
    server.pages["http://a.test/"] = '<a href="/x">1</a> <a href="/y">2</a>'
    web = connect(strict=True)
    web.execute("CREATE TABLE s (url TEXT, n INTEGER)")
    web.execute("INSERT INTO s VALUES ('HTTP://A.test/x', 1), ('a.test/z', 2), ('a.test/z', 2), (NULL, 3)")
    links = "FROM link WHERE source_url = 'a.test'"
    for sql, expected in {
        f"SELECT 'HTTP://A.test/x' EXCEPT SELECT dest_url {links}": [],
        f"SELECT url FROM s EXCEPT SELECT dest_url {links} ORDER BY 1 DESC": [("a.test/z",), (None,)],
        f"SELECT url FROM s INTERSECT SELECT dest_url {links}": [("HTTP://A.test/x",)],
        f"SELECT dest_url {links} EXCEPT SELECT url FROM s GROUP BY url": [("http://a.test/y",)],
        f"SELECT dest_url {links} INTERSECT SELECT url FROM s": [("http://a.test/x",)],
        f"SELECT url, n FROM s INTERSECT SELECT dest_url, position {links}": [("HTTP://A.test/x", 1)],
        f"SELECT url, n FROM s INTERSECT SELECT dest_url, anchor {links}": [],  # 1 is not '1' in a compound
        f"SELECT 'a.test/y' UNION SELECT url FROM s EXCEPT SELECT dest_url {links} EXCEPT SELECT NULL": [("a.test/z",)],
        f"SELECT url FROM s EXCEPT SELECT dest_url {links} ORDER BY 1 LIMIT 1 OFFSET 1": [("a.test/z",)],
        f"CREATE TABLE t AS SELECT url FROM s EXCEPT SELECT dest_url {links}; SELECT count(url) FROM t": [(1,)],
        "SELECT 'A.test' EXCEPT SELECT url FROM page": [],
    }.items():
        assert web.execute(sql).fetchall() == expected, sql
    assert server.requested == ["http://a.test/"]


def test_except_normalises_each_url_once(web, monkeypatch):
    web.execute("CREATE TABLE s AS SELECT 'A.test/' || key AS url FROM json_each(?)", [str([0] * 300)])
    calls, as_url = [], functions.as_url
    monkeypatch.setattr(functions, "as_url", lambda value: calls.append(value) or as_url(value))
    mixed = "SELECT url FROM s WHERE rowid > 1 UNION SELECT dest_url FROM link WHERE source_url = 'a.test'"
    assert web.execute(f"SELECT url FROM s EXCEPT SELECT * FROM ({mixed})").fetchall() == [("A.test/0",)]
    assert len(calls) < 10 * 300
